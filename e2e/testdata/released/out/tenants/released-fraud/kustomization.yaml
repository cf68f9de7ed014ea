# Written by tenantset as tenants/released-fraud/kustomization.yaml. Do not edit.
---
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- namespaces.yaml
- access.yaml
- network.yaml
- etcd.yaml
- operator-modelmesh.yaml
