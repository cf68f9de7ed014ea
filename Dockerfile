# One image is the KRM function, the Argo CD sidecar and the etcd Job.
# `make dist` packs the same image without an engine, so change tools/image together with this file.
ARG GO_IMAGE=docker.io/library/golang:1.26.8

# Go cross-compiles, so no build needs an emulator.
FROM --platform=$BUILDPLATFORM ${GO_IMAGE} AS build
ARG TARGETARCH
ARG VERSION
ARG COMMIT
ARG CLI=tenantset.dev/tenantset/internal/cli
ENV CGO_ENABLED=0 GOOS=linux GOARCH=$TARGETARCH GOTOOLCHAIN=local
ENV GOFLAGS="'-ldflags=-s -w -X ${CLI}.stampedVersion=${VERSION} -X ${CLI}.stampedCommit=${COMMIT}'"
WORKDIR /src
COPY . .
# The exec form works in a Go image that has no shell. It expands no variable, so those are in GOFLAGS.
RUN ["go", "build", "-trimpath", "-buildvcs=false", "-o", "/out/tenantset", "./cmd/tenantset"]

FROM scratch
ARG VERSION
ARG COMMIT
LABEL org.opencontainers.image.title=tenantset \
      org.opencontainers.image.description="Expands a TenantSet into isolated ML-serving tenants" \
      org.opencontainers.image.licenses=Apache-2.0 \
      org.opencontainers.image.version=${VERSION} \
      org.opencontainers.image.revision=${COMMIT}
# kustomize and kpt run a function with --user nobody, a name that must resolve.
COPY --chmod=0644 image/passwd /etc/passwd
COPY --chmod=0644 LICENSE /LICENSE
COPY --from=build /out/tenantset /usr/local/bin/tenantset
ENV PATH=/usr/local/bin
# A number, so that the kubelet can verify runAsNonRoot.
USER 65534:65534
ENTRYPOINT ["/usr/local/bin/tenantset"]
