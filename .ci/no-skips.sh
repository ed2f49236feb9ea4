#!/usr/bin/env bash
# Runs a command that prints `go test -json`, and fails if it does or if any test skips.
# It prints a line for each package, and the output of the tests that failed or skipped.
set -euo pipefail

events=$(mktemp)
trap 'rm -f "$events"' EXIT

status=0
"$@" | tee "$events" | jq --unbuffered -j 'select(.Test == null and .Output != "PASS\n") | .Output // empty' || status=$?

# A test that timed out or crashed has no last event of its own, so look for all that did not pass.
jq -j --slurp 'map(select(.Test)) | group_by([.Package, .Test])[] | select(all(.Action != "pass"))[] | .Output // empty' "$events"

skipped=$(jq -r 'select(.Action == "skip" and .Test) | "\(.Package) \(.Test)"' "$events")
if [[ -n $skipped ]]; then
	printf 'No test may skip, and these did:\n%s\n' "$skipped"
	exit 1
fi
exit "$status"
