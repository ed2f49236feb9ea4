// Package settings edits other programs' settings files and leaves all else in
// them as it was: comments, order, indentation, line ends, mode and symlinks.
package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/guardctl/guardctl/hooks/internal/payload"
)

// Each stands, in a path, for every element of an array.
const Each = "*"

// maxBrackets bounds the parser's recursion.
const maxBrackets = 20000

// A JSON is a settings file in JSON, perhaps with comments and trailing commas.
type JSON struct {
	text
	root   hujson.Value
	indent string // one level; empty in a file that is all on one line
}

// ParseJSON reads a file that holds one object. A file with no value in it counts as an empty object.
func ParseJSON(content []byte) (*JSON, error) {
	text, body, err := newText(content)
	if err != nil {
		return nil, err
	}
	if strings.Count(body, "[")+strings.Count(body, "{") > maxBrackets {
		return nil, fmt.Errorf("it has more than %d objects and arrays", maxBrackets)
	}
	// The parser wants a line end after a last comment. Bytes takes it off again.
	root, err := hujson.Parse([]byte(body + "\n"))
	if err != nil {
		var retry error
		if root, retry = hujson.Parse([]byte(text.endLine(body) + "{}" + text.newline + "\n")); retry != nil {
			return nil, fmt.Errorf("it is not JSON: %s", strings.TrimPrefix(err.Error(), "hujson: "))
		}
	}
	object, ok := root.Value.(*hujson.Object)
	if !ok {
		return nil, errors.New("it is not a JSON object")
	}
	doc := &JSON{text: text, root: root, indent: "  "}
	if len(object.Members) > 0 {
		doc.indent, _ = indentation(object.Members[0].Name.BeforeExtra)
	}
	return doc, nil
}

// ReadJSON returns a file's data, or nil if it cannot be understood.
func ReadJSON(content []byte) payload.Value {
	doc, err := ParseJSON(content)
	if err != nil {
		return nil
	}
	return doc.Data()
}

// Bytes returns the file's content.
func (d *JSON) Bytes() []byte {
	return []byte(d.mark + strings.TrimSuffix(string(d.root.Pack()), "\n"))
}

// Data returns the file as plain JSON.
func (d *JSON) Data() payload.Value { return plain(d.root) }

func plain(v hujson.Value) payload.Value {
	v = v.Clone()
	v.Minimize()
	return v.Pack()
}

// Set gives the member at path a value, and makes the objects that lead to it.
func (d *JSON) Set(path []string, value any) error {
	found, depth, err := d.reach(path, value)
	if found != nil {
		d.overwrite(found, depth, value)
	}
	return err
}

// Put adds item to the array at path, in the place of the first element that stale accepts.
func (d *JSON) Put(path []string, item any, stale func(payload.Value) bool) error {
	found, depth, err := d.reach(path, []any{item})
	if found == nil {
		return err
	}
	array, ok := found.Value.(*hujson.Array)
	if !ok {
		return fmt.Errorf("%q is not an array", strings.Join(path, "."))
	}
	for i := range array.Elements {
		if stale(plain(array.Elements[i])) {
			d.overwrite(&array.Elements[i], depth+1, item)
			return nil
		}
	}
	var last *hujson.Value
	if n := len(array.Elements); n > 0 {
		last = &array.Elements[n-1]
	}
	element := d.render(item, depth+1)
	element.BeforeExtra, element.AfterExtra = d.makeRoom(last, &array.AfterExtra, depth)
	array.Elements = append(array.Elements, element)
	return nil
}

// reach returns the value at path and its depth. If there is none it puts fresh there and returns nil.
func (d *JSON) reach(path []string, fresh any) (*hujson.Value, int, error) {
	at := &d.root
	for depth, key := range path {
		object, ok := at.Value.(*hujson.Object)
		if !ok && !isNull(at) {
			return nil, 0, fmt.Errorf("%q is not an object", strings.Join(path[:depth], "."))
		}
		if !ok {
			d.overwrite(at, depth, nest(path[depth:], fresh))
			return nil, 0, nil
		}
		i := memberIndex(object, key)
		if i < 0 {
			d.addMember(object, depth, key, nest(path[depth+1:], fresh))
			return nil, 0, nil
		}
		at = &object.Members[i].Value
	}
	if isNull(at) {
		d.overwrite(at, len(path), fresh)
		return nil, 0, nil
	}
	return at, len(path), nil
}

