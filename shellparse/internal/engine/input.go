package engine

import "strings"

// An Input is standard input, shared by the programs that read it in turn. A nil Input is empty.
type Input struct{ rest string }

// NewInput returns an Input that holds text.
func NewInput(text string) *Input { return &Input{text} }

// Rest returns what has not been read, and leaves it unread.
func (in *Input) Rest() string {
	if in == nil {
		return ""
	}
	return in.rest
}

// ReadAll consumes the input.
func (in *Input) ReadAll() string {
	rest := in.Rest()
	in.reset("")
	return rest
}

// ReadUntil consumes one record. The status is Success if the delimiter ended
// it, and Undecided for a last one with unknown text, which may be any number of records.
func (in *Input) ReadUntil(delimiter string) (string, Status) {
	record, rest, found := strings.Cut(in.Rest(), delimiter)
	if !found && !Known(record) {
		return record, Undecided
	}
	in.reset(rest)
	return record, StatusOf(found)
}

func (in *Input) reset(rest string) {
	if in != nil {
		in.rest = rest
	}
}

// Blur replaces whatever has not been read with unknown text.
func (in *Input) Blur(c Context, unknown string) {
	c.NoteDropped(in.Rest())
	if in.Rest() != "" {
		in.reset(UnknownFrom(in.Rest(), unknown))
	}
}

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
