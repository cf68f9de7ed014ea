#!/usr/bin/env bash
# Runs a command and fails if it changed a file that Git does not ignore. Changes made beforehand do not count.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

snapshot() {
	GIT_INDEX_FILE=$scratch/index git add --all
	GIT_INDEX_FILE=$scratch/index git write-tree
}

before=$(snapshot)
"$@"
after=$(snapshot)
if [[ $before != "$after" ]]; then
	git --no-pager diff --stat "$before" "$after"
	echo "these files were out of date; commit them as '$*' has now written them" >&2
	exit 1
fi
