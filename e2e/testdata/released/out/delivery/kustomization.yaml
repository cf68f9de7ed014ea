# Written by tenantset as delivery/kustomization.yaml. Do not edit.
---
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- project.yaml
- shared.yaml
- tenants.yaml
