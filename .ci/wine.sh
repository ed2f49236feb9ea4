#!/bin/bash
# Runs Windows builds under Wine 10. Needs root and a Debian host.
#
#   .ci/wine.sh setup                  install Wine into the cache (2 GB, once)
#   .ci/wine.sh test ./watchdog        go test for Windows, with any of its flags
#   .ci/wine.sh run cmd /c 'echo hi'   one Windows program, which sees the current directory
#
# Debian 12 has only Wine 8, which cannot start Go programs, so Wine lives in a Debian 13 chroot.
# Each use has its own PID, mount and network namespaces and a throw-away copy of the prefix:
# uses can overlap, and Wine's background processes end with them.
set -euo pipefail

readonly cache=${XDG_CACHE_HOME:-$HOME/.cache}/guardctl-ci
readonly root=$cache/wine10
self=$(realpath "$0")
readonly self

in_chroot() {
	chroot "$root" env -C "$PWD" -u GOTMPDIR -u TMPDIR -u XDG_CONFIG_HOME -u XDG_STATE_HOME -u XDG_RUNTIME_DIR \
		HOME=/root LANG=C.UTF-8 WINEPREFIX=/prefix WINEDEBUG=-all \
		WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe= "$@"
}

isolated() {
	unshare --net --pid --fork --kill-child --mount-proc "$self" "$@"
}

setup() (
	[[ -e $root/.ready ]] && exit
	mkdir -p "$cache"
	exec 9>"$root.lock"
	flock 9
	[[ -e $root/.ready ]] && exit
	export DEBIAN_FRONTEND=noninteractive
	if ! command -v debootstrap >/dev/null || ! command -v ip >/dev/null; then
		apt-get update -qq
		apt-get install -y -qq --no-install-recommends debootstrap iproute2
	fi
	rm -rf --one-file-system "$root"
	unshare --pid --fork --mount-proc debootstrap --variant=minbase trixie "$root"
	cp /etc/hosts "$root/etc/hosts"
	unshare --pid --fork --mount-proc="$root/proc" chroot "$root" \
		sh -ec 'apt-get install -y -qq --no-install-recommends "wine=10.*" "wine64=10.*"; apt-get clean'
	(cd / && isolated _make_prefix)
	touch "$root/.ready"
)

furnish() {
	ip link set lo up
	mount -t proc proc "$root/proc"
	mount -t tmpfs tmpfs "$root/tmp"
	mount --rbind /dev "$root/dev"
}

share() {
	mkdir -p "$root$1"
	mount --bind "$1" "$root$1"
}

# boot starts Wine's services before any test does, or they would hold that test's output open.
boot() {
	furnish
	mkdir "$root/tmp/upper" "$root/tmp/work"
	mount -t overlay overlay -o "lowerdir=$root/prefix,upperdir=$root/tmp/upper,workdir=$root/tmp/work" "$root/prefix"
	# There is no display, and only the null driver makes windows without one.
	printf '\n%s\n' '[Software\\Wine\\Drivers]' '"Graphics"="null"' >>"$root/prefix/user.reg"
	[[ $PWD == / ]] || share "$PWD"
	in_chroot wineserver --persistent </dev/null >/dev/null 2>&1
	in_chroot wine wineboot </dev/null >/dev/null 2>&1
}

go_test() {
	go mod download # there is no network inside
	GOTMPDIR=$(mktemp -d)
	export GOTMPDIR
	trap 'rm -rf "$GOTMPDIR"' EXIT
	isolated _test "$@"
}

verb=${1:-}
shift || true
case $verb in
setup) setup ;;
test)
	setup >&2
	go_test "$@"
	;;
run)
	setup >&2
	isolated _run "$@"
	;;
_make_prefix)
	furnish
	in_chroot wine wineboot --init </dev/null
	in_chroot wineserver --wait
	;;
_test)
	boot
	share "$GOTMPDIR"
	export CGO_ENABLED=0 GOOS=windows
	# There is no compiler inside Wine, so tests that start guardctl find it here.
	go build -ldflags='-s -w' -o "$GOTMPDIR/programs/" "$(dirname "$self")/../cmd/guardctl"
	export GUARDCTL_TEST_PROGRAMS=Z:$GOTMPDIR/programs
	go test -count=1 -timeout 5m -exec "'$self' _exec" "$@"
	;;
_run)
	boot
	in_chroot wine "$@"
	;;
_exec) in_chroot wine "$@" ;;
*)
	echo "usage: $0 setup | test PACKAGE... | run PROGRAM..." >&2
	exit 2
	;;
esac
