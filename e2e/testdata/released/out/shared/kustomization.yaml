# Written by tenantset as shared/kustomization.yaml. Do not edit.
---
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- namespaces.yaml
- etcd.yaml
