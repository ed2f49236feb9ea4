#!/usr/bin/env bash
# Installs the agent runtimes that the end-to-end tests drive, and prints the directory
# to put in GUARDCTL_TEST_RUNTIMES. A second run finds them in the cache.
set -euo pipefail

node_version=24.16.0
platform=linux-$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/')
packages=(
	@anthropic-ai/claude-code@2.1.358
	@openai/codex@0.177.3
	@google/gemini-cli@0.72.0
	opencode-ai@1.19.5
	@github/copilot@1.0.102
	@earendil-works/pi-coding-agent@1.10.0
	@qwen-code/qwen-code@0.24.4
	@xai-official/grok@1.0.41
	@kilocode/cli@7.7.7
	openclaw@2026.9.6
	# The programs alone, without their launchers' dependencies.
	"@opencode/cli-$platform@2.2.5"
	"@cline/cli-$platform@3.0.76"
	"@factory/cli-$platform@0.225.2"
)

dir=${XDG_CACHE_HOME:-$HOME/.cache}/guardctl-ci/runtimes
pins="node@$node_version ${packages[*]}"

# link_programs does the part of the packages' install scripts that the tests need.
link_programs() {
	local node=$dir/node/bin/node modules=$dir/node_modules name
	rm -rf "${dir:?}/bin"
	mkdir -p "$dir/bin/opencode@2"
	ln -s "$node" "$modules/@anthropic-ai/claude-code-$platform/claude" "$modules/opencode-$platform/bin/opencode" "$dir/bin"
	ln -s "$modules/@cline/cli-$platform/bin/cline" "$modules/@factory/cli-$platform/bin/droid" "$dir/bin"
	ln -s "$modules/@opencode/cli-$platform/bin/opencode" "$dir/bin/opencode@2"
	for name in codex gemini copilot pi qwen kilo openclaw; do
		ln -s "$modules/.bin/$name" "$dir/bin"
	done
	"$node" -e 'process.stdout.write(zlib.brotliDecompressSync(fs.readFileSync(0)))' \
		<"$modules/@xai-official/grok-$platform/bin/grok.br" >"$dir/bin/grok"
	chmod +x "$dir/bin/grok"
	# OpenClaw finishes its installation when it first runs, which two tests must not do at once.
	mkdir -p "$dir/home"
	env -i HOME="$dir/home" PATH="$dir/bin:/usr/bin:/bin" openclaw --version >&2
}

if [[ $(cat "$dir/pins" 2>/dev/null) != "$pins" ]]; then
	mkdir -p "$dir"
	[[ -x $dir/node/bin/node ]] ||
		micromamba create -q -y -p "$dir/node" -c conda-forge "nodejs=$node_version" >&2
	# Install scripts are left out: they write to the home directory.
	PATH=$dir/node/bin:$PATH npm install --prefix "$dir" --ignore-scripts --no-audit --no-fund --save-exact "${packages[@]}" >&2
	link_programs
	echo "$pins" >"$dir/pins"
fi
echo "$dir"
