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
            - {pkg: k8s.io/apiserver, desc: only the e2e module may depend on it}
            - {pkg: sigs.k8s.io/controller-runtime, desc: only the e2e module may depend on it}
            - {pkg: github.com/fluxcd, desc: only the e2e module may depend on it}
          allow: [github.com/fluxcd/cli-utils/pkg/kstatus/status$, github.com/fluxcd/pkg/envsubst]
        offline:
          list-mode: lax
          files: ["!${config-path}/e2e/**", "!${config-path}/tools/**", "!${config-path}/internal/live/**"]
          deny: [{pkg: k8s.io/client-go, desc: only internal/live talks to a cluster}]
        pure:
          list-mode: lax
          files:
            - ${config-path}/generators/**
            - ${config-path}/internal/fleet/**
            - ${config-path}/internal/netplan/**
            - ${config-path}/internal/objects/**
            - ${config-path}/internal/operator/**
            - ${config-path}/internal/patch/**
            - ${config-path}/internal/placeholder/**
            - ${config-path}/internal/validate/**
            - "!$test"
          deny:
            - {pkg: os, desc: &pure output depends on the input alone}
            - {pkg: net/http, desc: *pure}
            - {pkg: math/rand, desc: *pure}
            - {pkg: crypto/rand, desc: *pure}
        # Each rule below lists all of our packages that one package may import, in the order of the data.
        # A package is spelled out where it is first allowed, and has an anchor from there on.
        diag:
          <<: &layer
            list-mode: lax
            deny: [{pkg: tenantset.dev/tenantset, desc: imports go one way; see docs/contributing/development.md}]
          files: ["${config-path}/internal/diag/**", "!$test"]
        v1alpha1:
          <<: *layer
          files: ["${config-path}/schemas/v1alpha1/**", "!$test"]
        manifest:
          <<: *layer
          files: ["${config-path}/internal/manifest/**", "!$test"]
          allow: [&diag tenantset.dev/tenantset/internal/diag]
        kinds:
          <<: *layer
          files: ["${config-path}/internal/kinds/**", "!$test"]
          allow: [*diag, &manifest tenantset.dev/tenantset/internal/manifest]
        placeholder:
          <<: *layer
          files: ["${config-path}/internal/placeholder/**", "!$test"]
          allow: [*diag, *manifest]
        source:
          <<: *layer
          files: ["${config-path}/internal/source/**", "!$test"]
          allow: [*diag, *manifest]
        tree:
          <<: *layer
          files: ["${config-path}/internal/tree/**", "!$test"]
          allow: [*diag, *manifest]
        audit:
          <<: *layer
          files: ["${config-path}/internal/audit/**", "!$test"]
          allow: [*diag, *manifest, &audit tenantset.dev/tenantset/internal/audit]
        certmanager:
          <<: *layer
          files: ["${config-path}/internal/certmanager/**", "!$test"]
          allow: [*diag, *manifest, &v1alpha1 tenantset.dev/tenantset/schemas/v1alpha1,
            &kinds tenantset.dev/tenantset/internal/kinds]
        apirules:
          <<: *layer
          files: ["${config-path}/internal/validate/apirules/**", "!$test"]
          allow: [*diag, *manifest, *kinds]
        input:
          <<: *layer
          files: ["${config-path}/internal/input/**", "!$test"]
          allow: [*diag, *manifest, *v1alpha1, tenantset.dev/tenantset/internal/placeholder]
        netplan:
          <<: *layer
          files: ["${config-path}/internal/netplan/**", "!$test"]
          allow: [*diag, *manifest, *v1alpha1]
        fleet:
          <<: *layer
          files: ["${config-path}/internal/fleet/**", "!$test"]
          allow: [*diag, *manifest, *v1alpha1, &input tenantset.dev/tenantset/internal/input,
            &netplan tenantset.dev/tenantset/internal/netplan,
            &placeholder tenantset.dev/tenantset/internal/placeholder, *kinds,
            &apirules tenantset.dev/tenantset/internal/validate/apirules]
        etcd:
          <<: *layer
          files: ["${config-path}/internal/etcd/*.go", "!$test"]
          allow: [*diag, *manifest, *v1alpha1, &fleet tenantset.dev/tenantset/internal/fleet]
        member:
          <<: *layer
          files: ["${config-path}/internal/etcd/member/**", "!$test"]
          allow: [&etcd tenantset.dev/tenantset/internal/etcd]
        patch:
          <<: *layer
          files: ["${config-path}/internal/patch/**", "!$test"]
          allow: [*diag, *manifest, *v1alpha1, *fleet, *kinds, *placeholder, *apirules]
        operator:
          <<: *layer
          files: ["${config-path}/internal/operator/**", "!$test"]
          allow: [*diag, *manifest, *v1alpha1, *fleet, *kinds, &patch tenantset.dev/tenantset/internal/patch,
            &certmanager tenantset.dev/tenantset/internal/certmanager,
            &operator tenantset.dev/tenantset/internal/operator, *placeholder, *apirules]
        objects:
          <<: *layer
          files: ["${config-path}/internal/objects/**", "!$test"]
          allow: [*diag, *manifest, *v1alpha1, *fleet, *kinds, *placeholder, *patch, *operator, *apirules,
            &source tenantset.dev/tenantset/internal/source]
        validate:
          <<: *layer
          files: ["${config-path}/internal/validate/**", "!$test"]
          allow: [*diag, *manifest, *v1alpha1, *fleet, *operator, *patch, *kinds, *placeholder, *apirules]
        generators:
          <<: *layer
          files: ["${config-path}/generators/**", "!$test"]
          allow: [*diag, *manifest, *v1alpha1, *input, *fleet, *netplan, *kinds, *certmanager, *operator, *patch,
            &validate tenantset.dev/tenantset/internal/validate, *placeholder,
            &objects tenantset.dev/tenantset/internal/objects]
        gitops:
          <<: *layer
          files: ["${config-path}/internal/gitops/**", "!$test"]
          allow: [*diag, *manifest, *input, *source, *audit, &tree tenantset.dev/tenantset/internal/tree]
        render:
          <<: *layer
          files: ["${config-path}/internal/render/**", "!$test"]
          allow: [*diag, *manifest, *v1alpha1, *input, *fleet, *source, *objects,
            *operator, &generators tenantset.dev/tenantset/generators, *patch, *validate, *audit,
            *tree, tenantset.dev/tenantset/internal/gitops]
        fn:
          <<: *layer
          files: ["${config-path}/fn/**", "!$test"]
          allow: [*diag, *manifest, *v1alpha1, *input, *fleet, *source, &render tenantset.dev/tenantset/internal/render,
            *tree]
        describe:
          <<: *layer
          files: ["${config-path}/internal/describe/**", "!$test"]
          allow: [*diag, *manifest, *v1alpha1, *fleet, *operator, *render]
        importer:
          <<: *layer
          files: ["${config-path}/internal/importer/**", "!$test"]
          allow: [*diag, *manifest, *v1alpha1, *fleet, *netplan, *operator, *render, *placeholder]
        diff:
          <<: *layer
          files: ["${config-path}/internal/diff/**", "!$test"]
          allow: [*diag, *manifest, *input, *fleet, *render, *tree, *audit]
        live:
          <<: *layer
          files: ["${config-path}/internal/live/**", "!$test"]
          allow: [*diag, *manifest]
        status:
          <<: *layer
          files: ["${config-path}/internal/status/**", "!$test"]
          allow: [*diag, *manifest, *v1alpha1, *input, *fleet, *kinds, *operator, *render, *tree, *audit,
            tenantset.dev/tenantset/internal/describe, &live tenantset.dev/tenantset/internal/live]
        scaffold:
          <<: *layer
          files: ["${config-path}/internal/scaffold/**", "!$test"]
          allow: [*diag, *manifest, *v1alpha1, *input, *fleet, *render]
        schemas:
          <<: *layer
          files: ["${config-path}/schemas/*.go", "!$test"]
          allow: [*diag, *manifest, *v1alpha1, *input, *fleet, *netplan]
        cli:
          <<: *layer
          files: ["${config-path}/internal/cli/**", "!$test"]
          allow: [*diag, *manifest, &schemas tenantset.dev/tenantset/schemas, *fleet, *render, *tree,
            tenantset.dev/tenantset/internal/scaffold,
            &fn tenantset.dev/tenantset/fn, *audit, &describe tenantset.dev/tenantset/internal/describe,
            &diff tenantset.dev/tenantset/internal/diff, *etcd, *live, tenantset.dev/tenantset/internal/status,
            &importer tenantset.dev/tenantset/internal/importer]
        reference:
          <<: *layer
          files: ["${config-path}/internal/reference/**", "!$test"]
          allow: [*v1alpha1, *input, &cli tenantset.dev/tenantset/internal/cli]
        cmd:
          <<: *layer
          files: ["${config-path}/cmd/**", "!$test"]
          allow: [*cli]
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
