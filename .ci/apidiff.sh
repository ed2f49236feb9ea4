#!/usr/bin/env bash
# Builds apidiff, which internal/dev/compat runs, and prints the directory to put on PATH.
set -euo pipefail

version=v0.0.0-20261211212107-2c960c75c82f

dir=${XDG_CACHE_HOME:-$HOME/.cache}/guardctl-ci/apidiff/$version
[[ -x $dir/apidiff ]] || GOBIN=$dir go install "golang.org/x/exp/cmd/apidiff@$version" >&2
echo "$dir"
