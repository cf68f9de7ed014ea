# Checks each pull request, and shows what it does to the tenants on the job's summary page.
# Set two repository variables:
#   TENANTSET_URL     where you keep tenantset's archive for linux_amd64
#   TENANTSET_SHA256  that archive's checksum, from the release's checksums.txt
name: tenantset
on: pull_request
permissions:
  contents: read
defaults:
  run:
    shell: bash
jobs:
  tenantset:
    runs-on: ubuntu-latest
    steps:
      # This checks out the pull request merged into its target branch, which is then HEAD^1.
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
          persist-credentials: false
      - name: Install tenantset
        env:
          TENANTSET_URL: ${{ vars.TENANTSET_URL }}
          TENANTSET_SHA256: ${{ vars.TENANTSET_SHA256 }}
        run: |
          cd "$(mktemp -d)"
          curl --fail --silent --show-error --location --output archive "${TENANTSET_URL:?set this repository variable}"
          echo "${TENANTSET_SHA256:?set this repository variable}  archive" | sha256sum --check
          tar -xzf archive tenantset
          pwd >> "$GITHUB_PATH"
      - run: tenantset validate --strict fleet
      - run: tenantset render fleet --out rendered --check
      - run: tenantset audit rendered
      - name: Show the change, and refuse one that loses a tenant
        run: |
          base=$(mktemp -d)
          mkdir "$base/rendered"
          git archive HEAD^1 | tar -x -C "$base"
          tenantset diff "$base/rendered" fleet --format markdown --fail-on loss | tee -a "$GITHUB_STEP_SUMMARY"
