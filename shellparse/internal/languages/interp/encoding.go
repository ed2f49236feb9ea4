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
func (m *Machine) JSON(v Value) string {
	var out strings.Builder
	m.writeJSON(&out, v, 0)
	return out.String()
}

func (m *Machine) writeJSON(out *strings.Builder, v Value, depth int) {
	o, nested := v.(*Object)
	switch {
	case out.Len() > engine.MaxValueBytes:
	case nested && depth < maxValueDepth:
		m.writeItems(out, o, depth)
	case IsNone(v):
		out.WriteString("null")
	case isScalar(v) && !IsUnknown(v):
		encoder := json.NewEncoder(&trimmed{out})
		encoder.SetEscapeHTML(false)
		if encoder.Encode(v) != nil {
			out.WriteString("null")
		}
	default:
		out.WriteString(Blur(v))
	}
}

// trimmed drops the newline with which a JSON encoder ends.
type trimmed struct{ out *strings.Builder }

func (t *trimmed) Write(data []byte) (int, error) {
	t.out.Write(data[:len(data)-1])
	return len(data), nil
}

func isScalar(v Value) bool {
	switch v.(type) {
	case string, float64, bool:
		return true
	}
	return false
}

func (m *Machine) writeItems(out *strings.Builder, o *Object, depth int) {
	brackets := "[]"
	if o.Kind.Keyed() {
		brackets = "{}"
	}
	out.WriteByte(brackets[0])
	for i, item := range m.Items(o) {
		if out.Len() > engine.MaxValueBytes {
			return
		}
		if m.ctx.Spend(i % 2); i > 0 {
			out.WriteString(", ")
		}
		if item.Key != nil {
			m.writeJSON(out, m.Text(item.Key), depth)
			out.WriteString(": ")
		}
		m.writeJSON(out, item.Value, depth+1)
	}
	out.WriteByte(brackets[1])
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
