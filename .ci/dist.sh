#!/usr/bin/env bash
# Builds every package into dist/, for the targets given or for all. It needs Go, and installs GoReleaser itself.
#
#   .ci/dist.sh [-version v1.2.3] [-out DIR] [OS/ARCH...]
set -euo pipefail
cd "$(dirname "$0")/.."

version=2.11.2
prefix=${XDG_CACHE_HOME:-$HOME/.cache}/guardctl-ci/goreleaser-$version

if [[ ! -e $prefix/installed ]]; then
	rm -rf "$prefix"
	if command -v micromamba >/dev/null; then
		micromamba create -q -y -p "$prefix" -c conda-forge --no-deps "goreleaser=$version" >&2
	else
		echo "$0: compiling GoReleaser, once; with micromamba on PATH it would be downloaded" >&2
		GOBIN=$prefix/bin go install "github.com/goreleaser/goreleaser/v2@v$version"
	fi
	touch "$prefix/installed"
fi

PATH=$prefix/bin:$PATH CGO_ENABLED=0 exec go run -trimpath ./internal/dev/release "$@"
