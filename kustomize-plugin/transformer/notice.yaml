apiVersion: v1
kind: ConfigMap
metadata:
  name: notice
  namespace: fraud
data:
  text: This object passes through unchanged.
