#!/usr/bin/env bash
# Prints the checkout's version and commit, as the two words VERSION COMMIT.
# The version is the one that `go install` would stamp, so that one commit has one version however it is built:
# its tag, or else a pseudo-version (https://go.dev/ref/mod#pseudo-versions).
set -euo pipefail
cd "$(dirname "$0")/.."

# Without this check, a copy of the source inside another repository would get that repository's commit.
if [[ ! -e .git ]]; then
	echo "v0.0.0-unknown unknown"
	exit
fi

# Prints the highest version among the tags that the arguments select.
highest_tag() {
	git -c versionsort.suffix=- tag --list --sort=-version:refname "$@" |
		sed -nE '/^v[01]\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$/p' | sed -n 1p
}

commit=$(git rev-parse HEAD)
commit=${commit:0:12}
version=$(highest_tag --points-at HEAD)
if [[ -z $version ]]; then
	last=$(highest_tag --merged HEAD)
	case $last in
	"") version=v0.0.0- ;;
	*-*) version=$last.0. ;;
	*) version=${last%.*}.$((${last##*.} + 1))-0. ;;
	esac
	version+=$(TZ=UTC git show --no-patch --no-show-signature --format=%cd --date=format-local:%Y%m%d%H%M%S)-$commit
fi
[[ -z $(git status --porcelain) ]] || version+=+dirty
echo "$version $commit"
