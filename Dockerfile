# One image is the KRM function, the Argo CD sidecar and the etcd Job.
ARG GO_IMAGE=docker.io/library/golang:1.26.8

# Go cross-compiles, so no build needs an emulator.
FROM --platform=$BUILDPLATFORM ${GO_IMAGE} AS build
ARG TARGETARCH
ENV CGO_ENABLED=0 GOOS=linux GOARCH=$TARGETARCH GOTOOLCHAIN=local
WORKDIR /src
COPY . .
# The exec form works in a Go image that has no shell.
RUN ["go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", "/out/tenantset", "./cmd/tenantset"]

FROM scratch
LABEL org.opencontainers.image.title=tenantset \
      org.opencontainers.image.description="Expands a TenantSet into isolated ML-serving tenants" \
      org.opencontainers.image.licenses=Apache-2.0
# kustomize and kpt run a function with --user nobody, a name that must resolve.
COPY --chmod=0644 image/passwd /etc/passwd
COPY --chmod=0644 LICENSE /LICENSE
COPY --from=build /out/tenantset /usr/local/bin/tenantset
ENV PATH=/usr/local/bin
# A number, so that the kubelet can verify runAsNonRoot.
USER 65534:65534
ENTRYPOINT ["/usr/local/bin/tenantset"]
