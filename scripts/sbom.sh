#!/usr/bin/env bash
# Usage: sbom.sh BINARY DOCUMENT. Lists the Go modules in a binary as a CycloneDX document. GoReleaser runs it.
set -euo pipefail

# syft's random serial number and its clock are all that would differ between two builds of a commit.
SYFT_CHECK_FOR_APP_UPDATE=false SYFT_FILE_METADATA_SELECTION=none \
	syft scan "file:$1" --quiet --source-name tenantset --source-version "$VERSION" --output cyclonedx-json |
	jq 'del(.serialNumber, .metadata.timestamp)' >"$2"
