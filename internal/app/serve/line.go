package serve

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/guardctl/guardctl/internal/app/inspect"
	"github.com/guardctl/guardctl/internal/model"
)

const byteOrderMark = "\ufeff"

// A Line is one line of input.
type Line struct {
	// Payload is a JSON object, unless Err is set. It is overwritten by the next line.
	Payload []byte
	Caller  Caller
	Err     error
}

// readLine returns io.EOF only after the last line, which needs no newline.
func readLine(r *bufio.Reader) (Line, error) {
	text, err := r.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		text, err = readRest(r, bytes.Clone(text))
	}
	if err != nil && (len(text) == 0 || !errors.Is(err, io.EOF)) {
		return Line{}, err
	}
	text = bytes.TrimRight(text, "\r\n")
	if len(text) > model.MaxPayloadBytes {
		return Line{Payload: text[:bufferBytes], Err: inspect.ErrTooLarge}, nil
	}
	return parse(text), nil
}

// readRest reads to the end of a long line, and keeps little more of it than the limit.
func readRest(r *bufio.Reader, text []byte) ([]byte, error) {
	for {
		more, err := r.ReadSlice('\n')
		if len(text) <= model.MaxPayloadBytes+bufferBytes {
			text = append(text, more...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return text, err
		}
	}
}

// parse checks the whole line. A hook stops at the end of the first object, and would leave a second one unjudged.
func parse(text []byte) Line {
	line := Line{Payload: bytes.TrimSpace(bytes.TrimLeft(text, byteOrderMark))}
	switch {
	case len(line.Payload) == 0:
		line.Err = errors.New("the line is empty")
	case !utf8.Valid(line.Payload):
		line.Err = errors.New("the line is not UTF-8")
	case line.Payload[0] != '{':
		line.Err = errors.New("the line is not a JSON object")
	default:
		line.Caller, line.Err = callerIn(line.Payload)
	}
	return line
}

func callerIn(object []byte) (Caller, error) {
	var members struct {
		Caller Caller `json:"caller"`
	}
	err := json.Unmarshal(object, &members)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return Caller{}, fmt.Errorf("the request's %q cannot be a JSON %s", wrong.Field, wrong.Value)
	}
	if err != nil {
		return Caller{}, fmt.Errorf("the line is not JSON: %w", err)
	}
	return members.Caller, nil
}
