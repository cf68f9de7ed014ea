# Checks each merge request, and attaches a report of what it does to the tenants.
# Set two CI/CD variables, and do not mark them as protected, or merge requests will not get them:
#   TENANTSET_URL     where you keep tenantset's archive for linux_amd64
#   TENANTSET_SHA256  that archive's checksum, from the release's checksums.txt
tenantset:
  # Any image with Git and curl will do.
  image: buildpack-deps:bookworm-scm
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    # The commit to compare with can be any number of commits back.
    GIT_DEPTH: "0"
  before_script:
    - bin=$(mktemp -d)
    - curl --fail --silent --show-error --location --output "$bin/archive" "${TENANTSET_URL:?set this CI/CD variable}"
    - echo "${TENANTSET_SHA256:?set this CI/CD variable}  $bin/archive" | sha256sum --check
    - tar -xzf "$bin/archive" -C "$bin" tenantset
    - export PATH="$bin:$PATH"
  script:
    - tenantset validate --strict fleet
    - tenantset render fleet --out rendered --check
    - tenantset audit rendered
    - base=$(mktemp -d)
    - mkdir "$base/rendered"
    # The first variable is set only if the pipeline runs on the result of the merge.
    - git archive --output "$base/base.tar" "${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"
    - tar -xf "$base/base.tar" -C "$base"
    - tenantset diff "$base/rendered" fleet --format markdown --fail-on loss > tenantset-diff.md
  artifacts:
    when: always
    expose_as: tenantset diff
    paths: [tenantset-diff.md]
