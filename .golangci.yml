version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - dupl
    - durationcheck
    - errorlint
    - exptostd
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocognit
    - gocritic
    - godox
    - intrange
    - lll
    - misspell
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - predeclared
    - reassign
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard:
      rules:
        product:
          list-mode: lax
          files: ["!${config-path}/e2e/**", "!${config-path}/tools/**"]
          deny:
            - {pkg: k8s.io/client-go, desc: the product never talks to a cluster}
            - {pkg: k8s.io/apiserver, desc: only the e2e module may depend on it}
            - {pkg: sigs.k8s.io/controller-runtime, desc: only the e2e module may depend on it}
            - {pkg: github.com/fluxcd, desc: only the e2e module may depend on it}
        pure:
          list-mode: lax
          files:
            - ${config-path}/generators/**
            - ${config-path}/internal/fleet/**
            - ${config-path}/internal/netplan/**
            - ${config-path}/internal/operator/**
            - "!$test"
          deny:
            - {pkg: os, desc: &pure output depends on the input alone}
            - {pkg: net/http, desc: *pure}
            - {pkg: math/rand, desc: *pure}
            - {pkg: crypto/rand, desc: *pure}
        # Each rule below lists all of our packages that one package may import.
        diag:
          list-mode: lax
          files: ["${config-path}/internal/diag/**", "!$test"]
          deny: &layers [{pkg: tenantset.dev/tenantset, desc: imports go one way; see docs/development.md}]
        manifest:
          list-mode: lax
          files: ["${config-path}/internal/manifest/**", "!$test"]
          deny: *layers
          allow:
            - tenantset.dev/tenantset/internal/manifest
            - tenantset.dev/tenantset/internal/diag
        v1alpha1:
          list-mode: lax
          files: ["${config-path}/schemas/v1alpha1/**", "!$test"]
          deny: *layers
        input:
          list-mode: lax
          files: ["${config-path}/internal/input/**", "!$test"]
          deny: *layers
          allow:
            - tenantset.dev/tenantset/schemas/v1alpha1
            - tenantset.dev/tenantset/internal/manifest
            - tenantset.dev/tenantset/internal/diag
        netplan:
          list-mode: lax
          files: ["${config-path}/internal/netplan/**", "!$test"]
          deny: *layers
          allow:
            - tenantset.dev/tenantset/schemas/v1alpha1
            - tenantset.dev/tenantset/internal/diag
        fleet:
          list-mode: lax
          files: ["${config-path}/internal/fleet/**", "!$test"]
          deny: *layers
          allow:
            - tenantset.dev/tenantset/internal/input
            - tenantset.dev/tenantset/internal/netplan
            - tenantset.dev/tenantset/schemas/v1alpha1
            - tenantset.dev/tenantset/internal/manifest
            - tenantset.dev/tenantset/internal/diag
        schemas:
          list-mode: lax
          files: ["${config-path}/schemas/**", "!$test"]
          deny: *layers
          allow:
            - tenantset.dev/tenantset/schemas
            - tenantset.dev/tenantset/internal/fleet
            - tenantset.dev/tenantset/internal/input
            - tenantset.dev/tenantset/internal/netplan
            - tenantset.dev/tenantset/internal/manifest
            - tenantset.dev/tenantset/internal/diag
        certmanager:
          list-mode: lax
          files: ["${config-path}/internal/certmanager/**", "!$test"]
          deny: *layers
          allow:
            - tenantset.dev/tenantset/schemas/v1alpha1
            - tenantset.dev/tenantset/internal/manifest
        operator:
          list-mode: lax
          files: ["${config-path}/internal/operator/**", "!$test"]
          deny: *layers
          allow:
            - tenantset.dev/tenantset/internal/operator
            - tenantset.dev/tenantset/internal/patch
            - tenantset.dev/tenantset/internal/certmanager
            - tenantset.dev/tenantset/internal/fleet
            - tenantset.dev/tenantset/schemas/v1alpha1
            - tenantset.dev/tenantset/internal/manifest
            - tenantset.dev/tenantset/internal/diag
        generators:
          list-mode: lax
          files: ["${config-path}/generators/**", "!$test"]
          deny: *layers
          allow:
            - tenantset.dev/tenantset/generators
            - tenantset.dev/tenantset/internal/operator
            - tenantset.dev/tenantset/internal/patch
            - tenantset.dev/tenantset/internal/certmanager
            - tenantset.dev/tenantset/internal/fleet
            - tenantset.dev/tenantset/internal/netplan
            - tenantset.dev/tenantset/internal/input
            - tenantset.dev/tenantset/schemas/v1alpha1
            - tenantset.dev/tenantset/internal/manifest
            - tenantset.dev/tenantset/internal/diag
        patch:
          list-mode: lax
          files: ["${config-path}/internal/patch/**", "!$test"]
          deny: *layers
          allow:
            - tenantset.dev/tenantset/internal/patch
            - tenantset.dev/tenantset/internal/fleet
            - tenantset.dev/tenantset/schemas/v1alpha1
            - tenantset.dev/tenantset/internal/manifest
            - tenantset.dev/tenantset/internal/diag
        etcd:
          list-mode: lax
          files: ["${config-path}/internal/etcd/*.go", "!$test"]
          deny: *layers
          allow:
            - tenantset.dev/tenantset/internal/fleet
            - tenantset.dev/tenantset/schemas/v1alpha1
            - tenantset.dev/tenantset/internal/manifest
            - tenantset.dev/tenantset/internal/diag
        audit:
          list-mode: lax
          files: ["${config-path}/internal/audit/**", "!$test"]
          deny: *layers
          allow:
            - tenantset.dev/tenantset/internal/audit
            - tenantset.dev/tenantset/internal/manifest
            - tenantset.dev/tenantset/internal/diag
        diff:
          list-mode: lax
          files: ["${config-path}/internal/diff/**", "!$test"]
          deny: *layers
          allow:
            - tenantset.dev/tenantset/internal/audit
            - tenantset.dev/tenantset/internal/render
            - tenantset.dev/tenantset/internal/tree
            - tenantset.dev/tenantset/internal/input
            - tenantset.dev/tenantset/internal/manifest
            - tenantset.dev/tenantset/internal/diag
        tree:
          list-mode: lax
          files: ["${config-path}/internal/tree/**", "!$test"]
          deny: *layers
          allow:
            - tenantset.dev/tenantset/internal/manifest
            - tenantset.dev/tenantset/internal/diag
        source:
          list-mode: lax
          files: ["${config-path}/internal/source/**", "!$test"]
          deny: *layers
          allow:
            - tenantset.dev/tenantset/internal/manifest
            - tenantset.dev/tenantset/internal/diag
        render:
          list-mode: lax
          files: ["${config-path}/internal/render/**", "!$test"]
          deny: *layers
          allow:
            - tenantset.dev/tenantset/generators
            - tenantset.dev/tenantset/internal/patch
            - tenantset.dev/tenantset/internal/audit
            - tenantset.dev/tenantset/internal/operator
            - tenantset.dev/tenantset/internal/source
            - tenantset.dev/tenantset/internal/fleet
            - tenantset.dev/tenantset/internal/input
            - tenantset.dev/tenantset/schemas/v1alpha1
            - tenantset.dev/tenantset/internal/manifest
            - tenantset.dev/tenantset/internal/diag
        describe:
          list-mode: lax
          files: ["${config-path}/internal/describe/**", "!$test"]
          deny: *layers
          allow:
            - tenantset.dev/tenantset/internal/render
            - tenantset.dev/tenantset/internal/operator
            - tenantset.dev/tenantset/internal/fleet
            - tenantset.dev/tenantset/schemas/v1alpha1
            - tenantset.dev/tenantset/internal/manifest
            - tenantset.dev/tenantset/internal/diag
        importer:
          list-mode: lax
          files: ["${config-path}/internal/importer/**", "!$test"]
          deny: *layers
          allow:
            - tenantset.dev/tenantset/internal/render
            - tenantset.dev/tenantset/internal/operator
            - tenantset.dev/tenantset/internal/fleet
            - tenantset.dev/tenantset/internal/netplan
            - tenantset.dev/tenantset/schemas/v1alpha1
            - tenantset.dev/tenantset/internal/manifest
            - tenantset.dev/tenantset/internal/diag
        fn:
          list-mode: lax
          files: ["${config-path}/fn/**", "!$test"]
          deny: *layers
          allow:
            - tenantset.dev/tenantset/internal/render
            - tenantset.dev/tenantset/internal/source
            - tenantset.dev/tenantset/internal/tree
            - tenantset.dev/tenantset/internal/fleet
            - tenantset.dev/tenantset/internal/input
            - tenantset.dev/tenantset/schemas/v1alpha1
            - tenantset.dev/tenantset/internal/manifest
            - tenantset.dev/tenantset/internal/diag
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    gocognit:
      min-complexity: 30
    lll:
      line-length: 120
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
    rules:
      # A marker cannot be wrapped.
      - {linters: [lll], source: '^// \+kubebuilder:'}

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [tenantset.dev/tenantset]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
