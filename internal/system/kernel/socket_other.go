//go:build !linux

package kernel

// Present is false: only Linux has the service.
func Present() bool { return false }

func isInstalled() bool { return false }

func exchange([]byte) ([]byte, error) { return nil, ErrAbsent }
