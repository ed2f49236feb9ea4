#!/bin/sh
# Installs the opa tool that builds and signs the tests' bundles, unless it is there
# already, and prints the directory to add to PATH.
set -eu

version=1.15.1
prefix=${XDG_CACHE_HOME:-$HOME/.cache}/guardctl-ci/opa-$version

if [ ! -e "$prefix/installed" ]; then
	if ! command -v micromamba >/dev/null; then
		echo "$0: micromamba is needed to install opa from conda-forge" >&2
		exit 1
	fi
	rm -rf "$prefix"
	micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge --no-deps "opa=$version" >&2
	touch "$prefix/installed"
fi
echo "$prefix/bin"
