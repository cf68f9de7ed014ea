# Written by tenantset as tenants/released-fraud/network.yaml. Do not edit.
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tenantset
  namespace: released-fraud
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
spec:
  podSelector: {}
  ingress:
  - from:
    - namespaceSelector:
        matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: In
          values:
          - released-fraud
          - released-ranking
  policyTypes:
  - Ingress
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tenantset.webhook.modelmesh-controller
  namespace: released-fraud
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
spec:
  podSelector:
    matchLabels:
      control-plane: modelmesh-controller
      tenantset.dev/operator: modelmesh
  ingress:
  - ports:
    - protocol: TCP
      port: 9443
  policyTypes:
  - Ingress
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tenantset
  namespace: released-ranking
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
spec:
  podSelector: {}
  ingress:
  - from:
    - namespaceSelector:
        matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: In
          values:
          - released-fraud
          - released-ranking
  policyTypes:
  - Ingress
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tenantset.webhook.modelmesh-controller
  namespace: released-ranking
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
spec:
  podSelector:
    matchLabels:
      control-plane: modelmesh-controller
      tenantset.dev/operator: modelmesh
  ingress:
  - ports:
    - protocol: TCP
      port: 9443
  policyTypes:
  - Ingress
