#!/usr/bin/env bash
# Builds a release into dist/, and publishes nothing. `make dist` runs it, with GoReleaser, syft and jq on PATH.
# The arguments are the targets, such as linux_amd64.
set -euo pipefail
cd "$(dirname "$0")/.."

fail() {
	echo "dist: $*" >&2
	exit 1
}

[[ -e .git ]] || fail "a release takes its version and dates from Git; run this in a clone"
(($#)) || fail "usage: $0 TARGET..."
for target; do
	[[ $target =~ ^(linux|darwin|windows)_(amd64|arm64)$ ]] ||
		fail "there is no target $target; join linux, darwin or windows to amd64 or arm64, as in linux_arm64"
done

read -r VERSION COMMIT < <(scripts/version.sh)
[[ $VERSION != *+dirty ]] || echo "dist: the checkout has uncommitted changes, so the version is $VERSION" >&2
# GoReleaser's own date of the commit is unset in a clone that has no remote.
commit_date() { TZ=UTC git show --no-patch --no-show-signature --format=%cd --date="$1"; }
SOURCE_DATE_EPOCH=$(commit_date unix)
COMMIT_DATE=$(commit_date format-local:%Y-%m-%dT%H:%M:%SZ)
export VERSION COMMIT SOURCE_DATE_EPOCH COMMIT_DATE TARGETS=$*
# The builder's own settings must not reach the binaries. An empty value would let `go env -w` through.
export CGO_ENABLED=0 GOFLAGS='-trimpath -buildvcs=false' GOWORK=off
umask 022

staging=dist/staging
rm -rf dist
mkdir -p $staging/completions
go build -ldflags='-s -w' -o $staging/tenantset ./cmd/tenantset
for file in bash:tenantset.bash zsh:_tenantset fish:tenantset.fish powershell:tenantset.ps1; do
	$staging/tenantset completion "${file%:*}" >"$staging/completions/${file#*:}"
done

# A snapshot is never published, and needs neither a tag nor a remote.
goreleaser release --snapshot
built=$staging/goreleaser
find $built -maxdepth 1 -type f -name 'tenantset_*' -exec mv {} dist \;

# GoReleaser's own ways to an image need a Docker daemon or a registry.
mapfile -t binaries < <(jq -r --arg root "$PWD" \
	'.[] | select(.type == "Binary" and .goos == "linux") | "\(.goarch)=\($root)/\(.path)"' $built/artifacts.json)
if ((${#binaries[@]})); then
	go -C tools run ./image -version "$VERSION" -commit "$COMMIT" -time "$SOURCE_DATE_EPOCH" -root .. \
		-out "../dist/tenantset_${VERSION#v}_image.oci.tar" "${binaries[@]}"
fi

rm -r $staging
cd dist
LC_ALL=C
if command -v sha256sum >/dev/null; then sha256sum tenantset_*; else shasum -a 256 tenantset_*; fi | tee checksums.txt
