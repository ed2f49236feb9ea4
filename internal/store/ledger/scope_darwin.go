package ledger

import "golang.org/x/sys/unix"

const noAccessTime = 0

// scope names the boot.
func scope() string {
	boot, _ := unix.Sysctl("kern.bootsessionuuid")
	return "boot " + boot
}
