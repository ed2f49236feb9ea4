//go:build unix

package regularfile

import "syscall"

// NoFollow is the flag that keeps Open from following a symbolic link, where there is one.
const NoFollow = syscall.O_NOFOLLOW
