# Without --enable-exec, kustomize skips the function and still succeeds, and a
# GitOps tool would then prune every tenant. This changes nothing, but it fails
# with "nothing selected" unless the function has left its local-only marker.
apiVersion: builtin
kind: ReplacementTransformer
metadata:
  name: tenantset-must-have-run
replacements:
  - source:
      kind: TenantSetRanWithEnableExec
    targets:
      - select:
          kind: TenantSetRanWithEnableExec
        fieldPaths:
          - metadata.name
