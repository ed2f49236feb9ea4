package identity

import (
	"os"

	"golang.org/x/sys/windows"
)

// User is DOMAIN\name. Package os/user would also ask the domain controller for the full name, which can take seconds.
func User() string {
	var name [512]uint16
	size := uint32(len(name))
	if err := windows.GetUserNameEx(windows.NameSamCompatible, &name[0], &size); err != nil {
		return os.Getenv("USERNAME")
	}
	return windows.UTF16ToString(name[:])
}
