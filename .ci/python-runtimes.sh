#!/usr/bin/env bash
# Installs the Python runtimes that the end-to-end tests drive, and links their programs into the
# directory that .ci/runtimes.sh printed, or the one given. A second run finds them in the cache.
set -euo pipefail

cache=${XDG_CACHE_HOME:-$HOME/.cache}/guardctl-ci
dir=$cache/python-runtimes
bin=${1:-$cache/runtimes}/bin

tools=(python=3.12 uv) # OpenHands runs on no other Python

if [[ $(cat "$dir/pins" 2>/dev/null) != "${tools[*]}" ]]; then
	rm -rf "$dir"
	micromamba create -q -y -p "$dir/python" -c conda-forge "${tools[@]}"
	echo "${tools[*]}" >"$dir/pins"
fi

uv() { "$dir/python/bin/uv" --quiet --native-tls --cache-dir "$dir/uv-cache" "$@"; }

# install_runtime PROGRAM REQUIREMENT gives a runtime an environment of its own, since their pins conflict.
install_runtime() {
	local venv=$dir/$1
	if [[ $(cat "$venv/pins" 2>/dev/null) != "$2" ]]; then
		rm -rf "$venv"
		uv venv --python "$dir/python/bin/python" "$venv"
		uv pip install --python "$venv/bin/python" "$2"
		echo "$2" >"$venv/pins"
	fi
	mkdir -p "$bin"
	ln -sf "$venv/bin/$1" "$bin"
}

install_runtime code-puppy code-puppy==0.0.946
install_runtime hermes 'hermes-agent[mcp]==0.19.0'
install_runtime openhands openhands==1.16.0
