# Generated from the Go types by `go generate`. For validators: no cluster needs these CRDs.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tenants.tenantset.dev
spec:
  group: tenantset.dev
  names:
    kind: Tenant
    listKind: TenantList
    plural: tenants
    singular: tenant
  scope: Cluster
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            properties:
              admins:
                items:
                  properties:
                    kind:
                      enum:
                      - User
                      - Group
                      - ServiceAccount
                      type: string
                    name:
                      type: string
                    namespace:
                      type: string
                  required:
                  - kind
                  - name
                  type: object
                type: array
              modelStores:
                items:
                  properties:
                    name:
                      type: string
                    podLabels:
                      additionalProperties:
                        type: string
                      type: object
                    ports:
                      items:
                        format: int32
                        maximum: 65535
                        minimum: 1
                        type: integer
                      type: array
                  required:
                  - name
                  - podLabels
                  - ports
                  type: object
                type: array
              monitoring:
                items:
                  properties:
                    namespace:
                      type: string
                    podLabels:
                      additionalProperties:
                        type: string
                      type: object
                    serviceAccount:
                      type: string
                  type: object
                type: array
              namespaceAnnotations:
                additionalProperties:
                  type: string
                type: object
              namespaceLabels:
                additionalProperties:
                  type: string
                type: object
              objects:
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
                x-kubernetes-preserve-unknown-fields: true
              operators:
                items:
                  properties:
                    controllerPer:
                      enum:
                      - Namespace
                      - Tenant
                      type: string
                    env:
                      additionalProperties:
                        type: string
                      type: object
                    name:
                      type: string
                    patches:
                      items:
                        properties:
                          optional:
                            type: boolean
                          patch:
                            type: string
                          target:
                            properties:
                              annotationSelector:
                                type: string
                              group:
                                type: string
                              kind:
                                type: string
                              labelSelector:
                                type: string
                              name:
                                type: string
                              namespace:
                                type: string
                              version:
                                type: string
                            type: object
                        required:
                        - patch
                        type: object
                      type: array
                    replicas:
                      format: int32
                      maximum: 100
                      minimum: 0
                      type: integer
                    resources:
                      properties:
                        limits:
                          additionalProperties:
                            anyOf:
                            - type: integer
                            - type: string
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                          type: object
                        requests:
                          additionalProperties:
                            anyOf:
                            - type: integer
                            - type: string
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                          type: object
                      type: object
                    runtimes:
                      items:
                        properties:
                          name:
                            type: string
                          spec:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        required:
                        - name
                        type: object
                      type: array
                    scheduling:
                      properties:
                        affinity:
                          properties:
                            nodeAffinity:
                              properties:
                                preferredDuringSchedulingIgnoredDuringExecution:
                                  items:
                                    properties:
                                      preference:
                                        properties:
                                          matchExpressions:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                operator:
                                                  type: string
                                                values:
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                              required:
                                              - key
                                              - operator
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          matchFields:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                operator:
                                                  type: string
                                                values:
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                              required:
                                              - key
                                              - operator
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      weight:
                                        format: int32
                                        type: integer
                                    required:
                                    - preference
                                    - weight
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                requiredDuringSchedulingIgnoredDuringExecution:
                                  properties:
                                    nodeSelectorTerms:
                                      items:
                                        properties:
                                          matchExpressions:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                operator:
                                                  type: string
                                                values:
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                              required:
                                              - key
                                              - operator
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          matchFields:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                operator:
                                                  type: string
                                                values:
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                              required:
                                              - key
                                              - operator
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  required:
                                  - nodeSelectorTerms
                                  type: object
                                  x-kubernetes-map-type: atomic
                              type: object
                            podAffinity:
                              properties:
                                preferredDuringSchedulingIgnoredDuringExecution:
                                  items:
                                    properties:
                                      podAffinityTerm:
                                        properties:
                                          labelSelector:
                                            properties:
                                              matchExpressions:
                                                items:
                                                  properties:
                                                    key:
                                                      type: string
                                                    operator:
                                                      type: string
                                                    values:
                                                      items:
                                                        type: string
                                                      type: array
                                                      x-kubernetes-list-type: atomic
                                                  required:
                                                  - key
                                                  - operator
                                                  type: object
                                                type: array
                                                x-kubernetes-list-type: atomic
                                              matchLabels:
                                                additionalProperties:
                                                  type: string
                                                type: object
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          matchLabelKeys:
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          mismatchLabelKeys:
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          namespaceSelector:
                                            properties:
                                              matchExpressions:
                                                items:
                                                  properties:
                                                    key:
                                                      type: string
                                                    operator:
                                                      type: string
                                                    values:
                                                      items:
                                                        type: string
                                                      type: array
                                                      x-kubernetes-list-type: atomic
                                                  required:
                                                  - key
                                                  - operator
                                                  type: object
                                                type: array
                                                x-kubernetes-list-type: atomic
                                              matchLabels:
                                                additionalProperties:
                                                  type: string
                                                type: object
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          namespaces:
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          topologyKey:
                                            type: string
                                        required:
                                        - topologyKey
                                        type: object
                                      weight:
                                        format: int32
                                        type: integer
                                    required:
                                    - podAffinityTerm
                                    - weight
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                requiredDuringSchedulingIgnoredDuringExecution:
                                  items:
                                    properties:
                                      labelSelector:
                                        properties:
                                          matchExpressions:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                operator:
                                                  type: string
                                                values:
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                              required:
                                              - key
                                              - operator
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          matchLabels:
                                            additionalProperties:
                                              type: string
                                            type: object
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      matchLabelKeys:
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      mismatchLabelKeys:
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      namespaceSelector:
                                        properties:
                                          matchExpressions:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                operator:
                                                  type: string
                                                values:
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                              required:
                                              - key
                                              - operator
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          matchLabels:
                                            additionalProperties:
                                              type: string
                                            type: object
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      namespaces:
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      topologyKey:
                                        type: string
                                    required:
                                    - topologyKey
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                              type: object
                            podAntiAffinity:
                              properties:
                                preferredDuringSchedulingIgnoredDuringExecution:
                                  items:
                                    properties:
                                      podAffinityTerm:
                                        properties:
                                          labelSelector:
                                            properties:
                                              matchExpressions:
                                                items:
                                                  properties:
                                                    key:
                                                      type: string
                                                    operator:
                                                      type: string
                                                    values:
                                                      items:
                                                        type: string
                                                      type: array
                                                      x-kubernetes-list-type: atomic
                                                  required:
                                                  - key
                                                  - operator
                                                  type: object
                                                type: array
                                                x-kubernetes-list-type: atomic
                                              matchLabels:
                                                additionalProperties:
                                                  type: string
                                                type: object
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          matchLabelKeys:
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          mismatchLabelKeys:
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          namespaceSelector:
                                            properties:
                                              matchExpressions:
                                                items:
                                                  properties:
                                                    key:
                                                      type: string
                                                    operator:
                                                      type: string
                                                    values:
                                                      items:
                                                        type: string
                                                      type: array
                                                      x-kubernetes-list-type: atomic
                                                  required:
                                                  - key
                                                  - operator
                                                  type: object
                                                type: array
                                                x-kubernetes-list-type: atomic
                                              matchLabels:
                                                additionalProperties:
                                                  type: string
                                                type: object
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          namespaces:
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          topologyKey:
                                            type: string
                                        required:
                                        - topologyKey
                                        type: object
                                      weight:
                                        format: int32
                                        type: integer
                                    required:
                                    - podAffinityTerm
                                    - weight
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                requiredDuringSchedulingIgnoredDuringExecution:
                                  items:
                                    properties:
                                      labelSelector:
                                        properties:
                                          matchExpressions:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                operator:
                                                  type: string
                                                values:
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                              required:
                                              - key
                                              - operator
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          matchLabels:
                                            additionalProperties:
                                              type: string
                                            type: object
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      matchLabelKeys:
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      mismatchLabelKeys:
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      namespaceSelector:
                                        properties:
                                          matchExpressions:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                operator:
                                                  type: string
                                                values:
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                              required:
                                              - key
                                              - operator
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          matchLabels:
                                            additionalProperties:
                                              type: string
                                            type: object
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      namespaces:
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      topologyKey:
                                        type: string
                                    required:
                                    - topologyKey
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                              type: object
                          type: object
                        nodeSelector:
                          additionalProperties:
                            type: string
                          type: object
                        priorityClassName:
                          type: string
                        tolerations:
                          items:
                            properties:
                              effect:
                                type: string
                              key:
                                type: string
                              operator:
                                type: string
                              tolerationSeconds:
                                format: int64
                                type: integer
                              value:
                                type: string
                            type: object
                          type: array
                      type: object
                    settings:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    version:
                      type: string
                  required:
                  - name
                  type: object
                type: array
              patches:
                items:
                  properties:
                    optional:
                      type: boolean
                    patch:
                      type: string
                    target:
                      properties:
                        annotationSelector:
                          type: string
                        group:
                          type: string
                        kind:
                          type: string
                        labelSelector:
                          type: string
                        name:
                          type: string
                        namespace:
                          type: string
                        version:
                          type: string
                      type: object
                  required:
                  - patch
                  type: object
                type: array
              quota:
                additionalProperties:
                  anyOf:
                  - type: integer
                  - type: string
                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                  x-kubernetes-int-or-string: true
                type: object
              shares:
                items:
                  properties:
                    management:
                      type: boolean
                    name:
                      type: string
                    operator:
                      type: string
                    podLabels:
                      additionalProperties:
                        type: string
                      type: object
                    ports:
                      items:
                        format: int32
                        maximum: 65535
                        minimum: 1
                        type: integer
                      type: array
                    with:
                      items:
                        properties:
                          gateway:
                            type: boolean
                          meshed:
                            type: boolean
                          namespace:
                            type: string
                          namespaces:
                            items:
                              type: string
                            type: array
                          serviceAccount:
                            type: string
                          tenant:
                            type: string
                        type: object
                      type: array
                  required:
                  - name
                  - with
                  type: object
                type: array
              viewers:
                items:
                  properties:
                    kind:
                      enum:
                      - User
                      - Group
                      - ServiceAccount
                      type: string
                    name:
                      type: string
                    namespace:
                      type: string
                  required:
                  - kind
                  - name
                  type: object
                type: array
            type: object
        required:
        - metadata
        type: object
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tenantsets.tenantset.dev
spec:
  group: tenantset.dev
  names:
    kind: TenantSet
    listKind: TenantSetList
    plural: tenantsets
    singular: tenantset
  scope: Cluster
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            properties:
              adminNamespace:
                type: string
              classes:
                items:
                  properties:
                    admins:
                      items:
                        properties:
                          kind:
                            enum:
                            - User
                            - Group
                            - ServiceAccount
                            type: string
                          name:
                            type: string
                          namespace:
                            type: string
                        required:
                        - kind
                        - name
                        type: object
                      type: array
                    allow:
                      properties:
                        capabilities:
                          items:
                            enum:
                            - IPC_LOCK
                            - NET_RAW
                            - SYS_RAWIO
                            type: string
                          type: array
                        hosts:
                          items:
                            type: string
                          type: array
                        priorityClasses:
                          items:
                            type: string
                          type: array
                        registries:
                          items:
                            type: string
                          type: array
                        serviceTypes:
                          items:
                            enum:
                            - ClusterIP
                            - NodePort
                            - LoadBalancer
                            - ExternalName
                            type: string
                          type: array
                        storageClasses:
                          items:
                            type: string
                          type: array
                      type: object
                    apps:
                      items:
                        properties:
                          name:
                            type: string
                          namespace:
                            type: string
                          path:
                            type: string
                          repoURL:
                            type: string
                          revision:
                            type: string
                          secretRef:
                            properties:
                              name:
                                type: string
                            required:
                            - name
                            type: object
                        required:
                        - name
                        - repoURL
                        type: object
                      type: array
                    class:
                      type: string
                    clusterObjects:
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      type: array
                      x-kubernetes-preserve-unknown-fields: true
                    clusters:
                      x-kubernetes-preserve-unknown-fields: true
                    egress:
                      properties:
                        default:
                          enum:
                          - Allow
                          - Deny
                          type: string
                        to:
                          items:
                            properties:
                              cidr:
                                type: string
                              hosts:
                                items:
                                  type: string
                                type: array
                              internet:
                                type: boolean
                              namespace:
                                type: string
                              podLabels:
                                additionalProperties:
                                  type: string
                                type: object
                              ports:
                                items:
                                  format: int32
                                  maximum: 65535
                                  minimum: 1
                                  type: integer
                                type: array
                              tenant:
                                type: string
                            type: object
                          type: array
                      type: object
                    etcd:
                      properties:
                        adopt:
                          type: boolean
                        cluster:
                          type: string
                        movedFrom:
                          properties:
                            cluster:
                              type: string
                            prefix:
                              type: string
                          type: object
                        prefix:
                          type: string
                        rotation:
                          format: int32
                          maximum: 99999
                          minimum: 0
                          type: integer
                        user:
                          type: string
                      type: object
                    fenceLabelSet:
                      type: boolean
                    gpus:
                      items:
                        properties:
                          guaranteed:
                            anyOf:
                            - type: integer
                            - type: string
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                          max:
                            anyOf:
                            - type: integer
                            - type: string
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                          pool:
                            type: string
                        required:
                        - pool
                        type: object
                      type: array
                    isolation:
                      enum:
                      - Enforced
                      - Open
                      type: string
                    labels:
                      additionalProperties:
                        type: string
                      type: object
                    modelStores:
                      items:
                        properties:
                          name:
                            type: string
                          podLabels:
                            additionalProperties:
                              type: string
                            type: object
                          ports:
                            items:
                              format: int32
                              maximum: 65535
                              minimum: 1
                              type: integer
                            type: array
                        required:
                        - name
                        - podLabels
                        - ports
                        type: object
                      type: array
                    monitoring:
                      items:
                        properties:
                          namespace:
                            type: string
                          podLabels:
                            additionalProperties:
                              type: string
                            type: object
                          serviceAccount:
                            type: string
                        type: object
                      type: array
                    name:
                      type: string
                    namespaceAnnotations:
                      additionalProperties:
                        type: string
                      type: object
                    namespaceLabels:
                      additionalProperties:
                        type: string
                      type: object
                    namespaceOwner:
                      enum:
                      - TenantSet
                      - External
                      - Kubeflow
                      type: string
                    objects:
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      type: array
                      x-kubernetes-preserve-unknown-fields: true
                    operators:
                      items:
                        properties:
                          controllerPer:
                            enum:
                            - Namespace
                            - Tenant
                            type: string
                          env:
                            additionalProperties:
                              type: string
                            type: object
                          name:
                            type: string
                          patches:
                            items:
                              properties:
                                optional:
                                  type: boolean
                                patch:
                                  type: string
                                target:
                                  properties:
                                    annotationSelector:
                                      type: string
                                    group:
                                      type: string
                                    kind:
                                      type: string
                                    labelSelector:
                                      type: string
                                    name:
                                      type: string
                                    namespace:
                                      type: string
                                    version:
                                      type: string
                                  type: object
                              required:
                              - patch
                              type: object
                            type: array
                          replicas:
                            format: int32
                            maximum: 100
                            minimum: 0
                            type: integer
                          resources:
                            properties:
                              limits:
                                additionalProperties:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                  x-kubernetes-int-or-string: true
                                type: object
                              requests:
                                additionalProperties:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                  x-kubernetes-int-or-string: true
                                type: object
                            type: object
                          runtimes:
                            items:
                              properties:
                                name:
                                  type: string
                                spec:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                              required:
                              - name
                              type: object
                            type: array
                          scheduling:
                            properties:
                              affinity:
                                properties:
                                  nodeAffinity:
                                    properties:
                                      preferredDuringSchedulingIgnoredDuringExecution:
                                        items:
                                          properties:
                                            preference:
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    required:
                                                    - key
                                                    - operator
                                                    type: object
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                matchFields:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    required:
                                                    - key
                                                    - operator
                                                    type: object
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                              type: object
                                              x-kubernetes-map-type: atomic
                                            weight:
                                              format: int32
                                              type: integer
                                          required:
                                          - preference
                                          - weight
                                          type: object
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      requiredDuringSchedulingIgnoredDuringExecution:
                                        properties:
                                          nodeSelectorTerms:
                                            items:
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    required:
                                                    - key
                                                    - operator
                                                    type: object
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                matchFields:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    required:
                                                    - key
                                                    - operator
                                                    type: object
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                              type: object
                                              x-kubernetes-map-type: atomic
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        required:
                                        - nodeSelectorTerms
                                        type: object
                                        x-kubernetes-map-type: atomic
                                    type: object
                                  podAffinity:
                                    properties:
                                      preferredDuringSchedulingIgnoredDuringExecution:
                                        items:
                                          properties:
                                            podAffinityTerm:
                                              properties:
                                                labelSelector:
                                                  properties:
                                                    matchExpressions:
                                                      items:
                                                        properties:
                                                          key:
                                                            type: string
                                                          operator:
                                                            type: string
                                                          values:
                                                            items:
                                                              type: string
                                                            type: array
                                                            x-kubernetes-list-type: atomic
                                                        required:
                                                        - key
                                                        - operator
                                                        type: object
                                                      type: array
                                                      x-kubernetes-list-type: atomic
                                                    matchLabels:
                                                      additionalProperties:
                                                        type: string
                                                      type: object
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                                matchLabelKeys:
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                mismatchLabelKeys:
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                namespaceSelector:
                                                  properties:
                                                    matchExpressions:
                                                      items:
                                                        properties:
                                                          key:
                                                            type: string
                                                          operator:
                                                            type: string
                                                          values:
                                                            items:
                                                              type: string
                                                            type: array
                                                            x-kubernetes-list-type: atomic
                                                        required:
                                                        - key
                                                        - operator
                                                        type: object
                                                      type: array
                                                      x-kubernetes-list-type: atomic
                                                    matchLabels:
                                                      additionalProperties:
                                                        type: string
                                                      type: object
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                                namespaces:
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                topologyKey:
                                                  type: string
                                              required:
                                              - topologyKey
                                              type: object
                                            weight:
                                              format: int32
                                              type: integer
                                          required:
                                          - podAffinityTerm
                                          - weight
                                          type: object
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      requiredDuringSchedulingIgnoredDuringExecution:
                                        items:
                                          properties:
                                            labelSelector:
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    required:
                                                    - key
                                                    - operator
                                                    type: object
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                matchLabels:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                              type: object
                                              x-kubernetes-map-type: atomic
                                            matchLabelKeys:
                                              items:
                                                type: string
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            mismatchLabelKeys:
                                              items:
                                                type: string
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            namespaceSelector:
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    required:
                                                    - key
                                                    - operator
                                                    type: object
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                matchLabels:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                              type: object
                                              x-kubernetes-map-type: atomic
                                            namespaces:
                                              items:
                                                type: string
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            topologyKey:
                                              type: string
                                          required:
                                          - topologyKey
                                          type: object
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    type: object
                                  podAntiAffinity:
                                    properties:
                                      preferredDuringSchedulingIgnoredDuringExecution:
                                        items:
                                          properties:
                                            podAffinityTerm:
                                              properties:
                                                labelSelector:
                                                  properties:
                                                    matchExpressions:
                                                      items:
                                                        properties:
                                                          key:
                                                            type: string
                                                          operator:
                                                            type: string
                                                          values:
                                                            items:
                                                              type: string
                                                            type: array
                                                            x-kubernetes-list-type: atomic
                                                        required:
                                                        - key
                                                        - operator
                                                        type: object
                                                      type: array
                                                      x-kubernetes-list-type: atomic
                                                    matchLabels:
                                                      additionalProperties:
                                                        type: string
                                                      type: object
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                                matchLabelKeys:
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                mismatchLabelKeys:
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                namespaceSelector:
                                                  properties:
                                                    matchExpressions:
                                                      items:
                                                        properties:
                                                          key:
                                                            type: string
                                                          operator:
                                                            type: string
                                                          values:
                                                            items:
                                                              type: string
                                                            type: array
                                                            x-kubernetes-list-type: atomic
                                                        required:
                                                        - key
                                                        - operator
                                                        type: object
                                                      type: array
                                                      x-kubernetes-list-type: atomic
                                                    matchLabels:
                                                      additionalProperties:
                                                        type: string
                                                      type: object
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                                namespaces:
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                topologyKey:
                                                  type: string
                                              required:
                                              - topologyKey
                                              type: object
                                            weight:
                                              format: int32
                                              type: integer
                                          required:
                                          - podAffinityTerm
                                          - weight
                                          type: object
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      requiredDuringSchedulingIgnoredDuringExecution:
                                        items:
                                          properties:
                                            labelSelector:
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    required:
                                                    - key
                                                    - operator
                                                    type: object
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                matchLabels:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                              type: object
                                              x-kubernetes-map-type: atomic
                                            matchLabelKeys:
                                              items:
                                                type: string
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            mismatchLabelKeys:
                                              items:
                                                type: string
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            namespaceSelector:
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    required:
                                                    - key
                                                    - operator
                                                    type: object
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                matchLabels:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                              type: object
                                              x-kubernetes-map-type: atomic
                                            namespaces:
                                              items:
                                                type: string
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            topologyKey:
                                              type: string
                                          required:
                                          - topologyKey
                                          type: object
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    type: object
                                type: object
                              nodeSelector:
                                additionalProperties:
                                  type: string
                                type: object
                              priorityClassName:
                                type: string
                              tolerations:
                                items:
                                  properties:
                                    effect:
                                      type: string
                                    key:
                                      type: string
                                    operator:
                                      type: string
                                    tolerationSeconds:
                                      format: int64
                                      type: integer
                                    value:
                                      type: string
                                  type: object
                                type: array
                            type: object
                          settings:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          version:
                            type: string
                        required:
                        - name
                        type: object
                      type: array
                    patches:
                      items:
                        properties:
                          optional:
                            type: boolean
                          patch:
                            type: string
                          target:
                            properties:
                              annotationSelector:
                                type: string
                              group:
                                type: string
                              kind:
                                type: string
                              labelSelector:
                                type: string
                              name:
                                type: string
                              namespace:
                                type: string
                              version:
                                type: string
                            type: object
                        required:
                        - patch
                        type: object
                      type: array
                    quota:
                      additionalProperties:
                        anyOf:
                        - type: integer
                        - type: string
                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                      type: object
                    shares:
                      items:
                        properties:
                          management:
                            type: boolean
                          name:
                            type: string
                          operator:
                            type: string
                          podLabels:
                            additionalProperties:
                              type: string
                            type: object
                          ports:
                            items:
                              format: int32
                              maximum: 65535
                              minimum: 1
                              type: integer
                            type: array
                          with:
                            items:
                              properties:
                                gateway:
                                  type: boolean
                                meshed:
                                  type: boolean
                                namespace:
                                  type: string
                                namespaces:
                                  items:
                                    type: string
                                  type: array
                                serviceAccount:
                                  type: string
                                tenant:
                                  type: string
                              type: object
                            type: array
                        required:
                        - name
                        - with
                        type: object
                      type: array
                    viewers:
                      items:
                        properties:
                          kind:
                            enum:
                            - User
                            - Group
                            - ServiceAccount
                            type: string
                          name:
                            type: string
                          namespace:
                            type: string
                        required:
                        - kind
                        - name
                        type: object
                      type: array
                  required:
                  - name
                  type: object
                type: array
              clusterID:
                type: string
              clusters:
                x-kubernetes-preserve-unknown-fields: true
              defaults:
                properties:
                  admins:
                    items:
                      properties:
                        kind:
                          enum:
                          - User
                          - Group
                          - ServiceAccount
                          type: string
                        name:
                          type: string
                        namespace:
                          type: string
                      required:
                      - kind
                      - name
                      type: object
                    type: array
                  allow:
                    properties:
                      capabilities:
                        items:
                          enum:
                          - IPC_LOCK
                          - NET_RAW
                          - SYS_RAWIO
                          type: string
                        type: array
                      hosts:
                        items:
                          type: string
                        type: array
                      priorityClasses:
                        items:
                          type: string
                        type: array
                      registries:
                        items:
                          type: string
                        type: array
                      serviceTypes:
                        items:
                          enum:
                          - ClusterIP
                          - NodePort
                          - LoadBalancer
                          - ExternalName
                          type: string
                        type: array
                      storageClasses:
                        items:
                          type: string
                        type: array
                    type: object
                  apps:
                    items:
                      properties:
                        name:
                          type: string
                        namespace:
                          type: string
                        path:
                          type: string
                        repoURL:
                          type: string
                        revision:
                          type: string
                        secretRef:
                          properties:
                            name:
                              type: string
                          required:
                          - name
                          type: object
                      required:
                      - name
                      - repoURL
                      type: object
                    type: array
                  class:
                    type: string
                  clusterObjects:
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                    x-kubernetes-preserve-unknown-fields: true
                  clusters:
                    x-kubernetes-preserve-unknown-fields: true
                  egress:
                    properties:
                      default:
                        enum:
                        - Allow
                        - Deny
                        type: string
                      to:
                        items:
                          properties:
                            cidr:
                              type: string
                            hosts:
                              items:
                                type: string
                              type: array
                            internet:
                              type: boolean
                            namespace:
                              type: string
                            podLabels:
                              additionalProperties:
                                type: string
                              type: object
                            ports:
                              items:
                                format: int32
                                maximum: 65535
                                minimum: 1
                                type: integer
                              type: array
                            tenant:
                              type: string
                          type: object
                        type: array
                    type: object
                  etcd:
                    properties:
                      adopt:
                        type: boolean
                      cluster:
                        type: string
                      movedFrom:
                        properties:
                          cluster:
                            type: string
                          prefix:
                            type: string
                        type: object
                      prefix:
                        type: string
                      rotation:
                        format: int32
                        maximum: 99999
                        minimum: 0
                        type: integer
                      user:
                        type: string
                    type: object
                  fenceLabelSet:
                    type: boolean
                  gpus:
                    items:
                      properties:
                        guaranteed:
                          anyOf:
                          - type: integer
                          - type: string
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                        max:
                          anyOf:
                          - type: integer
                          - type: string
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                        pool:
                          type: string
                      required:
                      - pool
                      type: object
                    type: array
                  isolation:
                    enum:
                    - Enforced
                    - Open
                    type: string
                  labels:
                    additionalProperties:
                      type: string
                    type: object
                  modelStores:
                    items:
                      properties:
                        name:
                          type: string
                        podLabels:
                          additionalProperties:
                            type: string
                          type: object
                        ports:
                          items:
                            format: int32
                            maximum: 65535
                            minimum: 1
                            type: integer
                          type: array
                      required:
                      - name
                      - podLabels
                      - ports
                      type: object
                    type: array
                  monitoring:
                    items:
                      properties:
                        namespace:
                          type: string
                        podLabels:
                          additionalProperties:
                            type: string
                          type: object
                        serviceAccount:
                          type: string
                      type: object
                    type: array
                  namespaceAnnotations:
                    additionalProperties:
                      type: string
                    type: object
                  namespaceLabels:
                    additionalProperties:
                      type: string
                    type: object
                  namespaceOwner:
                    enum:
                    - TenantSet
                    - External
                    - Kubeflow
                    type: string
                  objects:
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                    x-kubernetes-preserve-unknown-fields: true
                  operators:
                    items:
                      properties:
                        controllerPer:
                          enum:
                          - Namespace
                          - Tenant
                          type: string
                        env:
                          additionalProperties:
                            type: string
                          type: object
                        name:
                          type: string
                        patches:
                          items:
                            properties:
                              optional:
                                type: boolean
                              patch:
                                type: string
                              target:
                                properties:
                                  annotationSelector:
                                    type: string
                                  group:
                                    type: string
                                  kind:
                                    type: string
                                  labelSelector:
                                    type: string
                                  name:
                                    type: string
                                  namespace:
                                    type: string
                                  version:
                                    type: string
                                type: object
                            required:
                            - patch
                            type: object
                          type: array
                        replicas:
                          format: int32
                          maximum: 100
                          minimum: 0
                          type: integer
                        resources:
                          properties:
                            limits:
                              additionalProperties:
                                anyOf:
                                - type: integer
                                - type: string
                                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                              type: object
                            requests:
                              additionalProperties:
                                anyOf:
                                - type: integer
                                - type: string
                                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                              type: object
                          type: object
                        runtimes:
                          items:
                            properties:
                              name:
                                type: string
                              spec:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                            required:
                            - name
                            type: object
                          type: array
                        scheduling:
                          properties:
                            affinity:
                              properties:
                                nodeAffinity:
                                  properties:
                                    preferredDuringSchedulingIgnoredDuringExecution:
                                      items:
                                        properties:
                                          preference:
                                            properties:
                                              matchExpressions:
                                                items:
                                                  properties:
                                                    key:
                                                      type: string
                                                    operator:
                                                      type: string
                                                    values:
                                                      items:
                                                        type: string
                                                      type: array
                                                      x-kubernetes-list-type: atomic
                                                  required:
                                                  - key
                                                  - operator
                                                  type: object
                                                type: array
                                                x-kubernetes-list-type: atomic
                                              matchFields:
                                                items:
                                                  properties:
                                                    key:
                                                      type: string
                                                    operator:
                                                      type: string
                                                    values:
                                                      items:
                                                        type: string
                                                      type: array
                                                      x-kubernetes-list-type: atomic
                                                  required:
                                                  - key
                                                  - operator
                                                  type: object
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          weight:
                                            format: int32
                                            type: integer
                                        required:
                                        - preference
                                        - weight
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    requiredDuringSchedulingIgnoredDuringExecution:
                                      properties:
                                        nodeSelectorTerms:
                                          items:
                                            properties:
                                              matchExpressions:
                                                items:
                                                  properties:
                                                    key:
                                                      type: string
                                                    operator:
                                                      type: string
                                                    values:
                                                      items:
                                                        type: string
                                                      type: array
                                                      x-kubernetes-list-type: atomic
                                                  required:
                                                  - key
                                                  - operator
                                                  type: object
                                                type: array
                                                x-kubernetes-list-type: atomic
                                              matchFields:
                                                items:
                                                  properties:
                                                    key:
                                                      type: string
                                                    operator:
                                                      type: string
                                                    values:
                                                      items:
                                                        type: string
                                                      type: array
                                                      x-kubernetes-list-type: atomic
                                                  required:
                                                  - key
                                                  - operator
                                                  type: object
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      required:
                                      - nodeSelectorTerms
                                      type: object
                                      x-kubernetes-map-type: atomic
                                  type: object
                                podAffinity:
                                  properties:
                                    preferredDuringSchedulingIgnoredDuringExecution:
                                      items:
                                        properties:
                                          podAffinityTerm:
                                            properties:
                                              labelSelector:
                                                properties:
                                                  matchExpressions:
                                                    items:
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          items:
                                                            type: string
                                                          type: array
                                                          x-kubernetes-list-type: atomic
                                                      required:
                                                      - key
                                                      - operator
                                                      type: object
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                  matchLabels:
                                                    additionalProperties:
                                                      type: string
                                                    type: object
                                                type: object
                                                x-kubernetes-map-type: atomic
                                              matchLabelKeys:
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                              mismatchLabelKeys:
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                              namespaceSelector:
                                                properties:
                                                  matchExpressions:
                                                    items:
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          items:
                                                            type: string
                                                          type: array
                                                          x-kubernetes-list-type: atomic
                                                      required:
                                                      - key
                                                      - operator
                                                      type: object
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                  matchLabels:
                                                    additionalProperties:
                                                      type: string
                                                    type: object
                                                type: object
                                                x-kubernetes-map-type: atomic
                                              namespaces:
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                              topologyKey:
                                                type: string
                                            required:
                                            - topologyKey
                                            type: object
                                          weight:
                                            format: int32
                                            type: integer
                                        required:
                                        - podAffinityTerm
                                        - weight
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    requiredDuringSchedulingIgnoredDuringExecution:
                                      items:
                                        properties:
                                          labelSelector:
                                            properties:
                                              matchExpressions:
                                                items:
                                                  properties:
                                                    key:
                                                      type: string
                                                    operator:
                                                      type: string
                                                    values:
                                                      items:
                                                        type: string
                                                      type: array
                                                      x-kubernetes-list-type: atomic
                                                  required:
                                                  - key
                                                  - operator
                                                  type: object
                                                type: array
                                                x-kubernetes-list-type: atomic
                                              matchLabels:
                                                additionalProperties:
                                                  type: string
                                                type: object
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          matchLabelKeys:
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          mismatchLabelKeys:
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          namespaceSelector:
                                            properties:
                                              matchExpressions:
                                                items:
                                                  properties:
                                                    key:
                                                      type: string
                                                    operator:
                                                      type: string
                                                    values:
                                                      items:
                                                        type: string
                                                      type: array
                                                      x-kubernetes-list-type: atomic
                                                  required:
                                                  - key
                                                  - operator
                                                  type: object
                                                type: array
                                                x-kubernetes-list-type: atomic
                                              matchLabels:
                                                additionalProperties:
                                                  type: string
                                                type: object
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          namespaces:
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          topologyKey:
                                            type: string
                                        required:
                                        - topologyKey
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                podAntiAffinity:
                                  properties:
                                    preferredDuringSchedulingIgnoredDuringExecution:
                                      items:
                                        properties:
                                          podAffinityTerm:
                                            properties:
                                              labelSelector:
                                                properties:
                                                  matchExpressions:
                                                    items:
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          items:
                                                            type: string
                                                          type: array
                                                          x-kubernetes-list-type: atomic
                                                      required:
                                                      - key
                                                      - operator
                                                      type: object
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                  matchLabels:
                                                    additionalProperties:
                                                      type: string
                                                    type: object
                                                type: object
                                                x-kubernetes-map-type: atomic
                                              matchLabelKeys:
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                              mismatchLabelKeys:
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                              namespaceSelector:
                                                properties:
                                                  matchExpressions:
                                                    items:
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          items:
                                                            type: string
                                                          type: array
                                                          x-kubernetes-list-type: atomic
                                                      required:
                                                      - key
                                                      - operator
                                                      type: object
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                  matchLabels:
                                                    additionalProperties:
                                                      type: string
                                                    type: object
                                                type: object
                                                x-kubernetes-map-type: atomic
                                              namespaces:
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                              topologyKey:
                                                type: string
                                            required:
                                            - topologyKey
                                            type: object
                                          weight:
                                            format: int32
                                            type: integer
                                        required:
                                        - podAffinityTerm
                                        - weight
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    requiredDuringSchedulingIgnoredDuringExecution:
                                      items:
                                        properties:
                                          labelSelector:
                                            properties:
                                              matchExpressions:
                                                items:
                                                  properties:
                                                    key:
                                                      type: string
                                                    operator:
                                                      type: string
                                                    values:
                                                      items:
                                                        type: string
                                                      type: array
                                                      x-kubernetes-list-type: atomic
                                                  required:
                                                  - key
                                                  - operator
                                                  type: object
                                                type: array
                                                x-kubernetes-list-type: atomic
                                              matchLabels:
                                                additionalProperties:
                                                  type: string
                                                type: object
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          matchLabelKeys:
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          mismatchLabelKeys:
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          namespaceSelector:
                                            properties:
                                              matchExpressions:
                                                items:
                                                  properties:
                                                    key:
                                                      type: string
                                                    operator:
                                                      type: string
                                                    values:
                                                      items:
                                                        type: string
                                                      type: array
                                                      x-kubernetes-list-type: atomic
                                                  required:
                                                  - key
                                                  - operator
                                                  type: object
                                                type: array
                                                x-kubernetes-list-type: atomic
                                              matchLabels:
                                                additionalProperties:
                                                  type: string
                                                type: object
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          namespaces:
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          topologyKey:
                                            type: string
                                        required:
                                        - topologyKey
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                              type: object
                            nodeSelector:
                              additionalProperties:
                                type: string
                              type: object
                            priorityClassName:
                              type: string
                            tolerations:
                              items:
                                properties:
                                  effect:
                                    type: string
                                  key:
                                    type: string
                                  operator:
                                    type: string
                                  tolerationSeconds:
                                    format: int64
                                    type: integer
                                  value:
                                    type: string
                                type: object
                              type: array
                          type: object
                        settings:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        version:
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  patches:
                    items:
                      properties:
                        optional:
                          type: boolean
                        patch:
                          type: string
                        target:
                          properties:
                            annotationSelector:
                              type: string
                            group:
                              type: string
                            kind:
                              type: string
                            labelSelector:
                              type: string
                            name:
                              type: string
                            namespace:
                              type: string
                            version:
                              type: string
                          type: object
                      required:
                      - patch
                      type: object
                    type: array
                  quota:
                    additionalProperties:
                      anyOf:
                      - type: integer
                      - type: string
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      x-kubernetes-int-or-string: true
                    type: object
                  shares:
                    items:
                      properties:
                        management:
                          type: boolean
                        name:
                          type: string
                        operator:
                          type: string
                        podLabels:
                          additionalProperties:
                            type: string
                          type: object
                        ports:
                          items:
                            format: int32
                            maximum: 65535
                            minimum: 1
                            type: integer
                          type: array
                        with:
                          items:
                            properties:
                              gateway:
                                type: boolean
                              meshed:
                                type: boolean
                              namespace:
                                type: string
                              namespaces:
                                items:
                                  type: string
                                type: array
                              serviceAccount:
                                type: string
                              tenant:
                                type: string
                            type: object
                          type: array
                      required:
                      - name
                      - with
                      type: object
                    type: array
                  viewers:
                    items:
                      properties:
                        kind:
                          enum:
                          - User
                          - Group
                          - ServiceAccount
                          type: string
                        name:
                          type: string
                        namespace:
                          type: string
                      required:
                      - kind
                      - name
                      type: object
                    type: array
                type: object
              delegate:
                items:
                  enum:
                  - admins
                  - viewers
                  - operators
                  - quota
                  - patches
                  - namespaceLabels
                  - namespaceAnnotations
                  - shares
                  - monitoring
                  - modelStores
                  - objects
                  type: string
                type: array
              delivery:
                properties:
                  argocd:
                    properties:
                      destination:
                        properties:
                          name:
                            type: string
                          server:
                            type: string
                        type: object
                      namespace:
                        type: string
                      path:
                        type: string
                      plugin:
                        type: boolean
                      prune:
                        type: boolean
                      repoURL:
                        type: string
                      revision:
                        type: string
                      serviceAccount:
                        type: string
                    required:
                    - path
                    - repoURL
                    type: object
                  flux:
                    properties:
                      interval:
                        type: string
                      namespace:
                        type: string
                      path:
                        type: string
                      serviceAccountName:
                        type: string
                      sourceRef:
                        properties:
                          kind:
                            enum:
                            - GitRepository
                            - OCIRepository
                            - Bucket
                            type: string
                          name:
                            type: string
                          namespace:
                            type: string
                        required:
                        - name
                        type: object
                    required:
                    - path
                    - sourceRef
                    type: object
                  name:
                    type: string
                type: object
              etcd:
                items:
                  properties:
                    adminSecretRef:
                      properties:
                        name:
                          type: string
                      required:
                      - name
                      type: object
                    caBundle:
                      type: string
                    credentials:
                      properties:
                        certManager:
                          properties:
                            exemptNamespaces:
                              items:
                                type: string
                              type: array
                            issuerRef:
                              properties:
                                group:
                                  type: string
                                kind:
                                  type: string
                                name:
                                  type: string
                              required:
                              - name
                              type: object
                            password:
                              properties:
                                adminSecretStoreRef:
                                  properties:
                                    kind:
                                      enum:
                                      - SecretStore
                                      - ClusterSecretStore
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - name
                                  type: object
                                key:
                                  type: string
                                property:
                                  type: string
                                secretStoreRef:
                                  properties:
                                    kind:
                                      enum:
                                      - SecretStore
                                      - ClusterSecretStore
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - name
                                  type: object
                              required:
                              - key
                              type: object
                            serviceAccount:
                              properties:
                                name:
                                  type: string
                                namespace:
                                  type: string
                              required:
                              - name
                              - namespace
                              type: object
                          required:
                          - issuerRef
                          type: object
                        existingSecret:
                          properties:
                            passwordSecretRef:
                              properties:
                                key:
                                  type: string
                                name:
                                  type: string
                              required:
                              - name
                              type: object
                          type: object
                        externalSecret:
                          properties:
                            ca:
                              properties:
                                key:
                                  type: string
                                property:
                                  type: string
                                secretStoreRef:
                                  properties:
                                    kind:
                                      enum:
                                      - SecretStore
                                      - ClusterSecretStore
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - name
                                  type: object
                              required:
                              - key
                              type: object
                            certificate:
                              properties:
                                key:
                                  type: string
                                property:
                                  type: string
                                secretStoreRef:
                                  properties:
                                    kind:
                                      enum:
                                      - SecretStore
                                      - ClusterSecretStore
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - name
                                  type: object
                              required:
                              - key
                              type: object
                            password:
                              properties:
                                adminSecretStoreRef:
                                  properties:
                                    kind:
                                      enum:
                                      - SecretStore
                                      - ClusterSecretStore
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - name
                                  type: object
                                key:
                                  type: string
                                property:
                                  type: string
                                secretStoreRef:
                                  properties:
                                    kind:
                                      enum:
                                      - SecretStore
                                      - ClusterSecretStore
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - name
                                  type: object
                              required:
                              - key
                              type: object
                            privateKey:
                              properties:
                                key:
                                  type: string
                                property:
                                  type: string
                                secretStoreRef:
                                  properties:
                                    kind:
                                      enum:
                                      - SecretStore
                                      - ClusterSecretStore
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - name
                                  type: object
                              required:
                              - key
                              type: object
                            refreshInterval:
                              type: string
                            secretStoreRef:
                              properties:
                                kind:
                                  enum:
                                  - SecretStore
                                  - ClusterSecretStore
                                  type: string
                                name:
                                  type: string
                              required:
                              - name
                              type: object
                          type: object
                      type: object
                    dedicated:
                      properties:
                        compactionRetention:
                          type: string
                        image:
                          type: string
                        replicas:
                          format: int32
                          type: integer
                        resources:
                          properties:
                            limits:
                              additionalProperties:
                                anyOf:
                                - type: integer
                                - type: string
                                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                              type: object
                            requests:
                              additionalProperties:
                                anyOf:
                                - type: integer
                                - type: string
                                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                              type: object
                          type: object
                        storage:
                          properties:
                            className:
                              type: string
                            size:
                              anyOf:
                              - type: integer
                              - type: string
                              pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                              x-kubernetes-int-or-string: true
                          type: object
                      type: object
                    enableAuth:
                      type: boolean
                    endpoints:
                      items:
                        type: string
                      type: array
                    managed:
                      properties:
                        certManager:
                          properties:
                            clusterResourceNamespace:
                              type: string
                            serviceAccount:
                              properties:
                                name:
                                  type: string
                                namespace:
                                  type: string
                              required:
                              - name
                              - namespace
                              type: object
                          type: object
                        compactionRetention:
                          type: string
                        image:
                          type: string
                        replicas:
                          format: int32
                          type: integer
                        resources:
                          properties:
                            limits:
                              additionalProperties:
                                anyOf:
                                - type: integer
                                - type: string
                                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                              type: object
                            requests:
                              additionalProperties:
                                anyOf:
                                - type: integer
                                - type: string
                                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                              type: object
                          type: object
                        snapshots:
                          properties:
                            claimName:
                              type: string
                            interval:
                              type: string
                            keep:
                              format: int32
                              minimum: 1
                              type: integer
                          required:
                          - claimName
                          type: object
                        storage:
                          properties:
                            className:
                              type: string
                            size:
                              anyOf:
                              - type: integer
                              - type: string
                              pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                              x-kubernetes-int-or-string: true
                          type: object
                      type: object
                    name:
                      type: string
                    prefix:
                      type: string
                    restart:
                      enum:
                      - Reloader
                      - None
                      type: string
                    serverName:
                      type: string
                    users:
                      enum:
                      - TenantSet
                      - External
                      type: string
                  required:
                  - name
                  type: object
                type: array
              gpuPools:
                items:
                  properties:
                    name:
                      type: string
                    nodeLabels:
                      additionalProperties:
                        type: string
                      type: object
                    resource:
                      type: string
                    size:
                      anyOf:
                      - type: integer
                      - type: string
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      x-kubernetes-int-or-string: true
                    tolerations:
                      items:
                        properties:
                          effect:
                            type: string
                          key:
                            type: string
                          operator:
                            type: string
                          tolerationSeconds:
                            format: int64
                            type: integer
                          value:
                            type: string
                        type: object
                      type: array
                  required:
                  - name
                  type: object
                type: array
              guardrails:
                properties:
                  istioImages:
                    items:
                      type: string
                    type: array
                  mode:
                    enum:
                    - Enforce
                    - Warn
                    type: string
                required:
                - mode
                type: object
              images:
                properties:
                  mirrors:
                    items:
                      properties:
                        from:
                          type: string
                        to:
                          type: string
                      required:
                      - from
                      - to
                      type: object
                    type: array
                  pullSecrets:
                    items:
                      properties:
                        name:
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  tenantset:
                    type: string
                type: object
              mesh:
                properties:
                  ingressGateway:
                    properties:
                      namespace:
                        type: string
                      podLabels:
                        additionalProperties:
                          type: string
                        type: object
                      serviceAccount:
                        type: string
                    type: object
                  knative:
                    properties:
                      activator:
                        properties:
                          namespace:
                            type: string
                          podLabels:
                            additionalProperties:
                              type: string
                            type: object
                          serviceAccount:
                            type: string
                        type: object
                      autoscaler:
                        properties:
                          namespace:
                            type: string
                          podLabels:
                            additionalProperties:
                              type: string
                            type: object
                          serviceAccount:
                            type: string
                        type: object
                      clusterDomain:
                        type: string
                      exemptNamespaces:
                        items:
                          type: string
                        type: array
                      localCalls:
                        enum:
                        - None
                        - OwnTenantBestEffort
                        - AnyTenant
                        type: string
                      localGateway:
                        properties:
                          namespace:
                            type: string
                          podLabels:
                            additionalProperties:
                              type: string
                            type: object
                          ports:
                            items:
                              format: int32
                              maximum: 65535
                              minimum: 1
                              type: integer
                            type: array
                          serviceAccount:
                            type: string
                        type: object
                      meshed:
                        type: boolean
                      namespace:
                        type: string
                      otherPorts:
                        enum:
                        - Open
                        - Closed
                        type: string
                    required:
                    - localCalls
                    type: object
                  kubeflowNamespace:
                    type: string
                  mode:
                    enum:
                    - None
                    - Sidecar
                    type: string
                  rewritesHooks:
                    type: boolean
                  trustDomain:
                    type: string
                type: object
              network:
                properties:
                  apiServer:
                    items:
                      type: string
                    type: array
                  apiServerPorts:
                    items:
                      format: int32
                      maximum: 65535
                      minimum: 1
                      type: integer
                    type: array
                  dns:
                    items:
                      type: string
                    type: array
                  istiodNamespace:
                    type: string
                  plugin:
                    enum:
                    - Cilium
                    - OVN
                    type: string
                type: object
              operators:
                items:
                  properties:
                    acceptedWarnings:
                      items:
                        type: string
                      type: array
                    clusterReads:
                      items:
                        type: string
                      type: array
                    controllerPer:
                      enum:
                      - Namespace
                      - Tenant
                      type: string
                    conversionService:
                      properties:
                        certificate:
                          type: string
                        name:
                          type: string
                        namespace:
                          type: string
                      required:
                      - certificate
                      - name
                      - namespace
                      type: object
                    customResources:
                      items:
                        type: string
                      type: array
                    drop:
                      items:
                        properties:
                          kind:
                            type: string
                          name:
                            type: string
                          optional:
                            type: boolean
                        required:
                        - kind
                        - name
                        type: object
                      type: array
                    env:
                      additionalProperties:
                        type: string
                      type: object
                    exclusive:
                      type: boolean
                    externalController:
                      properties:
                        namespace:
                          type: string
                        podLabels:
                          additionalProperties:
                            type: string
                          type: object
                        serviceAccount:
                          type: string
                      type: object
                    externalOnly:
                      type: boolean
                    fenceLabel:
                      type: string
                    install:
                      enum:
                      - Namespaced
                      - External
                      type: string
                    instanceID:
                      type: string
                    instances:
                      properties:
                        common:
                          items:
                            properties:
                              kind:
                                type: string
                              name:
                                type: string
                              optional:
                                type: boolean
                            required:
                            - kind
                            - name
                            type: object
                          type: array
                        env:
                          type: string
                        label:
                          type: string
                        lockFlag:
                          type: string
                      required:
                      - env
                      - label
                      type: object
                    keepClusterRoles:
                      items:
                        type: string
                      type: array
                    licenseAccepted:
                      type: boolean
                    name:
                      type: string
                    namePrefix:
                      type: string
                    objects:
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      type: array
                      x-kubernetes-preserve-unknown-fields: true
                    options:
                      items:
                        properties:
                          annotations:
                            additionalProperties:
                              type: string
                            type: object
                          env:
                            additionalProperties:
                              type: string
                            type: object
                          podLabels:
                            additionalProperties:
                              type: string
                            type: object
                          removeEnv:
                            items:
                              type: string
                            type: array
                          rules:
                            items:
                              properties:
                                apiGroups:
                                  items:
                                    type: string
                                  type: array
                                resources:
                                  items:
                                    type: string
                                  type: array
                                verbs:
                                  items:
                                    type: string
                                  type: array
                              required:
                              - apiGroups
                              - resources
                              - verbs
                              type: object
                            type: array
                          settings:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          when:
                            enum:
                            - OpenShift
                            - Sidecar
                            - Reloader
                            - Gateway
                            type: string
                          whenEnv:
                            type: string
                        type: object
                      type: array
                    ownsCRDs:
                      type: boolean
                    patches:
                      items:
                        properties:
                          optional:
                            type: boolean
                          patch:
                            type: string
                          target:
                            properties:
                              annotationSelector:
                                type: string
                              group:
                                type: string
                              kind:
                                type: string
                              labelSelector:
                                type: string
                              name:
                                type: string
                              namespace:
                                type: string
                              version:
                                type: string
                            type: object
                        required:
                        - patch
                        type: object
                      type: array
                    perNamespace:
                      items:
                        properties:
                          kind:
                            type: string
                          name:
                            type: string
                          optional:
                            type: boolean
                        required:
                        - kind
                        - name
                        type: object
                      type: array
                    pods:
                      items:
                        properties:
                          labelKey:
                            type: string
                          name:
                            type: string
                          outsideMesh:
                            type: boolean
                          plaintextExcept:
                            items:
                              format: int32
                              maximum: 65535
                              minimum: 1
                              type: integer
                            type: array
                          podLabels:
                            additionalProperties:
                              type: string
                            type: object
                          serves:
                            items:
                              properties:
                                knative:
                                  type: boolean
                                path:
                                  type: string
                                ports:
                                  items:
                                    format: int32
                                    maximum: 65535
                                    minimum: 1
                                    type: integer
                                  type: array
                                to:
                                  items:
                                    enum:
                                    - Activator
                                    - Autoscaler
                                    - Gateways
                                    - Kubelet
                                    - Monitoring
                                    - Operator
                                    - Peers
                                    - Shares
                                    - ManagementShares
                                    - GatewayShares
                                    type: string
                                  type: array
                              required:
                              - ports
                              - to
                              type: object
                            type: array
                        required:
                        - name
                        - podLabels
                        type: object
                      type: array
                    profile:
                      type: string
                    removeFlags:
                      items:
                        type: string
                      type: array
                    replicas:
                      format: int32
                      maximum: 100
                      minimum: 0
                      type: integer
                    resources:
                      properties:
                        limits:
                          additionalProperties:
                            anyOf:
                            - type: integer
                            - type: string
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                          type: object
                        requests:
                          additionalProperties:
                            anyOf:
                            - type: integer
                            - type: string
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                          type: object
                      type: object
                    reviewed:
                      type: boolean
                    runtimeKind:
                      properties:
                        apiVersion:
                          type: string
                        clusterKind:
                          type: string
                        kind:
                          type: string
                      required:
                      - apiVersion
                      - kind
                      type: object
                    runtimes:
                      items:
                        properties:
                          name:
                            type: string
                          spec:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        required:
                        - name
                        type: object
                      type: array
                    scheduling:
                      properties:
                        affinity:
                          properties:
                            nodeAffinity:
                              properties:
                                preferredDuringSchedulingIgnoredDuringExecution:
                                  items:
                                    properties:
                                      preference:
                                        properties:
                                          matchExpressions:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                operator:
                                                  type: string
                                                values:
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                              required:
                                              - key
                                              - operator
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          matchFields:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                operator:
                                                  type: string
                                                values:
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                              required:
                                              - key
                                              - operator
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      weight:
                                        format: int32
                                        type: integer
                                    required:
                                    - preference
                                    - weight
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                requiredDuringSchedulingIgnoredDuringExecution:
                                  properties:
                                    nodeSelectorTerms:
                                      items:
                                        properties:
                                          matchExpressions:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                operator:
                                                  type: string
                                                values:
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                              required:
                                              - key
                                              - operator
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          matchFields:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                operator:
                                                  type: string
                                                values:
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                              required:
                                              - key
                                              - operator
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  required:
                                  - nodeSelectorTerms
                                  type: object
                                  x-kubernetes-map-type: atomic
                              type: object
                            podAffinity:
                              properties:
                                preferredDuringSchedulingIgnoredDuringExecution:
                                  items:
                                    properties:
                                      podAffinityTerm:
                                        properties:
                                          labelSelector:
                                            properties:
                                              matchExpressions:
                                                items:
                                                  properties:
                                                    key:
                                                      type: string
                                                    operator:
                                                      type: string
                                                    values:
                                                      items:
                                                        type: string
                                                      type: array
                                                      x-kubernetes-list-type: atomic
                                                  required:
                                                  - key
                                                  - operator
                                                  type: object
                                                type: array
                                                x-kubernetes-list-type: atomic
                                              matchLabels:
                                                additionalProperties:
                                                  type: string
                                                type: object
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          matchLabelKeys:
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          mismatchLabelKeys:
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          namespaceSelector:
                                            properties:
                                              matchExpressions:
                                                items:
                                                  properties:
                                                    key:
                                                      type: string
                                                    operator:
                                                      type: string
                                                    values:
                                                      items:
                                                        type: string
                                                      type: array
                                                      x-kubernetes-list-type: atomic
                                                  required:
                                                  - key
                                                  - operator
                                                  type: object
                                                type: array
                                                x-kubernetes-list-type: atomic
                                              matchLabels:
                                                additionalProperties:
                                                  type: string
                                                type: object
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          namespaces:
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          topologyKey:
                                            type: string
                                        required:
                                        - topologyKey
                                        type: object
                                      weight:
                                        format: int32
                                        type: integer
                                    required:
                                    - podAffinityTerm
                                    - weight
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                requiredDuringSchedulingIgnoredDuringExecution:
                                  items:
                                    properties:
                                      labelSelector:
                                        properties:
                                          matchExpressions:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                operator:
                                                  type: string
                                                values:
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                              required:
                                              - key
                                              - operator
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          matchLabels:
                                            additionalProperties:
                                              type: string
                                            type: object
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      matchLabelKeys:
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      mismatchLabelKeys:
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      namespaceSelector:
                                        properties:
                                          matchExpressions:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                operator:
                                                  type: string
                                                values:
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                              required:
                                              - key
                                              - operator
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          matchLabels:
                                            additionalProperties:
                                              type: string
                                            type: object
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      namespaces:
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      topologyKey:
                                        type: string
                                    required:
                                    - topologyKey
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                              type: object
                            podAntiAffinity:
                              properties:
                                preferredDuringSchedulingIgnoredDuringExecution:
                                  items:
                                    properties:
                                      podAffinityTerm:
                                        properties:
                                          labelSelector:
                                            properties:
                                              matchExpressions:
                                                items:
                                                  properties:
                                                    key:
                                                      type: string
                                                    operator:
                                                      type: string
                                                    values:
                                                      items:
                                                        type: string
                                                      type: array
                                                      x-kubernetes-list-type: atomic
                                                  required:
                                                  - key
                                                  - operator
                                                  type: object
                                                type: array
                                                x-kubernetes-list-type: atomic
                                              matchLabels:
                                                additionalProperties:
                                                  type: string
                                                type: object
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          matchLabelKeys:
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          mismatchLabelKeys:
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          namespaceSelector:
                                            properties:
                                              matchExpressions:
                                                items:
                                                  properties:
                                                    key:
                                                      type: string
                                                    operator:
                                                      type: string
                                                    values:
                                                      items:
                                                        type: string
                                                      type: array
                                                      x-kubernetes-list-type: atomic
                                                  required:
                                                  - key
                                                  - operator
                                                  type: object
                                                type: array
                                                x-kubernetes-list-type: atomic
                                              matchLabels:
                                                additionalProperties:
                                                  type: string
                                                type: object
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          namespaces:
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          topologyKey:
                                            type: string
                                        required:
                                        - topologyKey
                                        type: object
                                      weight:
                                        format: int32
                                        type: integer
                                    required:
                                    - podAffinityTerm
                                    - weight
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                requiredDuringSchedulingIgnoredDuringExecution:
                                  items:
                                    properties:
                                      labelSelector:
                                        properties:
                                          matchExpressions:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                operator:
                                                  type: string
                                                values:
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                              required:
                                              - key
                                              - operator
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          matchLabels:
                                            additionalProperties:
                                              type: string
                                            type: object
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      matchLabelKeys:
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      mismatchLabelKeys:
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      namespaceSelector:
                                        properties:
                                          matchExpressions:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                operator:
                                                  type: string
                                                values:
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                              required:
                                              - key
                                              - operator
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          matchLabels:
                                            additionalProperties:
                                              type: string
                                            type: object
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      namespaces:
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      topologyKey:
                                        type: string
                                    required:
                                    - topologyKey
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                              type: object
                          type: object
                        nodeSelector:
                          additionalProperties:
                            type: string
                          type: object
                        priorityClassName:
                          type: string
                        tolerations:
                          items:
                            properties:
                              effect:
                                type: string
                              key:
                                type: string
                              operator:
                                type: string
                              tolerationSeconds:
                                format: int64
                                type: integer
                              value:
                                type: string
                            type: object
                          type: array
                      type: object
                    setEnv:
                      items:
                        properties:
                          container:
                            type: string
                          name:
                            type: string
                          optional:
                            type: boolean
                          value:
                            type: string
                          workload:
                            type: string
                        required:
                        - name
                        type: object
                      type: array
                    setFlags:
                      items:
                        properties:
                          container:
                            type: string
                          name:
                            type: string
                          optional:
                            type: boolean
                          value:
                            type: string
                          workload:
                            type: string
                        required:
                        - name
                        type: object
                      type: array
                    settings:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    settingsIn:
                      properties:
                        configMap:
                          type: string
                        file:
                          type: string
                        pullSecrets:
                          type: string
                      required:
                      - configMap
                      type: object
                    source:
                      type: string
                    usesEtcd:
                      type: boolean
                    version:
                      type: string
                    watch:
                      properties:
                        booleanFlag:
                          type: string
                        configMap:
                          properties:
                            files:
                              items:
                                type: string
                              type: array
                            name:
                              type: string
                            setting:
                              type: string
                            unquoted:
                              items:
                                type: string
                              type: array
                          required:
                          - name
                          - setting
                          type: object
                        container:
                          type: string
                        env:
                          type: string
                        flag:
                          type: string
                        list:
                          type: boolean
                        workloads:
                          items:
                            type: string
                          type: array
                      type: object
                    webhookCertificate:
                      properties:
                        secretName:
                          type: string
                      required:
                      - secretName
                      type: object
                    writesRoutes:
                      type: boolean
                  required:
                  - name
                  type: object
                type: array
              platform:
                enum:
                - Kubernetes
                - OpenShift
                type: string
              renamedFrom:
                type: string
              rollouts:
                items:
                  properties:
                    clusters:
                      items:
                        type: string
                      type: array
                    from:
                      type: string
                    percent:
                      format: int32
                      maximum: 100
                      minimum: 0
                      type: integer
                    selector:
                      properties:
                        matchExpressions:
                          items:
                            properties:
                              key:
                                type: string
                              operator:
                                type: string
                              values:
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            type: string
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                    to:
                      type: string
                  required:
                  - from
                  - to
                  type: object
                type: array
              tenants:
                items:
                  properties:
                    admins:
                      items:
                        properties:
                          kind:
                            enum:
                            - User
                            - Group
                            - ServiceAccount
                            type: string
                          name:
                            type: string
                          namespace:
                            type: string
                        required:
                        - kind
                        - name
                        type: object
                      type: array
                    allow:
                      properties:
                        capabilities:
                          items:
                            enum:
                            - IPC_LOCK
                            - NET_RAW
                            - SYS_RAWIO
                            type: string
                          type: array
                        hosts:
                          items:
                            type: string
                          type: array
                        priorityClasses:
                          items:
                            type: string
                          type: array
                        registries:
                          items:
                            type: string
                          type: array
                        serviceTypes:
                          items:
                            enum:
                            - ClusterIP
                            - NodePort
                            - LoadBalancer
                            - ExternalName
                            type: string
                          type: array
                        storageClasses:
                          items:
                            type: string
                          type: array
                      type: object
                    apps:
                      items:
                        properties:
                          name:
                            type: string
                          namespace:
                            type: string
                          path:
                            type: string
                          repoURL:
                            type: string
                          revision:
                            type: string
                          secretRef:
                            properties:
                              name:
                                type: string
                            required:
                            - name
                            type: object
                        required:
                        - name
                        - repoURL
                        type: object
                      type: array
                    class:
                      type: string
                    clusterObjects:
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      type: array
                      x-kubernetes-preserve-unknown-fields: true
                    clusters:
                      x-kubernetes-preserve-unknown-fields: true
                    delegate:
                      items:
                        enum:
                        - admins
                        - viewers
                        - operators
                        - quota
                        - patches
                        - namespaceLabels
                        - namespaceAnnotations
                        - shares
                        - monitoring
                        - modelStores
                        - objects
                        type: string
                      type: array
                    egress:
                      properties:
                        default:
                          enum:
                          - Allow
                          - Deny
                          type: string
                        to:
                          items:
                            properties:
                              cidr:
                                type: string
                              hosts:
                                items:
                                  type: string
                                type: array
                              internet:
                                type: boolean
                              namespace:
                                type: string
                              podLabels:
                                additionalProperties:
                                  type: string
                                type: object
                              ports:
                                items:
                                  format: int32
                                  maximum: 65535
                                  minimum: 1
                                  type: integer
                                type: array
                              tenant:
                                type: string
                            type: object
                          type: array
                      type: object
                    etcd:
                      properties:
                        adopt:
                          type: boolean
                        cluster:
                          type: string
                        movedFrom:
                          properties:
                            cluster:
                              type: string
                            prefix:
                              type: string
                          type: object
                        prefix:
                          type: string
                        rotation:
                          format: int32
                          maximum: 99999
                          minimum: 0
                          type: integer
                        user:
                          type: string
                      type: object
                    fenceLabelSet:
                      type: boolean
                    file:
                      type: string
                    gpus:
                      items:
                        properties:
                          guaranteed:
                            anyOf:
                            - type: integer
                            - type: string
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                          max:
                            anyOf:
                            - type: integer
                            - type: string
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                          pool:
                            type: string
                        required:
                        - pool
                        type: object
                      type: array
                    isolation:
                      enum:
                      - Enforced
                      - Open
                      type: string
                    labels:
                      additionalProperties:
                        type: string
                      type: object
                    modelStores:
                      items:
                        properties:
                          name:
                            type: string
                          podLabels:
                            additionalProperties:
                              type: string
                            type: object
                          ports:
                            items:
                              format: int32
                              maximum: 65535
                              minimum: 1
                              type: integer
                            type: array
                        required:
                        - name
                        - podLabels
                        - ports
                        type: object
                      type: array
                    monitoring:
                      items:
                        properties:
                          namespace:
                            type: string
                          podLabels:
                            additionalProperties:
                              type: string
                            type: object
                          serviceAccount:
                            type: string
                        type: object
                      type: array
                    name:
                      type: string
                    namespaceAnnotations:
                      additionalProperties:
                        type: string
                      type: object
                    namespaceLabels:
                      additionalProperties:
                        type: string
                      type: object
                    namespaceOwner:
                      enum:
                      - TenantSet
                      - External
                      - Kubeflow
                      type: string
                    namespaces:
                      items:
                        properties:
                          allow:
                            properties:
                              capabilities:
                                items:
                                  enum:
                                  - IPC_LOCK
                                  - NET_RAW
                                  - SYS_RAWIO
                                  type: string
                                type: array
                              hosts:
                                items:
                                  type: string
                                type: array
                              priorityClasses:
                                items:
                                  type: string
                                type: array
                              registries:
                                items:
                                  type: string
                                type: array
                              serviceTypes:
                                items:
                                  enum:
                                  - ClusterIP
                                  - NodePort
                                  - LoadBalancer
                                  - ExternalName
                                  type: string
                                type: array
                              storageClasses:
                                items:
                                  type: string
                                type: array
                            type: object
                          egress:
                            properties:
                              default:
                                enum:
                                - Allow
                                - Deny
                                type: string
                              to:
                                items:
                                  properties:
                                    cidr:
                                      type: string
                                    hosts:
                                      items:
                                        type: string
                                      type: array
                                    internet:
                                      type: boolean
                                    namespace:
                                      type: string
                                    podLabels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                    ports:
                                      items:
                                        format: int32
                                        maximum: 65535
                                        minimum: 1
                                        type: integer
                                      type: array
                                    tenant:
                                      type: string
                                  type: object
                                type: array
                            type: object
                          etcd:
                            properties:
                              adopt:
                                type: boolean
                              cluster:
                                type: string
                              movedFrom:
                                properties:
                                  cluster:
                                    type: string
                                  prefix:
                                    type: string
                                type: object
                              prefix:
                                type: string
                              rotation:
                                format: int32
                                maximum: 99999
                                minimum: 0
                                type: integer
                              user:
                                type: string
                            type: object
                          fenceLabelSet:
                            type: boolean
                          modelStores:
                            items:
                              properties:
                                name:
                                  type: string
                                podLabels:
                                  additionalProperties:
                                    type: string
                                  type: object
                                ports:
                                  items:
                                    format: int32
                                    maximum: 65535
                                    minimum: 1
                                    type: integer
                                  type: array
                              required:
                              - name
                              - podLabels
                              - ports
                              type: object
                            type: array
                          monitoring:
                            items:
                              properties:
                                namespace:
                                  type: string
                                podLabels:
                                  additionalProperties:
                                    type: string
                                  type: object
                                serviceAccount:
                                  type: string
                              type: object
                            type: array
                          movingFrom:
                            type: string
                          name:
                            type: string
                          namespaceAnnotations:
                            additionalProperties:
                              type: string
                            type: object
                          namespaceLabels:
                            additionalProperties:
                              type: string
                            type: object
                          namespaceOwner:
                            enum:
                            - TenantSet
                            - External
                            - Kubeflow
                            type: string
                          objects:
                            items:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                            x-kubernetes-preserve-unknown-fields: true
                          operators:
                            items:
                              properties:
                                controllerPer:
                                  enum:
                                  - Namespace
                                  - Tenant
                                  type: string
                                env:
                                  additionalProperties:
                                    type: string
                                  type: object
                                name:
                                  type: string
                                patches:
                                  items:
                                    properties:
                                      optional:
                                        type: boolean
                                      patch:
                                        type: string
                                      target:
                                        properties:
                                          annotationSelector:
                                            type: string
                                          group:
                                            type: string
                                          kind:
                                            type: string
                                          labelSelector:
                                            type: string
                                          name:
                                            type: string
                                          namespace:
                                            type: string
                                          version:
                                            type: string
                                        type: object
                                    required:
                                    - patch
                                    type: object
                                  type: array
                                replicas:
                                  format: int32
                                  maximum: 100
                                  minimum: 0
                                  type: integer
                                resources:
                                  properties:
                                    limits:
                                      additionalProperties:
                                        anyOf:
                                        - type: integer
                                        - type: string
                                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                        x-kubernetes-int-or-string: true
                                      type: object
                                    requests:
                                      additionalProperties:
                                        anyOf:
                                        - type: integer
                                        - type: string
                                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                        x-kubernetes-int-or-string: true
                                      type: object
                                  type: object
                                runtimes:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                      spec:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                    required:
                                    - name
                                    type: object
                                  type: array
                                scheduling:
                                  properties:
                                    affinity:
                                      properties:
                                        nodeAffinity:
                                          properties:
                                            preferredDuringSchedulingIgnoredDuringExecution:
                                              items:
                                                properties:
                                                  preference:
                                                    properties:
                                                      matchExpressions:
                                                        items:
                                                          properties:
                                                            key:
                                                              type: string
                                                            operator:
                                                              type: string
                                                            values:
                                                              items:
                                                                type: string
                                                              type: array
                                                              x-kubernetes-list-type: atomic
                                                          required:
                                                          - key
                                                          - operator
                                                          type: object
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                      matchFields:
                                                        items:
                                                          properties:
                                                            key:
                                                              type: string
                                                            operator:
                                                              type: string
                                                            values:
                                                              items:
                                                                type: string
                                                              type: array
                                                              x-kubernetes-list-type: atomic
                                                          required:
                                                          - key
                                                          - operator
                                                          type: object
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    type: object
                                                    x-kubernetes-map-type: atomic
                                                  weight:
                                                    format: int32
                                                    type: integer
                                                required:
                                                - preference
                                                - weight
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            requiredDuringSchedulingIgnoredDuringExecution:
                                              properties:
                                                nodeSelectorTerms:
                                                  items:
                                                    properties:
                                                      matchExpressions:
                                                        items:
                                                          properties:
                                                            key:
                                                              type: string
                                                            operator:
                                                              type: string
                                                            values:
                                                              items:
                                                                type: string
                                                              type: array
                                                              x-kubernetes-list-type: atomic
                                                          required:
                                                          - key
                                                          - operator
                                                          type: object
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                      matchFields:
                                                        items:
                                                          properties:
                                                            key:
                                                              type: string
                                                            operator:
                                                              type: string
                                                            values:
                                                              items:
                                                                type: string
                                                              type: array
                                                              x-kubernetes-list-type: atomic
                                                          required:
                                                          - key
                                                          - operator
                                                          type: object
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    type: object
                                                    x-kubernetes-map-type: atomic
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                              required:
                                              - nodeSelectorTerms
                                              type: object
                                              x-kubernetes-map-type: atomic
                                          type: object
                                        podAffinity:
                                          properties:
                                            preferredDuringSchedulingIgnoredDuringExecution:
                                              items:
                                                properties:
                                                  podAffinityTerm:
                                                    properties:
                                                      labelSelector:
                                                        properties:
                                                          matchExpressions:
                                                            items:
                                                              properties:
                                                                key:
                                                                  type: string
                                                                operator:
                                                                  type: string
                                                                values:
                                                                  items:
                                                                    type: string
                                                                  type: array
                                                                  x-kubernetes-list-type: atomic
                                                              required:
                                                              - key
                                                              - operator
                                                              type: object
                                                            type: array
                                                            x-kubernetes-list-type: atomic
                                                          matchLabels:
                                                            additionalProperties:
                                                              type: string
                                                            type: object
                                                        type: object
                                                        x-kubernetes-map-type: atomic
                                                      matchLabelKeys:
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                      mismatchLabelKeys:
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                      namespaceSelector:
                                                        properties:
                                                          matchExpressions:
                                                            items:
                                                              properties:
                                                                key:
                                                                  type: string
                                                                operator:
                                                                  type: string
                                                                values:
                                                                  items:
                                                                    type: string
                                                                  type: array
                                                                  x-kubernetes-list-type: atomic
                                                              required:
                                                              - key
                                                              - operator
                                                              type: object
                                                            type: array
                                                            x-kubernetes-list-type: atomic
                                                          matchLabels:
                                                            additionalProperties:
                                                              type: string
                                                            type: object
                                                        type: object
                                                        x-kubernetes-map-type: atomic
                                                      namespaces:
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                      topologyKey:
                                                        type: string
                                                    required:
                                                    - topologyKey
                                                    type: object
                                                  weight:
                                                    format: int32
                                                    type: integer
                                                required:
                                                - podAffinityTerm
                                                - weight
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            requiredDuringSchedulingIgnoredDuringExecution:
                                              items:
                                                properties:
                                                  labelSelector:
                                                    properties:
                                                      matchExpressions:
                                                        items:
                                                          properties:
                                                            key:
                                                              type: string
                                                            operator:
                                                              type: string
                                                            values:
                                                              items:
                                                                type: string
                                                              type: array
                                                              x-kubernetes-list-type: atomic
                                                          required:
                                                          - key
                                                          - operator
                                                          type: object
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                      matchLabels:
                                                        additionalProperties:
                                                          type: string
                                                        type: object
                                                    type: object
                                                    x-kubernetes-map-type: atomic
                                                  matchLabelKeys:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                  mismatchLabelKeys:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                  namespaceSelector:
                                                    properties:
                                                      matchExpressions:
                                                        items:
                                                          properties:
                                                            key:
                                                              type: string
                                                            operator:
                                                              type: string
                                                            values:
                                                              items:
                                                                type: string
                                                              type: array
                                                              x-kubernetes-list-type: atomic
                                                          required:
                                                          - key
                                                          - operator
                                                          type: object
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                      matchLabels:
                                                        additionalProperties:
                                                          type: string
                                                        type: object
                                                    type: object
                                                    x-kubernetes-map-type: atomic
                                                  namespaces:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                  topologyKey:
                                                    type: string
                                                required:
                                                - topologyKey
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                          type: object
                                        podAntiAffinity:
                                          properties:
                                            preferredDuringSchedulingIgnoredDuringExecution:
                                              items:
                                                properties:
                                                  podAffinityTerm:
                                                    properties:
                                                      labelSelector:
                                                        properties:
                                                          matchExpressions:
                                                            items:
                                                              properties:
                                                                key:
                                                                  type: string
                                                                operator:
                                                                  type: string
                                                                values:
                                                                  items:
                                                                    type: string
                                                                  type: array
                                                                  x-kubernetes-list-type: atomic
                                                              required:
                                                              - key
                                                              - operator
                                                              type: object
                                                            type: array
                                                            x-kubernetes-list-type: atomic
                                                          matchLabels:
                                                            additionalProperties:
                                                              type: string
                                                            type: object
                                                        type: object
                                                        x-kubernetes-map-type: atomic
                                                      matchLabelKeys:
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                      mismatchLabelKeys:
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                      namespaceSelector:
                                                        properties:
                                                          matchExpressions:
                                                            items:
                                                              properties:
                                                                key:
                                                                  type: string
                                                                operator:
                                                                  type: string
                                                                values:
                                                                  items:
                                                                    type: string
                                                                  type: array
                                                                  x-kubernetes-list-type: atomic
                                                              required:
                                                              - key
                                                              - operator
                                                              type: object
                                                            type: array
                                                            x-kubernetes-list-type: atomic
                                                          matchLabels:
                                                            additionalProperties:
                                                              type: string
                                                            type: object
                                                        type: object
                                                        x-kubernetes-map-type: atomic
                                                      namespaces:
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                      topologyKey:
                                                        type: string
                                                    required:
                                                    - topologyKey
                                                    type: object
                                                  weight:
                                                    format: int32
                                                    type: integer
                                                required:
                                                - podAffinityTerm
                                                - weight
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            requiredDuringSchedulingIgnoredDuringExecution:
                                              items:
                                                properties:
                                                  labelSelector:
                                                    properties:
                                                      matchExpressions:
                                                        items:
                                                          properties:
                                                            key:
                                                              type: string
                                                            operator:
                                                              type: string
                                                            values:
                                                              items:
                                                                type: string
                                                              type: array
                                                              x-kubernetes-list-type: atomic
                                                          required:
                                                          - key
                                                          - operator
                                                          type: object
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                      matchLabels:
                                                        additionalProperties:
                                                          type: string
                                                        type: object
                                                    type: object
                                                    x-kubernetes-map-type: atomic
                                                  matchLabelKeys:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                  mismatchLabelKeys:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                  namespaceSelector:
                                                    properties:
                                                      matchExpressions:
                                                        items:
                                                          properties:
                                                            key:
                                                              type: string
                                                            operator:
                                                              type: string
                                                            values:
                                                              items:
                                                                type: string
                                                              type: array
                                                              x-kubernetes-list-type: atomic
                                                          required:
                                                          - key
                                                          - operator
                                                          type: object
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                      matchLabels:
                                                        additionalProperties:
                                                          type: string
                                                        type: object
                                                    type: object
                                                    x-kubernetes-map-type: atomic
                                                  namespaces:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                  topologyKey:
                                                    type: string
                                                required:
                                                - topologyKey
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                          type: object
                                      type: object
                                    nodeSelector:
                                      additionalProperties:
                                        type: string
                                      type: object
                                    priorityClassName:
                                      type: string
                                    tolerations:
                                      items:
                                        properties:
                                          effect:
                                            type: string
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          tolerationSeconds:
                                            format: int64
                                            type: integer
                                          value:
                                            type: string
                                        type: object
                                      type: array
                                  type: object
                                settings:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                version:
                                  type: string
                              required:
                              - name
                              type: object
                            type: array
                          quota:
                            additionalProperties:
                              anyOf:
                              - type: integer
                              - type: string
                              pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                              x-kubernetes-int-or-string: true
                            type: object
                          shares:
                            items:
                              properties:
                                management:
                                  type: boolean
                                name:
                                  type: string
                                operator:
                                  type: string
                                podLabels:
                                  additionalProperties:
                                    type: string
                                  type: object
                                ports:
                                  items:
                                    format: int32
                                    maximum: 65535
                                    minimum: 1
                                    type: integer
                                  type: array
                                with:
                                  items:
                                    properties:
                                      gateway:
                                        type: boolean
                                      meshed:
                                        type: boolean
                                      namespace:
                                        type: string
                                      namespaces:
                                        items:
                                          type: string
                                        type: array
                                      serviceAccount:
                                        type: string
                                      tenant:
                                        type: string
                                    type: object
                                  type: array
                              required:
                              - name
                              - with
                              type: object
                            type: array
                          state:
                            enum:
                            - Active
                            - Staged
                            - Retired
                            type: string
                        required:
                        - name
                        type: object
                      type: array
                    objects:
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      type: array
                      x-kubernetes-preserve-unknown-fields: true
                    operators:
                      items:
                        properties:
                          controllerPer:
                            enum:
                            - Namespace
                            - Tenant
                            type: string
                          env:
                            additionalProperties:
                              type: string
                            type: object
                          name:
                            type: string
                          patches:
                            items:
                              properties:
                                optional:
                                  type: boolean
                                patch:
                                  type: string
                                target:
                                  properties:
                                    annotationSelector:
                                      type: string
                                    group:
                                      type: string
                                    kind:
                                      type: string
                                    labelSelector:
                                      type: string
                                    name:
                                      type: string
                                    namespace:
                                      type: string
                                    version:
                                      type: string
                                  type: object
                              required:
                              - patch
                              type: object
                            type: array
                          replicas:
                            format: int32
                            maximum: 100
                            minimum: 0
                            type: integer
                          resources:
                            properties:
                              limits:
                                additionalProperties:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                  x-kubernetes-int-or-string: true
                                type: object
                              requests:
                                additionalProperties:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                  x-kubernetes-int-or-string: true
                                type: object
                            type: object
                          runtimes:
                            items:
                              properties:
                                name:
                                  type: string
                                spec:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                              required:
                              - name
                              type: object
                            type: array
                          scheduling:
                            properties:
                              affinity:
                                properties:
                                  nodeAffinity:
                                    properties:
                                      preferredDuringSchedulingIgnoredDuringExecution:
                                        items:
                                          properties:
                                            preference:
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    required:
                                                    - key
                                                    - operator
                                                    type: object
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                matchFields:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    required:
                                                    - key
                                                    - operator
                                                    type: object
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                              type: object
                                              x-kubernetes-map-type: atomic
                                            weight:
                                              format: int32
                                              type: integer
                                          required:
                                          - preference
                                          - weight
                                          type: object
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      requiredDuringSchedulingIgnoredDuringExecution:
                                        properties:
                                          nodeSelectorTerms:
                                            items:
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    required:
                                                    - key
                                                    - operator
                                                    type: object
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                matchFields:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    required:
                                                    - key
                                                    - operator
                                                    type: object
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                              type: object
                                              x-kubernetes-map-type: atomic
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        required:
                                        - nodeSelectorTerms
                                        type: object
                                        x-kubernetes-map-type: atomic
                                    type: object
                                  podAffinity:
                                    properties:
                                      preferredDuringSchedulingIgnoredDuringExecution:
                                        items:
                                          properties:
                                            podAffinityTerm:
                                              properties:
                                                labelSelector:
                                                  properties:
                                                    matchExpressions:
                                                      items:
                                                        properties:
                                                          key:
                                                            type: string
                                                          operator:
                                                            type: string
                                                          values:
                                                            items:
                                                              type: string
                                                            type: array
                                                            x-kubernetes-list-type: atomic
                                                        required:
                                                        - key
                                                        - operator
                                                        type: object
                                                      type: array
                                                      x-kubernetes-list-type: atomic
                                                    matchLabels:
                                                      additionalProperties:
                                                        type: string
                                                      type: object
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                                matchLabelKeys:
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                mismatchLabelKeys:
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                namespaceSelector:
                                                  properties:
                                                    matchExpressions:
                                                      items:
                                                        properties:
                                                          key:
                                                            type: string
                                                          operator:
                                                            type: string
                                                          values:
                                                            items:
                                                              type: string
                                                            type: array
                                                            x-kubernetes-list-type: atomic
                                                        required:
                                                        - key
                                                        - operator
                                                        type: object
                                                      type: array
                                                      x-kubernetes-list-type: atomic
                                                    matchLabels:
                                                      additionalProperties:
                                                        type: string
                                                      type: object
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                                namespaces:
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                topologyKey:
                                                  type: string
                                              required:
                                              - topologyKey
                                              type: object
                                            weight:
                                              format: int32
                                              type: integer
                                          required:
                                          - podAffinityTerm
                                          - weight
                                          type: object
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      requiredDuringSchedulingIgnoredDuringExecution:
                                        items:
                                          properties:
                                            labelSelector:
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    required:
                                                    - key
                                                    - operator
                                                    type: object
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                matchLabels:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                              type: object
                                              x-kubernetes-map-type: atomic
                                            matchLabelKeys:
                                              items:
                                                type: string
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            mismatchLabelKeys:
                                              items:
                                                type: string
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            namespaceSelector:
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    required:
                                                    - key
                                                    - operator
                                                    type: object
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                matchLabels:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                              type: object
                                              x-kubernetes-map-type: atomic
                                            namespaces:
                                              items:
                                                type: string
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            topologyKey:
                                              type: string
                                          required:
                                          - topologyKey
                                          type: object
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    type: object
                                  podAntiAffinity:
                                    properties:
                                      preferredDuringSchedulingIgnoredDuringExecution:
                                        items:
                                          properties:
                                            podAffinityTerm:
                                              properties:
                                                labelSelector:
                                                  properties:
                                                    matchExpressions:
                                                      items:
                                                        properties:
                                                          key:
                                                            type: string
                                                          operator:
                                                            type: string
                                                          values:
                                                            items:
                                                              type: string
                                                            type: array
                                                            x-kubernetes-list-type: atomic
                                                        required:
                                                        - key
                                                        - operator
                                                        type: object
                                                      type: array
                                                      x-kubernetes-list-type: atomic
                                                    matchLabels:
                                                      additionalProperties:
                                                        type: string
                                                      type: object
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                                matchLabelKeys:
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                mismatchLabelKeys:
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                namespaceSelector:
                                                  properties:
                                                    matchExpressions:
                                                      items:
                                                        properties:
                                                          key:
                                                            type: string
                                                          operator:
                                                            type: string
                                                          values:
                                                            items:
                                                              type: string
                                                            type: array
                                                            x-kubernetes-list-type: atomic
                                                        required:
                                                        - key
                                                        - operator
                                                        type: object
                                                      type: array
                                                      x-kubernetes-list-type: atomic
                                                    matchLabels:
                                                      additionalProperties:
                                                        type: string
                                                      type: object
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                                namespaces:
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                topologyKey:
                                                  type: string
                                              required:
                                              - topologyKey
                                              type: object
                                            weight:
                                              format: int32
                                              type: integer
                                          required:
                                          - podAffinityTerm
                                          - weight
                                          type: object
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      requiredDuringSchedulingIgnoredDuringExecution:
                                        items:
                                          properties:
                                            labelSelector:
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    required:
                                                    - key
                                                    - operator
                                                    type: object
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                matchLabels:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                              type: object
                                              x-kubernetes-map-type: atomic
                                            matchLabelKeys:
                                              items:
                                                type: string
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            mismatchLabelKeys:
                                              items:
                                                type: string
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            namespaceSelector:
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    required:
                                                    - key
                                                    - operator
                                                    type: object
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                matchLabels:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                              type: object
                                              x-kubernetes-map-type: atomic
                                            namespaces:
                                              items:
                                                type: string
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            topologyKey:
                                              type: string
                                          required:
                                          - topologyKey
                                          type: object
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    type: object
                                type: object
                              nodeSelector:
                                additionalProperties:
                                  type: string
                                type: object
                              priorityClassName:
                                type: string
                              tolerations:
                                items:
                                  properties:
                                    effect:
                                      type: string
                                    key:
                                      type: string
                                    operator:
                                      type: string
                                    tolerationSeconds:
                                      format: int64
                                      type: integer
                                    value:
                                      type: string
                                  type: object
                                type: array
                            type: object
                          settings:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          version:
                            type: string
                        required:
                        - name
                        type: object
                      type: array
                    patches:
                      items:
                        properties:
                          optional:
                            type: boolean
                          patch:
                            type: string
                          target:
                            properties:
                              annotationSelector:
                                type: string
                              group:
                                type: string
                              kind:
                                type: string
                              labelSelector:
                                type: string
                              name:
                                type: string
                              namespace:
                                type: string
                              version:
                                type: string
                            type: object
                        required:
                        - patch
                        type: object
                      type: array
                    quota:
                      additionalProperties:
                        anyOf:
                        - type: integer
                        - type: string
                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                      type: object
                    renamedFrom:
                      type: string
                    shares:
                      items:
                        properties:
                          management:
                            type: boolean
                          name:
                            type: string
                          operator:
                            type: string
                          podLabels:
                            additionalProperties:
                              type: string
                            type: object
                          ports:
                            items:
                              format: int32
                              maximum: 65535
                              minimum: 1
                              type: integer
                            type: array
                          with:
                            items:
                              properties:
                                gateway:
                                  type: boolean
                                meshed:
                                  type: boolean
                                namespace:
                                  type: string
                                namespaces:
                                  items:
                                    type: string
                                  type: array
                                serviceAccount:
                                  type: string
                                tenant:
                                  type: string
                              type: object
                            type: array
                        required:
                        - name
                        - with
                        type: object
                      type: array
                    state:
                      enum:
                      - Active
                      - Staged
                      - Retired
                      type: string
                    viewers:
                      items:
                        properties:
                          kind:
                            enum:
                            - User
                            - Group
                            - ServiceAccount
                            type: string
                          name:
                            type: string
                          namespace:
                            type: string
                        required:
                        - kind
                        - name
                        type: object
                      type: array
                  required:
                  - name
                  type: object
                type: array
            required:
            - tenants
            type: object
        required:
        - metadata
        - spec
        type: object
    served: true
    storage: true
