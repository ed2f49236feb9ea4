package awk

import (
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
)

const maxFields = 1 << 15

// A record is a known $0. An unknown one is just its text.
type record struct {
	text      string
	separator string   // FS when it was read
	fields    []string // nil until they are asked for
}

func (r *runner) record() value { return r.State(r, "record", "") }

func (r *runner) setRecord(s string, fields []string) {
	if engine.Known(s) {
		r.SetState(r, "record", &record{text: s, separator: r.setting("FS"), fields: fields})
	} else {
		r.SetState(r, "record", s)
	}
}

// fields returns false if they are not known.
func (r *runner) fields(v value) ([]string, bool) {
	rec, ok := v.(*record)
	if !ok {
		return nil, v == ""
	}
	if rec.fields == nil {
		rec.fields, ok = r.splitText(rec.text, rec.separator)
	}
	return rec.fields, ok
}

func (r *runner) splitText(s string, separator value) ([]string, bool) {
	switch {
	case !known(s, text(separator)):
		return nil, false
	case s == "":
		return nil, true
	case separator == " ":
		return strings.FieldsFunc(s, func(r rune) bool { return r == ' ' || r == '\t' || r == '\n' }), true
	case isText(separator) && len(text(separator)) <= 1:
		return strings.Split(s, text(separator)), true
	}
	spans, ok := r.search(s, text(separator))
	if !ok {
		return nil, false
	}
	var parts []string
	from := 0
	for _, span := range spans {
		if span[1] > span[0] {
			parts = append(parts, s[from:span[0]])
			from = span[1]
		}
	}
	return append(parts, s[from:]), true
}

func (r *runner) field(position value) value {
	at := integer(position)
	return interp.Map(r.record(), func(v value) value {
		if !known(position) || at < 0 {
			return interp.Blur(v, position)
		}
		if rec, ok := v.(*record); ok && at == 0 {
			return input(rec.text)
		}
		fields, ok := r.fields(v)
		switch {
		case at == 0:
			return v
		case !ok:
			return interp.Blur(v)
		case at > len(fields):
			return ""
		}
		return input(fields[at-1])
	})
}

func (r *runner) fieldCount() value {
	return interp.Map(r.record(), func(v value) value {
		if fields, ok := r.fields(v); ok {
			return interp.Int(len(fields))
		}
		return interp.Blur(v)
	})
}

func (r *runner) setField(position, v value) value {
	if known(position) && integer(position) == 0 {
		r.setRecord(text(v), nil)
		return v
	}
	r.rebuild(position, func(fields []string) []string {
		fields[integer(position)-1] = text(v)
		return fields
	})
	return v
}

func (r *runner) setFieldCount(count value) value {
	r.rebuild(count, func(fields []string) []string { return fields[:integer(count)] })
	return count
}

// rebuild edits a copy of the fields, of which there are at least count, and joins them into $0.
func (r *runner) rebuild(count value, edit func([]string) []string) {
	separator := r.setting("OFS")
	r.ForEach(r.record(), func(v value) value {
		old, ok := r.fields(v)
		size := max(len(old), integer(count))
		if !ok || !known(count) || integer(count) < 0 || size > maxFields || size*len(separator) > engine.MaxValueBytes {
			r.setRecord(interp.Blur(v, count), nil)
			return nil
		}
		fields := make([]string, size)
		copy(fields, old)
		fields = edit(fields)
		joined := engine.Bounded(strings.Join(fields, separator))
		r.c.SpendOn(joined)
		r.setRecord(joined, fields)
		return nil
	})
}
