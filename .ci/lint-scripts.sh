#!/usr/bin/env bash
# Lints and type-checks all Python and TypeScript: the libraries, the plugins and the examples.
set -euo pipefail
cd "$(dirname "$0")/.."

conda_packages=(python=3.12 ruff=0.16.9 mypy=1.20.0)
npm_packages=(typescript@7.1.2 @biomejs/biome@2.6.11 @types/node@24.19.3)

cache=${XDG_CACHE_HOME:-$HOME/.cache}/guardctl-ci
dir=$cache/script-linters
pins="${conda_packages[*]} ${npm_packages[*]}"
if [[ $(cat "$dir/pins" 2>/dev/null) != "$pins" ]]; then
	rm -rf "$dir"
	mkdir -p "$dir"
	micromamba create -q -y -p "$dir/python" -c conda-forge "${conda_packages[@]}"
	npm install --prefix "$dir" --ignore-scripts --no-audit --no-fund --save-exact "${npm_packages[@]}"
	echo "$pins" >"$dir/pins"
fi
PATH=$dir/python/bin:$dir/node_modules/.bin:$PATH

plugins=hooks/internal/launch/plugins
clients=internal/clients
packages=$cache/runtimes/examples # of .ci/examples.sh

lint_python() { # the oldest Python, then the paths
	ruff check --no-cache --target-version "$1" --select E,F,W,I,B,UP,SIM "${@:2}"
	ruff format --no-cache --check "${@:2}"
}
lint_python py39 "$clients" internal/dev/bench
lint_python py311 examples
(cd "$plugins" && lint_python py311 . ../testdata)

mypy=(mypy --strict --cache-dir "$dir/mypy-cache")
export MYPYPATH=$clients/python:$plugins/../testdata
"${mypy[@]}" --implicit-reexport "$plugins"/*.py "$clients/python/guardctl" internal/dev/bench/*.py
"${mypy[@]}" --platform win32 "$clients/python/guardctl"
"${mypy[@]}" --python-executable "$packages/venv/bin/python" --follow-untyped-imports examples/*/*.py

sources=("$plugins"/*.js "$plugins"/*.ts "$clients"/node/* packaging/npm/*.js internal/dev/bench/*.mjs examples/*/*.ts)
biome ci --colors=off --error-on-warnings --indent-style=space --line-width=100 --vcs-enabled=false "${sources[@]}" "$clients"/testdata/*.mjs

# They are checked where the npm package has them, with the examples' packages in reach.
tree=$(mktemp -d)
trap 'rm -r "$tree"' EXIT
cp --parents "${sources[@]}" "$tree"
cp "$clients"/node/* "$tree/packaging"
mkdir "$tree/node_modules"
ln -s "$tree/$clients/node" "$tree/node_modules/guardctl"
ln -s "$packages/node_modules/@anthropic-ai" "$dir/node_modules/@types" "$tree/node_modules"
cd "$tree"
tsc --noEmit --strict --allowJs --checkJs --module preserve --target es2022 --skipLibCheck --types node "${sources[@]}"
