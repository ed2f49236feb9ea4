package ledger

import "golang.org/x/sys/unix"

const noAccessTime = 0

// Scope names the boot.
func Scope() string {
	boot, _ := unix.Sysctl("kern.bootsessionuuid")
	return "boot " + boot
}
