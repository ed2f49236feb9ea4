#!/bin/sh
# Stops and disables this package's kernel service. dpkg says "remove", and rpm counts the versions that will remain.
case $1 in
remove | 0) ;;
*) exit 0 ;;
esac
# A unit in /etc is another guardctl's.
if [ -z "$DPKG_ROOT" ] && [ ! -e /etc/systemd/system/guardctl.service ]; then
	/usr/bin/guardctl uninstall --kernel >/dev/null || true
fi
