package smallguest

import (
	"bytes"
	"fmt"
)

// The modes of an archive's entries.
const (
	directory  = 0o040755
	executable = 0o100755
)

// An archive is in cpio's "newc" format, which the kernel unpacks. Every entry is root's.
type archive struct{ bytes.Buffer }

func (a *archive) add(name string, mode int, content []byte) {
	const links = 1
	a.WriteString("070701")
	for _, field := range [13]int{1: mode, 4: links, 6: len(content), 11: len(name) + 1} {
		fmt.Fprintf(a, "%08x", field)
	}
	a.writePadded([]byte(name + "\x00"))
	a.writePadded(content)
}

func (a *archive) writePadded(content []byte) {
	a.Write(content)
	a.Write(make([]byte, -a.Len()&3))
}

func (a *archive) finish() []byte {
	a.add("TRAILER!!!", 0, nil)
	return a.Bytes()
}
