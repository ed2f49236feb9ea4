package settings

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A YAMLList is one list of names in a YAML file, under a top-level section and a key:
//
//	SECTION:
//	  KEY:
//	    - NAME
//
// It changes only that list's lines, so comments and layout survive. What it cannot be sure of
// (an alias, a flow mapping) is an error. A YAML library would slow the start of every hook call.
type YAMLList struct {
	Section, Key string
}

// yamlFile is a file's lines, and where the list is among them. An index is -1 for what is missing.
type yamlFile struct {
	text
	lines        []string // with their line ends
	section, key int
	items        []yamlItem
	bracket      int // where a flow list opens in the key's line, or -1
}

// A yamlItem is a name, and the bytes of its line that go when it does.
type yamlItem struct {
	name             string
	line, start, end int
}

// Has reports whether the list has a name.
func (l YAMLList) Has(content []byte, name string) (bool, error) {
	file, err := l.parse(content)
	return err == nil && file.find(name) >= 0, err
}

// Add puts a name first in the list, unless it is there. The name must need no quotes.
func (l YAMLList) Add(content []byte, name string) ([]byte, error) {
	file, err := l.parse(content)
	if err != nil || file.find(name) >= 0 {
		return content, err
	}
	if file.section < 0 {
		file.section = file.insert(len(file.lines), 0, l.Section+":")
	}
	if file.key < 0 {
		indent := file.childIndent(file.section)
		file.setValue(file.section, "")
		file.key = file.insert(file.section+1, indent, l.Key+":")
	}
	if file.bracket < 0 {
		file.setValue(file.key, "")
		file.insert(file.key+1, file.childIndent(file.key), "- "+name)
		return file.bytes(), nil
	}
	if len(file.items) > 0 {
		name += ", "
	}
	line := file.lines[file.key]
	file.lines[file.key] = line[:file.bracket+1] + name + line[file.bracket+1:]
	return file.bytes(), nil
}

// Remove takes a name out, and with it a key and a section that are left empty.
func (l YAMLList) Remove(content []byte, name string) ([]byte, error) {
	file, err := l.parse(content)
	if err != nil || file.find(name) < 0 {
		return content, err
	}
	item := file.items[file.find(name)]
	line := file.lines[item.line]
	file.lines[item.line] = line[:item.start] + line[item.end:]
	if strings.TrimSpace(file.lines[item.line]) == "" {
		file.lines = slices.Delete(file.lines, item.line, item.line+1)
	}
	if file.bracket < 0 {
		file.dropIfEmpty(file.key, "[]")
		file.dropIfEmpty(file.section, "{}")
	}
	return l.Remove(file.bytes(), name) // it may be there twice
}

func (l YAMLList) parse(content []byte) (*yamlFile, error) {
	text, body, err := newText(content)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(body) == "{}" {
		body = ""
	}
	file := &yamlFile{text: text, lines: slices.Collect(strings.Lines(body)), key: -1, bracket: -1}
	file.section, err = file.findKey(file.topLevel(), 0, l.Section)
	if err != nil || file.section < 0 {
		return file, err
	}
	value := valueOf(file.lines[file.section])
	if !isYAMLNull(value) && value != "{}" {
		return nil, fmt.Errorf("line %d: %s is not a plain block; write its keys one to a line", file.section+1, l.Section)
	}
	file.key, err = file.findKey(file.below(file.section), file.childIndent(file.section), l.Key)
	if err != nil || file.key < 0 {
		return file, err
	}
	if !file.readItems() {
		return nil, fmt.Errorf("line %d: %s.%s is not a plain list; write it as \"- NAME\" lines", file.key+1, l.Section, l.Key)
	}
	return file, nil
}

// topLevel lists the lines that hold data, without the mark that may start the document.
func (f *yamlFile) topLevel() []int {
	var rows []int
	for row, line := range f.lines {
		data := dataOf(line)
		if data != "" && (len(rows) > 0 || data != "---" && data[0] != '%') {
			rows = append(rows, row)
		}
	}
	return rows
}

// below lists the lines that hold a key's value. A list's dashes may be level with its key.
func (f *yamlFile) below(key int) []int {
	var rows []int
	level := indentOf(f.lines[key])
	for row := key + 1; row < len(f.lines); row++ {
		line := f.lines[row]
		if dataOf(line) == "" {
			continue
		}
		if indentOf(line) < level || indentOf(line) == level && !isDashed(line) {
			break
		}
		rows = append(rows, row)
	}
	return rows
}

func (f *yamlFile) childIndent(key int) int {
	if rows := f.below(key); len(rows) > 0 {
		return indentOf(f.lines[rows[0]])
	}
	return indentOf(f.lines[key]) + 2
}

