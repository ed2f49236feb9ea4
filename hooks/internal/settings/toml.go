package settings

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// A TOML is a settings file in TOML. Every line added to it ends in a comment
// with a tag, by which it is found again wherever the runtime has moved it.
type TOML struct {
	text
	lines []string // with their line ends
	tag   string
}

// ParseTOML reads a file in which lines are added and removed under a tag.
func ParseTOML(content []byte, tag string) (*TOML, error) {
	text, body, err := newText(content)
	if err != nil {
		return nil, err
	}
	if _, err := decodeTOML(body); err != nil {
		return nil, fmt.Errorf("it is not TOML: %w", err)
	}
	return &TOML{text: text, lines: slices.Collect(strings.Lines(body)), tag: " # " + tag}, nil
}

// ReadTOML returns a file's data as JSON, or nil if it cannot be understood.
func ReadTOML(content []byte) []byte {
	data, err := decodeTOML(strings.TrimPrefix(string(content), byteOrderMark))
	if err != nil {
		return nil
	}
	return Marshal(data)
}

func decodeTOML(body string) (map[string]any, error) {
	if strings.Count(body, "[")+strings.Count(body, "{") > maxBrackets {
		return nil, fmt.Errorf("it has more than %d tables and arrays", maxBrackets)
	}
	data := map[string]any{}
	err := toml.Unmarshal([]byte(body), &data)
	if positioned, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := positioned.Position()
		err = fmt.Errorf("line %d: %s", line, strings.TrimPrefix(err.Error(), "toml: "))
	}
	return data, err
}

// Bytes returns the file's content, or an error if what was added clashes with what was there.
func (d *TOML) Bytes() ([]byte, error) {
	body := strings.Join(d.lines, "")
	if _, err := decodeTOML(body); err != nil {
		return nil, fmt.Errorf("its tables are written in a form that cannot be added to (%w); write them under [headers]", err)
	}
	return []byte(d.mark + body), nil
}

// Append adds lines at the end. The first is a table's header.
func (d *TOML) Append(lines ...string) {
	if n := len(d.lines); n > 0 {
		d.lines[n-1] = d.endLine(d.lines[n-1])
		d.lines = append(d.lines, d.newline)
	}
	for _, line := range lines {
		d.lines = append(d.lines, line+d.tag+d.newline)
	}
}

// Set writes `key = value` in the table with the given header, in the place of any line that sets key there.
func (d *TOML) Set(header, key, value string) {
	setting := key + " = " + value
	at := slices.IndexFunc(d.lines, func(line string) bool { return isHeader(line) && strings.HasPrefix(bare(line), bare(header)) })
	if at < 0 {
		d.Append(header, setting)
		return
	}
	d.lines[at] = d.endLine(d.lines[at])
	for i := at + 1; i < len(d.lines) && !isHeader(d.lines[i]); i++ {
		if strings.HasPrefix(bare(d.lines[i]), key+"=") {
			d.lines[i] = setting + d.tag + d.newline
			return
		}
	}
	d.lines = slices.Insert(d.lines, at+1, setting+d.tag+d.newline)
}

// bare strips what may differ between two spellings of one key.
func bare(line string) string {
	return strings.NewReplacer(" ", "", "\t", "", `"`, "", "'", "", `\`, "").Replace(line)
}

func isHeader(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "[") }

// Remove deletes the tagged lines, but keeps a header under which others have put settings.
func (d *TOML) Remove() {
	var kept []string
	for i, line := range d.lines {
		switch {
		case !d.tagged(line):
			kept = append(kept, line)
		case !isHeader(line):
		case d.hasOthersSettings(d.lines[i+1:]):
			kept = append(kept, strings.Replace(line, d.tag, "", 1))
		case len(kept) > 0 && strings.TrimSpace(d.lines[i-1]) == "":
			kept = kept[:len(kept)-1]
		}
	}
	d.lines = kept
}

func (d *TOML) tagged(line string) bool {
	return strings.HasSuffix(strings.TrimRight(line, " \t\r\n"), d.tag)
}

func (d *TOML) hasOthersSettings(lines []string) bool {
	for _, line := range lines {
		if isHeader(line) {
			return false
		}
		if trimmed := strings.TrimSpace(line); trimmed != "" && trimmed[0] != '#' && !d.tagged(line) {
			return true
		}
	}
	return false
}

// QuoteTOML writes s as a TOML string, which escapes as JSON does but for DEL.
func QuoteTOML(s string) string { return strings.ReplaceAll(string(Marshal(s)), "\x7f", `\u007f`) }
