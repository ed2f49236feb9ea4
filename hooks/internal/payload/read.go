// Package payload reads the JSON that a runtime sends to its hook. It decodes
// only the values that are asked for, because it runs before every tool call.
package payload

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/guardctl/guardctl/internal/model"
)

// ErrTooLarge reports a payload past model.MaxPayloadBytes.
var ErrTooLarge = errors.New("the payload is larger than 16 MiB")

// byteOrderMarks has the mark, and what becomes of one that is read as Windows-1252. Each pipe in PowerShell may add another.
const byteOrderMarks = "\ufeff\u00ef\u00bb\u00bf"

// Read returns the first JSON object on r as soon as it is whole, so a runtime
// need not close the stream. With an error it returns what had arrived.
func Read(r io.Reader, patience time.Duration) (Value, error) {
	deadline := time.Now().Add(patience)
	r = withDeadline(r, deadline)
	data := make([]byte, 0, 2048)
	var object frame
	for {
		if len(data) == cap(data) {
			data = slices.Grow(data, min(3*len(data), model.MaxPayloadBytes+1-len(data)))
		}
		n, err := r.Read(data[len(data):cap(data)])
		data = data[:len(data)+n]
		whole := object.advance(data)
		switch {
		case object.next > model.MaxPayloadBytes:
			return data, ErrTooLarge
		case whole:
			return validate(data[:object.next])
		case errors.Is(err, io.EOF) && time.Now().Before(deadline):
			return validate(data)
		case errors.Is(err, io.EOF), errors.Is(err, os.ErrDeadlineExceeded): // guardhook hands a late payload on as far as it came
			return data, fmt.Errorf("no whole JSON object arrived on standard input: %w", os.ErrDeadlineExceeded)
		case err != nil:
			return data, fmt.Errorf("reading the payload: %w", err)
		}
	}
}

func validate(data []byte) (Value, error) {
	data = bytes.TrimSpace(bytes.TrimLeft(data, byteOrderMarks))
	switch {
	case len(data) == 0:
		return data, errors.New("the payload is empty")
	case bytes.IndexByte(data[:min(len(data), 4)], 0) >= 0:
		return data, errors.New("the payload is UTF-16 or binary, not UTF-8")
	case !json.Valid(data):
		return data, fmt.Errorf("the payload is not JSON: %w", json.Unmarshal(data, new(struct{})))
	case data[0] != '{':
		return data, errors.New("the payload is not a JSON object")
	}
	return data, nil
}

// A frame finds the end of a JSON object or array in text that arrives in pieces.
type frame struct {
	next     int // the first byte not yet seen
	depth    int
	inString bool
}

// advance scans what is new in data, and reports whether the value ends before f.next.
func (f *frame) advance(data []byte) bool {
	for f.next < len(data) {
		if f.inString {
			f.next, f.inString = skipString(data, f.next)
			continue
		}
		c := data[f.next]
		f.next++
		switch c {
		case '"':
			f.inString = true
		case '{', '[':
			f.depth++
		case '}', ']':
			if f.depth--; f.depth <= 0 {
				return true
			}
		}
	}
	return false
}

// skipString returns the index past the quote that closes the string in which from lies.
// If data ends first, the string is still open.
func skipString(data []byte, from int) (next int, open bool) {
	for {
		i := bytes.IndexByte(data[from:], '"')
		if i < 0 {
			return len(data), true
		}
		quote := from + i
		from = quote + 1
		escapes := 0
		for data[quote-1-escapes] == '\\' {
			escapes++
		}
		if escapes%2 == 0 {
			return from, false
		}
	}
}
