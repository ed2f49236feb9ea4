#!/bin/sh
# Enables nothing. After an upgrade, a kernel service that was running goes on as the new program.
if [ -z "$DPKG_ROOT" ] && [ -d /run/systemd/system ]; then
	systemctl daemon-reload || true
	# A unit in /etc is another guardctl's.
	[ -e /etc/systemd/system/guardctl.service ] || systemctl try-restart guardctl.service || true
fi
