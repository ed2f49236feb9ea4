#!/bin/sh
# Runs the harness as PID 1 of a container: container.sh WHEEL PROMPT.
# It needs bubblewrap, and borrows the machine's /usr, read-only, for an image.
set -eu

# shellcheck disable=SC2016 # the container's shell expands them
exec bwrap --unshare-all --share-net --as-pid-1 --die-with-parent --new-session \
	--ro-bind /usr /usr --symlink usr/bin /bin --symlink usr/lib /lib --symlink usr/lib64 /lib64 \
	--ro-bind-try /etc/resolv.conf /etc/resolv.conf --ro-bind-try /etc/ssl /etc/ssl \
	--proc /proc --dev /dev --tmpfs /tmp --dir /home/agent --dir /work --chdir /work \
	--ro-bind "$1" "/app/${1##*/}" --ro-bind "$(dirname "$0")/harness.py" /app/harness.py \
	--setenv HOME /home/agent --setenv PATH /usr/bin --unsetenv TMPDIR \
	sh -ec '
		python3 -m venv /app/venv
		/app/venv/bin/pip install --quiet --no-index /app/*.whl
		exec /app/venv/bin/python /app/harness.py "$0"
	' "$2"
