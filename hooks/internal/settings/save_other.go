//go:build !linux

package settings

import (
	"errors"
	"os"
)

func createUnseen(string, func(*os.File) error) error { return errors.ErrUnsupported }

// isMountPoint leaves it to the rename to find out.
func isMountPoint(string) bool { return false }
