package settings

import (
	"bytes"
	"errors"
	"strings"
)

const byteOrderMark = "\xef\xbb\xbf"

// text is how a file was saved.
type text struct {
	mark    string // a byte-order mark, or none
	newline string
}

func newText(content []byte) (t text, body string, err error) {
	if bytes.IndexByte(content, 0) >= 0 || bytes.HasPrefix(content, []byte("\xff\xfe")) || bytes.HasPrefix(content, []byte("\xfe\xff")) {
		return t, "", errors.New("it is UTF-16 or binary; save it as UTF-8")
	}
	body, marked := strings.CutPrefix(string(content), byteOrderMark)
	if marked {
		t.mark = byteOrderMark
	}
	t.newline = "\n"
	if strings.Contains(body, "\r\n") {
		t.newline = "\r\n"
	}
	return t, body, nil
}

func (t text) endLine(body string) string {
	if body == "" || strings.HasSuffix(body, "\n") {
		return body
	}
	return body + t.newline
}

// IsBlank reports whether content has neither a setting nor a comment.
func IsBlank(content []byte) bool {
	body := strings.TrimSpace(strings.TrimPrefix(string(content), byteOrderMark))
	return body == "" || body == "{}"
}
