#!/usr/bin/env bash
# Installs the packages that the examples use, beside the runtimes of .ci/runtimes.sh and
# with the Python of .ci/python-runtimes.sh. A second run finds them in the cache.
set -euo pipefail
cd "$(dirname "$0")/../examples"

cache=${XDG_CACHE_HOME:-$HOME/.cache}/guardctl-ci
python=$cache/python-runtimes/python/bin
dir=$cache/runtimes/examples

pins=$(cat requirements.txt package.json)
if [[ $(cat "$dir/pins" 2>/dev/null) != "$pins" ]]; then
	rm -rf "$dir"
	"$python/python" -m venv "$dir/venv"
	"$python/uv" --quiet --native-tls --no-cache pip install --python "$dir/venv/bin/python" --requirement requirements.txt
	cp package.json "$dir"
	PATH=$cache/runtimes/node/bin:$PATH npm install --prefix "$dir" --ignore-scripts --no-audit --no-fund
	echo "$pins" >"$dir/pins"
fi
