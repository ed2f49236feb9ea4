package ledger

import "golang.org/x/sys/unix"

// scope names the boot.
func scope() string {
	boot, _ := unix.Sysctl("kern.bootsessionuuid")
	return "boot " + boot
}
