// Package bigstack enlarges a goroutine's stack once, while it is shallow.
//
// Left alone, the runtime doubles it several times from deep inside a parser, and
// each time reads the tables of every function on it. In a process that lives for
// two milliseconds, paging those tables in costs more than the analysis does.
package bigstack

// This package imports nothing, so it is initialised before those that compile regular expressions.
func init() { Grow(0) }

// Grow makes room for an ordinary analysis. Its argument, which must not be negative, only keeps the compiler from removing that room.
//
//go:noinline
func Grow(at int) byte {
	if at < 0 {
		var room [40 << 10]byte
		return room[-at]
	}
	return 0
}
