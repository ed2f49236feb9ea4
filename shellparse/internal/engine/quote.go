package engine

import "github.com/guardctl/guardctl/internal/text/shellword"

// Join writes an argument list as a POSIX shell would read it back.
func Join(argv []string) string { return shellword.Join(argv) }

// Quote writes one word as a POSIX shell would read it back.
func Quote(word string) string { return shellword.Quote(word) }
