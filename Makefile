.DEFAULT_GOAL := help

# Only dist, e2e and lint need more than Go. scripts/install-programs.sh puts that here.
export TENANTSET_PROGRAMS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/tenantset/programs
export CGO_ENABLED ?= 0

MODULES := $(dir $(wildcard go.mod */go.mod e2e/*/go.mod))
GOLANGCI_LINT := $(TENANTSET_PROGRAMS)/bin/golangci-lint
# golangci-lint finds cached results by a file's content, but they hold its absolute path. With results from another
# checkout it ignores //nolint, so the cache belongs to this checkout at this path.
export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/lint-cache$(CURDIR)
ENGINE ?= docker
IMAGE ?= tenantset:dev
# What dist builds, as in: make dist TARGETS=linux_amd64
TARGETS ?= linux_amd64 linux_arm64 darwin_amd64 darwin_arm64 windows_amd64 windows_arm64
# More flags for go test, as in: make e2e TESTFLAGS='-v -run Webhook'
TESTFLAGS ?=
# Flags for tools/bench, as in: make bench BENCHFLAGS='-rows patch'
BENCHFLAGS ?=

STAMP = $(shell scripts/version.sh)
VERSION = $(word 1,$(STAMP))
COMMIT = $(word 2,$(STAMP))
CLI := tenantset.dev/tenantset/internal/cli

# $(call each,COMMAND) runs a command in every Go module.
each = set -e; for module in $(MODULES); do (cd $$module && $(1)); done

.PHONY: help build image dist test e2e bench lint vet format generate check-generated check-api

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/tenantset
	go build -ldflags='-X $(CLI).stampedVersion=$(VERSION) -X $(CLI).stampedCommit=$(COMMIT)' \
		-o bin/tenantset ./cmd/tenantset

image: ## Build the container image IMAGE with ENGINE, docker or podman
	$(ENGINE) build --build-arg VERSION=$(VERSION) --build-arg COMMIT=$(COMMIT) --tag $(IMAGE) .

dist: ## Build a release for TARGETS into dist/: archives, Debian packages, SBOMs, the image and checksums
	scripts/install-programs.sh dist
	PATH='$(TENANTSET_PROGRAMS)/bin':"$$PATH" scripts/dist.sh $(TARGETS)

test: ## Run the tests that need only Go
	go test $(TESTFLAGS) ./...

e2e: ## Install real servers and hosts, and test against them
	scripts/install-programs.sh e2e
	cd e2e/istio && go test -count=1 $(TESTFLAGS) ./...
	cd e2e && go test -count=1 -timeout=60m $(TESTFLAGS) ./...

bench: build ## Measure speed and memory beside helm and kustomize, then run the Go benchmarks
	scripts/install-programs.sh e2e
	cd tools && PATH='$(TENANTSET_PROGRAMS)/bin':"$$PATH" go run ./bench $(BENCHFLAGS)
	go test -run='^$$' -bench=. -benchmem $(TESTFLAGS) ./...
	cd e2e && PATH='$(TENANTSET_PROGRAMS)/bin':"$$PATH" go test -run='^$$' -bench=. -benchtime=1x $(TESTFLAGS) .

lint: ## Install golangci-lint and run it on every module
	scripts/install-programs.sh lint
	$(call each,'$(GOLANGCI_LINT)' run)

vet: ## Run go vet on every module
	$(call each,go vet ./...)

format: ## Format the Go code
	scripts/install-programs.sh lint
	$(call each,'$(GOLANGCI_LINT)' fmt)

generate: ## Rewrite generated files, and tidy every go.mod
	@# The reference is made from the schema, which ./... would reach after it.
	go generate ./schemas
	go generate ./internal/...
	$(call each,go mod tidy)

check-generated: ## Fail if `make generate` changes anything
	scripts/check-unchanged.sh $(MAKE) generate

check-api: ## Fail if a Go name of the last release is gone or has changed
	cd tools && go run ./apicheck ./schemas ./generators ./fn
