# Written by tenantset as tenants/released-fraud/access.yaml. Do not edit.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: tenantset-viewer
  namespace: released-fraud
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
rules:
- verbs:
  - get
  - list
  - watch
  apiGroups:
  - serving.kserve.io
  resources:
  - inferenceservices
  - predictors
  - servingruntimes
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: tenantset-admin
  namespace: released-fraud
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
rules:
- verbs:
  - get
  - list
  - watch
  - create
  - update
  - patch
  - delete
  - deletecollection
  apiGroups:
  - serving.kserve.io
  resources:
  - inferenceservices
  - predictors
  - servingruntimes
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: tenantset-admin
  namespace: released-fraud
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
subjects:
- kind: User
  apiGroup: rbac.authorization.k8s.io
  name: alice
- kind: User
  apiGroup: rbac.authorization.k8s.io
  name: bob
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: admin
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: tenantset-admin-operators
  namespace: released-fraud
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
subjects:
- kind: User
  apiGroup: rbac.authorization.k8s.io
  name: alice
- kind: User
  apiGroup: rbac.authorization.k8s.io
  name: bob
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: tenantset-admin
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: tenantset-viewer
  namespace: released-ranking
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
rules:
- verbs:
  - get
  - list
  - watch
  apiGroups:
  - serving.kserve.io
  resources:
  - inferenceservices
  - predictors
  - servingruntimes
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: tenantset-admin
  namespace: released-ranking
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
rules:
- verbs:
  - get
  - list
  - watch
  - create
  - update
  - patch
  - delete
  - deletecollection
  apiGroups:
  - serving.kserve.io
  resources:
  - inferenceservices
  - predictors
  - servingruntimes
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: tenantset-admin
  namespace: released-ranking
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
subjects:
- kind: User
  apiGroup: rbac.authorization.k8s.io
  name: alice
- kind: User
  apiGroup: rbac.authorization.k8s.io
  name: bob
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: admin
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: tenantset-admin-operators
  namespace: released-ranking
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
subjects:
- kind: User
  apiGroup: rbac.authorization.k8s.io
  name: alice
- kind: User
  apiGroup: rbac.authorization.k8s.io
  name: bob
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: tenantset-admin
