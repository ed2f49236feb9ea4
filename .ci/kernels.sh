#!/usr/bin/env bash
# Unpacks Debian's 6.1 and 6.12 kernels and a static busybox for the small guest, and prints their directory.
# Nothing is installed. Both kernels are in Debian 12's archive; another release has only one of them.
set -euo pipefail

dir=${XDG_CACHE_HOME:-$HOME/.cache}/guardctl-ci/kernels

# unpack PACKAGE PATTERN FILE copies the one member of a package that matches.
unpack() {
	[[ -s $dir/$3 ]] && return
	local download
	download=$(mktemp -d)
	(cd "$download" && apt-get download -qq -o APT::Sandbox::User=root "$1") >&2
	dpkg-deb --fsys-tarfile "$download"/*.deb | tar -xO --wildcards "$2" >"$dir/$3.part"
	chmod +x "$dir/$3.part"
	mv "$dir/$3.part" "$dir/$3"
	rm -r "$download"
}

newest_kernel() {
	apt-cache pkgnames "linux-image-$1." | grep -- '-cloud-amd64$' | sort -V | tail -n 1 | grep . ||
		{ echo "apt knows no Linux $1; run apt-get update on Debian 12" >&2 && false; }
}

mkdir -p "$dir"
for series in 6.1 6.12; do
	if [[ ! -s $dir/vmlinuz-$series ]]; then
		package=$(newest_kernel "$series")
		unpack "$package" './boot/vmlinuz-*' "vmlinuz-$series"
	fi
done
unpack busybox-static '*/bin/busybox' busybox
echo "$dir"