func isNull(v *hujson.Value) bool { return v.Value.Kind() == 'n' }

func nest(path []string, value any) any {
	for _, key := range slices.Backward(path) {
		value = map[string]any{key: value}
	}
	return value
}

// memberIndex finds the last member with a name, which is the one that the runtimes use.
func memberIndex(object *hujson.Object, name string) int {
	for i, member := range slices.Backward(object.Members) {
		if member.Name.Value.(hujson.Literal).String() == name {
			return i
		}
	}
	return -1
}

func (d *JSON) addMember(object *hujson.Object, depth int, key string, value any) {
	var last *hujson.Value
	if n := len(object.Members); n > 0 {
		last = &object.Members[n-1].Value
	}
	member := hujson.ObjectMember{Name: hujson.Value{Value: hujson.String(key)}, Value: d.render(value, depth+1)}
	member.Name.BeforeExtra, member.Value.AfterExtra = d.makeRoom(last, &object.AfterExtra, depth)
	if d.indent != "" {
		member.Value.BeforeExtra = hujson.Extra(" ")
	}
	object.Members = append(object.Members, member)
}

// makeRoom returns what goes before and after a new last item. Comments that
// followed the old last item stay with it, and so does a trailing comma's style.
func (d *JSON) makeRoom(last *hujson.Value, closing *hujson.Extra, depth int) (before, after hujson.Extra) {
	comments, space := splitExtra(*closing)
	lineBreak := d.lineBreak(depth + 1)
	if lineBreak == "" && comments != "" {
		lineBreak = d.newline
	}
	if !strings.Contains(space, "\n") && d.indent != "" {
		space = d.lineBreak(depth)
	}
	*closing = hujson.Extra(space)
	if last != nil && last.AfterExtra != nil {
		after = hujson.Extra{} // which hujson prints as a trailing comma
	}
	return hujson.Extra(comments + lineBreak), after
}

func splitExtra(extra hujson.Extra) (comments, space string) {
	comments = strings.TrimRight(string(extra), " \t\r\n")
	return comments, string(extra[len(comments):])
}

func indentation(extra hujson.Extra) (string, bool) {
	_, space := splitExtra(extra)
	i := strings.LastIndexByte(space, '\n')
	if i < 0 {
		return "", false
	}
	return space[i+1:], true
}

func (d *JSON) lineBreak(depth int) string {
	if d.indent == "" {
		return ""
	}
	return d.newline + strings.Repeat(d.indent, depth)
}

// overwrite replaces a value unless it already means the same.
func (d *JSON) overwrite(at *hujson.Value, depth int, value any) {
	if rendered := d.render(value, depth); canonical(plain(*at)) != canonical(plain(rendered)) {
		at.Value = rendered.Value
	}
}

// canonical undoes the changes of order and escaping that a runtime makes when it saves its settings.
func canonical(data []byte) string {
	var value any
	_ = json.Unmarshal(data, &value)
	return string(Marshal(value))
}

func (d *JSON) render(value any, depth int) hujson.Value {
	data := Marshal(value)
	if d.indent != "" {
		var indented bytes.Buffer
		_ = json.Indent(&indented, data, strings.Repeat(d.indent, depth), d.indent)
		data = bytes.ReplaceAll(indented.Bytes(), []byte("\n"), []byte(d.newline))
	}
	rendered, _ := hujson.Parse(data)
	return rendered
}

// Marshal encodes plain data as compact JSON in which <, > and & stand for themselves.
func Marshal(value any) []byte {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // fails only for channels, functions and cycles
	return bytes.TrimSuffix(data.Bytes(), []byte("\n"))
}