// findKey returns the line of a key in a block mapping. Of two the later counts, as in Python.
func (f *yamlFile) findKey(rows []int, indent int, key string) (int, error) {
	found := -1
	merged := false
	for i, row := range rows {
		line := f.lines[row]
		data := dataOf(line)
		name, _, isKey := strings.Cut(data+" ", ": ")
		opensMapping := isKey && indentOf(line) == indent && !isDashed(line) && !strings.ContainsAny(data[:1], "{[")
		switch {
		case i == 0 && !opensMapping, indentOf(line) == 0 && (strings.HasPrefix(data+" ", "--- ") || data == "..."):
			return -1, fmt.Errorf("line %d: expected \"KEY: VALUE\", in a single document", row+1)
		case !opensMapping:
		case unquote(name) == key:
			found = row
		case name == "<<":
			merged = true
		}
	}
	if found < 0 && merged {
		return -1, errors.New(key + " may come from a merge (<<); write it out")
	}
	return found, nil
}

// readItems reports whether the key's value is a list of plain or quoted names.
func (f *yamlFile) readItems() bool {
	value := valueOf(f.lines[f.key])
	if strings.HasPrefix(value, "[") {
		return f.readFlowItems()
	}
	for _, row := range f.below(f.key) {
		line := f.lines[row]
		if !isDashed(line) {
			return false
		}
		end := len(line) - len(strings.TrimLeft(line[indentOf(line)+len(dataOf(line)):], " \t"))
		f.items = append(f.items, yamlItem{unquote(dataOf(line)[1:]), row, indentOf(line), end})
	}
	return isYAMLNull(value)
}

func (f *yamlFile) readFlowItems() bool {
	f.bracket = strings.Index(f.lines[f.key], "[")
	start := f.bracket + 1
	for row := f.key; row < len(f.lines); row++ {
		line := f.lines[row]
		data, _, closed := strings.Cut(line[start:indentOf(line)+len(dataOf(line))], "]")
		if strings.ContainsAny(data, "[{#") {
			return false
		}
		for _, field := range strings.SplitAfter(data, ",") {
			name := unquote(strings.TrimSuffix(field, ","))
			if strings.ContainsAny(name, `"'`) { // a comma or a bracket inside quotes
				return false
			}
			end := start + len(field)
			if name != "" {
				spaced := len(line) - len(strings.TrimPrefix(line[end:], " "))
				f.items = append(f.items, yamlItem{name, row, start + indentOf(field), spaced})
			}
			start = end
		}
		if closed {
			return true
		}
		start = 0
	}
	return false
}

func (f *yamlFile) find(name string) int {
	return slices.IndexFunc(f.items, func(item yamlItem) bool { return item.name == name })
}

// insert adds a line, and returns its index.
func (f *yamlFile) insert(row, indent int, data string) int {
	if row > 0 {
		f.lines[row-1] = f.endLine(f.lines[row-1])
	}
	f.lines = slices.Insert(f.lines, row, strings.Repeat(" ", indent)+data+f.newline)
	return row
}

// setValue replaces what follows a key on its line, and keeps a comment.
func (f *yamlFile) setValue(key int, value string) {
	line := f.lines[key]
	end := indentOf(line) + len(dataOf(line))
	f.lines[key] = strings.TrimRight(line[:end-len(valueOf(line))]+" ", " ") + strings.TrimRight(" "+value, " ") + line[end:]
}

// dropIfEmpty removes a key that has no value. One with a comment stays, with the empty value.
func (f *yamlFile) dropIfEmpty(key int, empty string) {
	switch {
	case len(f.below(key)) > 0:
	case strings.Contains(f.lines[key], "#"):
		f.setValue(key, empty)
	default:
		f.lines = slices.Delete(f.lines, key, key+1)
	}
}

func (f *yamlFile) bytes() []byte { return []byte(f.mark + strings.Join(f.lines, "")) }

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// dataOf is a line without its indentation and its comment.
func dataOf(line string) string {
	data := line[indentOf(line):]
	for i := range len(data) {
		if data[i] == '#' && (i == 0 || data[i-1] <= ' ') {
			data = data[:i]
			break
		}
	}
	return strings.TrimRight(data, " \t\r\n")
}

func valueOf(line string) string {
	_, value, _ := strings.Cut(dataOf(line), ":")
	return strings.TrimSpace(value)
}

func isDashed(line string) bool { return strings.HasPrefix(dataOf(line)+" ", "- ") }

func isYAMLNull(value string) bool {
	return value == "" || value == "~" || strings.EqualFold(value, "null")
}

func unquote(scalar string) string {
	scalar = strings.TrimSpace(scalar)
	last := len(scalar) - 1
	if last > 0 && scalar[0] == scalar[last] && strings.ContainsAny(scalar[:1], `"'`) {
		return scalar[1:last]
	}
	return scalar
}
