#!/bin/bash
# Runs checks in a full Debian 13 guest: systemd, sshd, tmux, screen, Docker, Compose and Podman. Needs root and a Debian host.
#
#   .ci/guest.sh test [FLAG...]   run internal/dev/guest/suites on this tree's build, such as -test.run Memory
#   .ci/guest.sh up               boot a guest and leave it running, for the other commands to reuse
#   .ci/guest.sh push             copy this tree's build into the running guest
#   .ci/guest.sh sh COMMAND       run a shell command there as root; `feed` in place of `sh` sends it standard input
#   .ci/guest.sh record           replace the snapshots in testdata/recorded, which the ordinary tests replay
#   .ci/guest.sh down             switch it off
#
# The guest has no network device, shares no directory with the host, and forgets all that it wrote.
# GUEST names it, so that several can run at once.
set -euo pipefail
cd "$(dirname "$0")/.."

readonly cache=${XDG_CACHE_HOME:-$HOME/.cache}/guardctl-guest
readonly image=$cache/image state=$cache/guests/${GUEST:-default} rig=internal/dev/guest
readonly ports=4 # commands that can run at once
export CGO_ENABLED=0

readonly packages=(
	linux-image-cloud-amd64 initramfs-tools systemd-sysv dbus dbus-user-session libpam-systemd udev polkitd kmod iproute2
	docker.io docker-cli docker-compose tini iptables podman crun uidmap catatonit
	openssh-server openssh-client screen tmux cron at sudo procps psmisc lsof python3-minimal
)

bootstrap() {
	if ! command -v qemu-system-x86_64 >/dev/null || ! command -v mmdebstrap >/dev/null; then
		apt-get update -qq
		apt-get install -y -qq --no-install-recommends qemu-system-x86 mmdebstrap e2fsprogs debian-archive-keyring
	fi
	[[ -d $cache/root ]] && return
	rm -rf --one-file-system "$cache/root.new"
	mmdebstrap --variant=minbase --include="${packages[*]}" --dpkgopt=force-unsafe-io \
		--dpkgopt='path-exclude=/usr/share/'{doc,locale,man}'/*' trixie "$cache/root.new" http://deb.debian.org/debian
	mv "$cache/root.new" "$cache/root"
}

# make_image does nothing unless what goes into the image has changed.
make_image() (
	mkdir -p "$image"
	exec 9>"$image.lock"
	flock 9
	recipe=$(cat $rig/setup.sh $rig/port/*.go | sha256sum)
	[[ $(cat "$image/recipe" 2>/dev/null) == "$recipe" ]] && exit
	bootstrap
	rm -f "$image"/*
	go build -o "$image/port" ./$rig/port
	install "$image/port" "$cache/root/usr/local/sbin/guest-port"
	chroot "$cache/root" /bin/bash <$rig/setup.sh
	cp "$cache"/root/boot/vmlinuz-* "$image/vmlinuz"
	cp "$cache"/root/boot/initrd.img-* "$image/initrd"
	mke2fs -q -t ext4 -d "$cache/root" "$image/disk" 4G
	echo "$recipe" >"$image/recipe"
)

is_up() { [[ -e $state/pid ]] && grep -qsF "$state/pid" "/proc/$(<"$state/pid")/cmdline"; }

in_guest() {
	is_up || {
		echo "no guest is running: start one with $0 up" >&2
		return 1
	}
	"$image/port" call "$state" "$1"
}

# up emulates the processor, since KVM is missing or hangs on many CI machines.
up() {
	is_up && return
	make_image
	mkdir -p "$state"
	rm -f "$state/pushed"
	local i devices=()
	for ((i = 0; i < ports; i++)); do
		devices+=(-chardev "socket,id=port$i,path=$state/port$i,server=on,wait=off" -device "virtserialport,chardev=port$i,name=port$i")
	done
	TMPDIR=$state qemu-system-x86_64 -accel tcg -cpu qemu64 -smp 2 -m 1536 -nodefaults -nic none -display none -no-reboot \
		-kernel "$image/vmlinuz" -initrd "$image/initrd" \
		-append 'root=/dev/vda rw console=ttyS0 quiet norandmaps mitigations=off panic=-1 guardctl.guest' \
		-drive "file=$image/disk,format=raw,if=virtio,snapshot=on" -serial "file:$state/console.log" \
		-device virtio-rng-pci -device virtio-serial "${devices[@]}" -daemonize -pidfile "$state/pid"
	timeout 900 "$image/port" call "$state" 'systemctl is-system-running --wait; guest-prepare' </dev/null || {
		echo "the guest did not come up: see $state/console.log" >&2
		down
		return 1
	}
}

down() {
	if is_up; then kill "$(<"$state/pid")"; fi
}

push() {
	mkdir -p "$state/bin"
	go build -ldflags=-s -o "$state/bin/" ./cmd/guardctl ./cmd/guardhook ./$rig/standin ./$rig/eater
	go test -c -tags guest -ldflags=-s -o "$state/bin/suites" ./$rig/suites
	if [[ -n ${GUARDCTL_TEST_RUNTIMES:-} ]]; then
		cp -u "$GUARDCTL_TEST_RUNTIMES"/node_modules/@openai/codex-linux-x64/vendor/*/bin/codex "$state/bin"
	fi
	# Copying is slow, so it leaves out what is there already.
	touch "$state/pushed"
	(cd "$state/bin" && sha256sum -- *) >"$state/built"
	comm -13 <(sort "$state/pushed") <(sort "$state/built") | cut -c67- | tar -C "$state/bin" -cT - | in_guest 'tar -C /usr/local/bin -xm'
	mv "$state/built" "$state/pushed"
	(cd testdata/recorded && tar -c -- *.tsv) | in_guest 'tar -C /srv/guest -xm'
}

# run_suites leaves a guest running only if it found one. Runs in one guest take turns.
run_suites() {
	if ! is_up; then
		up
		trap down EXIT
	fi
	exec 8>"$state/test.lock"
	flock 8
	push
	in_guest "suites -test.v -test.timeout 3h ${*@Q}" </dev/null
}

record() {
	run_suites -test.run Record "$@"
	in_guest 'tar -C /srv/guest/recorded -c .' </dev/null | tar -C testdata/recorded -xm
}

case ${1:-} in
up | down | push) "$1" ;;
sh) in_guest "${*:2}" </dev/null ;;
feed) in_guest "${*:2}" ;;
test) run_suites "${@:2}" ;;
record) record "${@:2}" ;;
*)
	sed -n '2,/^set/s/^# \?//p' "$0" >&2
	exit 2
	;;
esac
