apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-repo-server
spec:
  template:
    spec:
      containers:
        - name: tenantset
          image: registry.example.com/tenantset:v0.1.0
          # Argo CD's init container puts its plugin server into var-files.
          command: [/var/run/argocd/argocd-cmp-server]
          securityContext:
            runAsNonRoot: true
            runAsUser: 999
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
            seccompProfile:
              type: RuntimeDefault
          resources:
            requests:
              cpu: 50m
              memory: 128Mi
          volumeMounts:
            - name: var-files
              mountPath: /var/run/argocd
            - name: plugins
              mountPath: /home/argocd/cmp-server/plugins
            - name: tenantset-plugin
              mountPath: /home/argocd/cmp-server/config/plugin.yaml
              subPath: plugin.yaml
            # Not the repo server's own /tmp, which holds every repository.
            - name: tenantset-tmp
              mountPath: /tmp
      volumes:
        - name: tenantset-plugin
          configMap:
            name: tenantset-plugin
        - name: tenantset-tmp
          emptyDir: {}
