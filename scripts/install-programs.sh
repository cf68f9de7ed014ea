#!/usr/bin/env bash
# Installs the programs that `make lint`, `make dist` or `make e2e` needs, unless they are there already.
# Pinned programs come from conda-forge and go into the user's cache; the others are Debian's.
set -euo pipefail

# e2e/harness and the Makefile look in the same folder.
prefix=${TENANTSET_PROGRAMS:-${XDG_CACHE_HOME:-$HOME/.cache}/tenantset/programs}

lint_packages=(golangci-lint=2.12.2)
dist_packages=(goreleaser=2.11.2 syft=1.44.0 jq=1.8.2)
example_packages=(actionlint=1.7.12)
e2e_packages=(
	kubernetes-server=1.34.3 kubernetes-client=1.34.3 kustomize=5.8.1 kubernetes-helm=4.2.0 etcd=3.4.16
	coredns=1.8.4 argocd-cli=3.4.3 redis-server=8.8.0
)
node_packages=(containerd runc containernetworking-plugins busybox-static iptables ipset conntrack)

fail() {
	echo "install-programs: $*" >&2
	exit 1
}

from_conda_forge() {
	local missing=() package verb=create
	for package; do
		compgen -G "$prefix/conda-meta/${package/=/-}-*.json" >/dev/null || missing+=("$package")
	done
	((${#missing[@]})) || return 0
	command -v micromamba >/dev/null ||
		fail "micromamba is not on PATH; install it, or else put these on PATH and run the Go commands of the Makefile yourself: ${missing[*]}"
	[[ -d $prefix/conda-meta ]] && verb=install
	echo "installing ${missing[*]} into $prefix"
	micromamba "$verb" --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "${missing[@]}"
}

# Each argument is PROGRAM, or PROGRAM:PACKAGE where the two differ.
from_debian() {
	local missing=() program sudo=()
	for program; do
		PATH=$PATH:/usr/sbin command -v "${program%:*}" >/dev/null || missing+=("${program#*:}")
	done
	((${#missing[@]})) || return 0
	command -v apt-get >/dev/null || fail "install these with your system's package manager: ${missing[*]}"
	((EUID == 0)) || sudo=(sudo)
	echo "installing ${missing[*]} with apt-get"
	"${sudo[@]}" apt-get update -qq
	"${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "${missing[@]}"
}

# Installing containerd would start it as a service of the machine. So the live node's packages are only unpacked,
# with those of their dependencies that the machine lacks.
unpack_from_debian() {
	local root=$prefix/debian downloads dependencies sudo=()
	[[ -f $root/packages && $(<"$root/packages") == "$*" ]] && return 0
	command -v apt-get >/dev/null || fail "the live node needs Debian's packages, and apt-get is not on PATH: $*"
	((EUID == 0)) || sudo=(sudo)
	echo "unpacking $* into $root"
	"${sudo[@]}" apt-get update -qq
	dependencies=$(apt-get install --simulate --no-install-recommends "$@" | awk '/^Inst/ { print $2 }')
	downloads=$root/downloads
	rm -rf "$root"
	mkdir -p "$downloads"
	# shellcheck disable=SC2086 # One word for each package.
	(cd "$downloads" && apt-get download -qq -o APT::Sandbox::User="$(id -un)" "$@" $dependencies)
	for archive in "$downloads"/*.deb; do
		dpkg-deb --extract "$archive" "$root"
	done
	rm -r "$downloads"
	# Debian's alternatives would make these links on installation.
	for name in ip{,6}tables{,-save,-restore}; do
		ln -sf xtables-nft-multi "$root/usr/sbin/$name"
	done
	echo "$*" >"$root/packages"
}

# Mermaid's parser goes beside the other programs, so that the repository gets no node_modules.
mermaid_from_npm() {
	local pinned root=$prefix/mermaid
	pinned=$(dirname "$0")/../e2e/mermaid
	cmp -s "$pinned/package-lock.json" "$root/installed.json" && return 0
	from_debian node:nodejs npm
	echo "installing mermaid into $root"
	mkdir -p "$root"
	cp "$pinned/package.json" "$pinned/package-lock.json" "$root"
	(cd "$root" && npm ci --ignore-scripts --no-audit --no-fund --loglevel error)
	cp "$pinned/package-lock.json" "$root/installed.json"
}

case ${1:-} in
lint)
	from_conda_forge "${lint_packages[@]}"
	;;
dist)
	from_conda_forge "${dist_packages[@]}"
	;;
e2e)
	command -v kpt >/dev/null ||
		fail "kpt is not on PATH, and neither conda-forge nor Debian has it; install it as https://kpt.dev describes"
	from_conda_forge "${e2e_packages[@]}" "${dist_packages[@]}" "${example_packages[@]}"
	from_debian podman runc ip:iproute2 git curl
	unpack_from_debian "${node_packages[@]}"
	mermaid_from_npm
	;;
*)
	fail "usage: $0 lint|dist|e2e"
	;;
esac
