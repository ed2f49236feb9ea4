package engine

import "strings"

// keystrokes are text that is typed into a terminal.
type keystrokes struct {
	text     string
	rejected bool
}

// TypeInto runs a program that reads keys from a terminal, and reports whether they parse in its language.
// If they do not, that is no failure: the program complains, and waits for more.
func (c Context) TypeInto(argv []string, keys string) (parsed bool) {
	c = c.WithStdin(keys)
	c.keys = &keystrokes{text: strings.TrimSpace(c.Stdin.Rest())}
	c.Run(argv)
	return !c.keys.rejected
}

// reject notes that text does not parse, and reports whether it is the keys' own.
func (k *keystrokes) reject(text string) bool {
	if k == nil || strings.TrimSpace(text) != k.text {
		return false
	}
	k.rejected = true
	return true
}
