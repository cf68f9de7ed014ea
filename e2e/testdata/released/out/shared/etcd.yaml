# Written by tenantset as shared/etcd.yaml. Do not edit.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: tenantset-etcd-issuer-released-etcd
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    tenantset.dev/set: released
spec:
  matchConstraints:
    namespaceSelector: {}
    objectSelector: {}
    resourceRules:
    - operations:
      - CREATE
      - UPDATE
      apiGroups:
      - cert-manager.io
      apiVersions:
      - "*"
      resources:
      - certificates
      - certificaterequests
      scope: "*"
    matchPolicy: Equivalent
  validations:
  - expression: request.kind.kind != 'CertificateRequest' || request.userInfo.username == 'system:serviceaccount:cert-manager:cert-manager'
    message: only cert-manager may write a CertificateRequest for this issuer
  - expression: request.kind.kind != 'Certificate' || request.namespace in ['tenantset-released', 'released-etcd'] || (object.spec.?commonName.orValue('') == '_' + request.namespace)
    message: "this issuer signs etcd client certificates: commonName must be _<namespace>"
  - expression: request.kind.kind != 'Certificate' || request.namespace in ['tenantset-released', 'released-etcd'] || (object.spec.?usages.orValue([]).exists(u, u == 'client auth') && object.spec.usages.all(u, u in ['client auth', 'digital signature', 'key encipherment']))
    message: "this issuer signs etcd client certificates: usages must have client auth, and besides only digital signature and key encipherment"
  - expression: request.kind.kind != 'Certificate' || request.namespace in ['tenantset-released', 'released-etcd'] || (duration(object.spec.?duration.orValue('0s')) <= duration('2160h0m0s'))
    message: "this issuer signs etcd client certificates: duration must be at most 2160h0m0s"
  - expression: request.kind.kind != 'Certificate' || request.namespace in ['tenantset-released', 'released-etcd'] || (dyn(object.spec).all(f, f in ['commonName', 'usages', 'secretName', 'secretTemplate', 'issuerRef', 'privateKey', 'duration', 'renewBefore', 'revisionHistoryLimit']))
    message: "this issuer signs etcd client certificates: the spec may have only commonName, usages, secretName, secretTemplate, issuerRef, privateKey, duration, renewBefore, revisionHistoryLimit"
  failurePolicy: Fail
  matchConditions:
  - name: names-the-issuer
    expression: object.spec.issuerRef.name == 'released-etcd'
  - name: changes-the-spec
    expression: oldObject == null || object.spec != oldObject.spec
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: tenantset-etcd-issuer-released-etcd
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    tenantset.dev/set: released
spec:
  policyName: tenantset-etcd-issuer-released-etcd
  validationActions:
  - Deny
