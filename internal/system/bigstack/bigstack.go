// Package bigstack enlarges a goroutine's stack once, while it is shallow.
//
// Left alone, the runtime doubles it several times from deep inside a parser, and
// each time reads the tables of every function on it. In a process that lives for
// two milliseconds, paging those tables in costs more than the analysis does.
package bigstack

// This package imports nothing, so it is initialised before those that compile regular expressions.
func init() { grow(0) }

// Go starts work with a large stack. Were grow the first line of work, its frame alone might already have cost a doubling.
func Go(work func()) {
	go func() {
		grow(0)
		work()
	}()
}

// grow makes room for an ordinary analysis. Its argument, which must not be negative, only keeps the compiler from removing that room.
//
//go:noinline
func grow(at int) byte {
	if at < 0 {
		var room [40 << 10]byte
		return room[-at]
	}
	return 0
}
