#!/bin/sh
# Installs the PowerShell that the tests compare against, unless it is there
# already, and prints the directory to add to PATH.
set -eu

version=7.6.6
prefix=${XDG_CACHE_HOME:-$HOME/.cache}/guardctl-ci/powershell-$version

if [ ! -e "$prefix/installed" ]; then
	if ! command -v micromamba >/dev/null; then
		echo "$0: micromamba is needed to install PowerShell from conda-forge" >&2
		exit 1
	fi
	rm -rf "$prefix"
	micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "powershell=$version" >&2
	# The prefix's own bin would put its libraries' tools on PATH too.
	mkdir "$prefix/path"
	ln -s ../bin/pwsh "$prefix/path/pwsh"
	touch "$prefix/installed"
fi
echo "$prefix/path"
