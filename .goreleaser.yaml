# `make dist` runs GoReleaser through scripts/dist.sh, which sets the variables and makes the completions.
# Every date is the commit's, and every owner and mode is stated, so that one commit always gives the same files.
version: 2
project_name: tenantset
dist: dist/staging/goreleaser

snapshot:
  version_template: '{{ trimprefix .Env.VERSION "v" }}'

# A build for each target, since a build can be skipped by a variable and a target cannot.
builds:
  - &build
    id: linux_amd64
    targets: [linux_amd64_v1]
    skip: '{{ not (contains .Env.TARGETS "linux_amd64") }}'
    main: ./cmd/tenantset
    # The Dockerfile has the same flags, and gives the same binary.
    ldflags:
      - -s -w
      - -X tenantset.dev/tenantset/internal/cli.stampedVersion={{ .Env.VERSION }}
      - -X tenantset.dev/tenantset/internal/cli.stampedCommit={{ .Env.COMMIT }}
    mod_timestamp: "{{ .Env.SOURCE_DATE_EPOCH }}"
  - <<: *build
    id: linux_arm64
    targets: [linux_arm64_v8.0]
    skip: '{{ not (contains .Env.TARGETS "linux_arm64") }}'
  - <<: *build
    id: darwin_amd64
    targets: [darwin_amd64_v1]
    skip: '{{ not (contains .Env.TARGETS "darwin_amd64") }}'
  - <<: *build
    id: darwin_arm64
    targets: [darwin_arm64_v8.0]
    skip: '{{ not (contains .Env.TARGETS "darwin_arm64") }}'
  - <<: *build
    id: windows_amd64
    targets: [windows_amd64_v1]
    skip: '{{ not (contains .Env.TARGETS "windows_amd64") }}'
  - <<: *build
    id: windows_arm64
    targets: [windows_arm64_v8.0]
    skip: '{{ not (contains .Env.TARGETS "windows_arm64") }}'

archives:
  - name_template: &name "tenantset_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides: [{goos: windows, formats: [zip]}]
    builds_info: {owner: root, group: root, mode: 0755, mtime: "{{ .Env.COMMIT_DATE }}"}
    files:
      - src: LICENSE
        info: &text {owner: root, group: root, mode: 0644, mtime: "{{ .Env.COMMIT_DATE }}"}
      - {src: dist/staging/completions/*, dst: completions, info: *text}

nfpms:
  - formats: [deb]
    file_name_template: *name
    description: |-
      Expands a TenantSet into isolated ML-serving tenants
      tenantset turns one file into the Kubernetes manifests for each team's
      namespaces, operators, quotas and policies, and audits their isolation.
    maintainer: The tenantset project
    license: Apache-2.0
    section: admin
    priority: optional
    mtime: "{{ .Env.COMMIT_DATE }}"
    contents:
      - {src: LICENSE, dst: /usr/share/doc/tenantset/copyright, file_info: *text}
      - src: dist/staging/completions/tenantset.bash
        dst: /usr/share/bash-completion/completions/tenantset
        file_info: *text
      - src: dist/staging/completions/_tenantset
        dst: /usr/share/zsh/vendor-completions/_tenantset
        file_info: *text
      - src: dist/staging/completions/tenantset.fish
        dst: /usr/share/fish/vendor_completions.d/tenantset.fish
        file_info: *text

sboms:
  - artifacts: binary
    documents: ["tenantset_{{ .Version }}_{{ .Os }}_{{ .Arch }}.cdx.json"]
    # It runs in the folder `dist` above.
    cmd: ../../../scripts/sbom.sh
    args: [$artifact, $document]
    env: ["VERSION={{ .Env.VERSION }}"]

# scripts/dist.sh writes the checksums, so that they cover the image too.
checksum: {disable: true}
changelog: {disable: true}
release: {disable: true}
