package engine

import "github.com/guardctl/guardctl/internal/model"

// A Library is everything that is modelled.
type Library struct {
	// Program returns a program's entry, or the zero Entry. Names are in lower case, without a directory or ".exe".
	Program func(name string) Entry
	// Language returns the front end for a dialect, or nil.
	Language func(model.Dialect) Language
	// NamesKill reports whether text has the name of a killing program or call as a whole word.
	NamesKill func(text string) bool

	// ReadKernelFile and WriteKernelFile stand in for /proc and /sys. Paths are absolute, and may be partly unknown.
	ReadKernelFile  func(c Context, path string) KernelFile
	WriteKernelFile func(c Context, path, text string)
}
