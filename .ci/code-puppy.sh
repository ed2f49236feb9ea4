#!/usr/bin/env bash
# Installs Code Puppy in a virtual environment of its own, and prints the Python
# to put in GUARDCTL_TEST_PUPPY_PYTHON. A second run finds it in the cache.
set -euo pipefail

pins=code-puppy==0.0.946
dir=${XDG_CACHE_HOME:-$HOME/.cache}/guardctl-ci/code-puppy

if [[ $(cat "$dir/pins" 2>/dev/null) != "$pins" ]]; then
	rm -rf "$dir"
	python3 -m venv "$dir"
	"$dir/bin/python" -m pip install --quiet --disable-pip-version-check "$pins" >&2
	echo "$pins" >"$dir/pins"
fi
echo "$dir/bin/python"
