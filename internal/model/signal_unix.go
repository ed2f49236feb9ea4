//go:build unix

package model

import (
	"cmp"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// SignalName spells one of this system's signals as an Effect does: without "SIG", or as its number if it has no name.
func SignalName(signal unix.Signal) string {
	return cmp.Or(strings.TrimPrefix(unix.SignalName(signal), "SIG"), strconv.Itoa(int(signal)))
}
