# kustomize build --enable-alpha-plugins --enable-exec .
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# The function sees these: Tenant files, an operator's install, objects of your own.
resources:
  - notice.yaml
transformers:
  - tenantset.yaml
  - must-have-run.yaml
