#!/usr/bin/env bash
# Lints and type-checks the plugins that guardctl installs into runtimes.
set -euo pipefail
cd "$(dirname "$0")/../hooks/internal/launch/plugins"

conda_packages=(python=3.12 ruff=0.16.9 mypy=1.20.0)
npm_packages=(typescript@7.1.2 @biomejs/biome@2.6.11 @types/node@24.19.3)

dir=${XDG_CACHE_HOME:-$HOME/.cache}/guardctl-ci/plugins
pins="${conda_packages[*]} ${npm_packages[*]}"
if [[ $(cat "$dir/pins" 2>/dev/null) != "$pins" ]]; then
	rm -rf "$dir"
	mkdir -p "$dir"
	micromamba create -q -y -p "$dir/python" -c conda-forge "${conda_packages[@]}"
	npm install --prefix "$dir" --ignore-scripts --no-audit --no-fund --save-exact "${npm_packages[@]}"
	echo "$pins" >"$dir/pins"
fi
PATH=$dir/python/bin:$dir/node_modules/.bin:$PATH

ruff check --no-cache --target-version py311 --select E,F,W,I,B,UP,SIM . ../testdata
ruff format --no-cache --check . ../testdata
MYPYPATH=../testdata mypy --strict --cache-dir "$dir/mypy-cache" ./*.py
biome ci --colors=off --error-on-warnings --indent-style=space --line-width=100 --vcs-enabled=false ./*.js ./*.ts
tsc --noEmit --strict --allowJs --checkJs --module preserve --target es2022 --skipLibCheck \
	--typeRoots "$dir/node_modules/@types" --types node ./*.js ./*.ts
