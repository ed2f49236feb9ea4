package interp

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// ParseJSON reads text, making its objects of a kind. It throws if the text is no JSON.
func (m *Machine) ParseJSON(text string, kind tree.Kind) Value {
	if !engine.Known(text) {
		m.Risk()
		return Blur(text)
	}
	if !json.Valid([]byte(text)) {
		return m.Throw("JSONDecodeError")
	}
	m.ctx.Spend(len(text) / itemsPerStep)
	return decodeJSON(json.NewDecoder(strings.NewReader(text)), kind)
}

// decodeJSON keeps the order of keys. Its input is valid, which bounds the depth.
func decodeJSON(decoder *json.Decoder, kind tree.Kind) Value {
	token, _ := decoder.Token()
	open, nested := token.(json.Delim)
	if token == nil {
		return None
	} else if !nested {
		return token
	}
	var items []Item
	for decoder.More() {
		var item Item
		if open == '{' {
			item.Key, _ = decoder.Token()
		}
		item.Value = decodeJSON(decoder, kind)
		items = append(items, item)
	}
	_, _ = decoder.Token() // the closing bracket
	if open == '[' {
		return Array(items)
	}
	return NewObject(kind, items)
}

// JSON writes v. What is not known of it is unknown in the text.
func (m *Machine) JSON(v Value) string { return m.json(v, 0) }

func (m *Machine) json(v Value, depth int) string {
	switch v := v.(type) {
	case nil, tree.Null:
		return "null"
	case bool, float64:
		return strings.ToLower(m.Text(v))
	case string:
		if !IsUnknown(v) {
			return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`).Replace(v) + `"`
		}
	case *Object:
		if depth == maxValueDepth || depth > 0 && m.ctx.Exhausted() {
			return engine.Dropped
		}
		var parts []string
		for _, item := range m.Items(v) {
			part := m.json(item.Value, depth+1)
			if item.Key != nil {
				part = m.json(m.Text(item.Key), depth) + ": " + part
			}
			m.ctx.Spend(1)
			parts = append(parts, m.Text(m.charge(part)))
		}
		if v.Kind.Keyed() {
			return "{" + strings.Join(parts, ", ") + "}"
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return Blur(v)
}

// Decode undoes "base64" or "hex". Any other encoding is one of characters, and leaves text as it is.
func Decode(text, encoding string) string {
	var data []byte
	var err error
	switch encoding {
	case "base64", "base64url":
		bare := strings.NewReplacer("-", "+", "_", "/", "=", "", " ", "").Replace(text)
		data, err = base64.RawStdEncoding.DecodeString(bare)
	case "hex":
		data, err = hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	default:
		return text
	}
	if err != nil {
		return Blur(text)
	}
	return string(data)
}

// Encode is the opposite of Decode.
func Encode(text, encoding string) string {
	switch {
	case encoding != "base64" && encoding != "hex":
		return text
	case !engine.Known(text):
		return Blur(text)
	case encoding == "hex":
		return hex.EncodeToString([]byte(text))
	}
	return base64.StdEncoding.EncodeToString([]byte(text))
}
