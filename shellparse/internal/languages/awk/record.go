package awk

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

const maxFields = 1 << 15

// fields splits $0 when it is first asked to. It returns false if they are not known.
func (in *interpreter) fields() ([]string, bool) {
	if !in.record.known() {
		return nil, false
	}
	if !in.isSplit {
		var ok bool
		if in.split, ok = in.splitText(in.record.s, in.recordSeparator, false); !ok {
			return nil, false
		}
		in.isSplit = true
	}
	return in.split, true
}

func (in *interpreter) splitText(s, separator string, isRegex bool) ([]string, bool) {
	switch {
	case !engine.Known(s) || !engine.Known(separator):
		return nil, false
	case s == "":
		return nil, true
	case separator == " " && !isRegex:
		return strings.FieldsFunc(s, func(r rune) bool { return r == ' ' || r == '\t' || r == '\n' }), true
	case len(separator) <= 1 && !isRegex:
		return strings.Split(s, separator), true
	}
	re := in.compile(separator)
	if re == nil {
		return nil, false
	}
	in.c.Spend(len(s) / bytesPerSearchStep)
	var parts []string
	from := 0
	for _, span := range re.FindAllStringIndex(s, -1) {
		if span[1] > span[0] {
			parts, from = append(parts, s[from:span[0]]), span[1]
		}
	}
	return append(parts, s[from:]), true
}

func (in *interpreter) setRecord(s string) {
	in.set(&in.record, input(engine.Bounded(s)))
	in.isSplit, in.recordSeparator = false, in.global("FS").String()
}

func (in *interpreter) field(index value) value {
	if index.known() && index.count() == 0 {
		return in.record.value
	}
	fields, ok := in.fields()
	switch at := index.count(); {
	case !ok || !index.known() || at < 0:
		return unknown(in.record.value, index)
	case at > len(fields):
		return text("")
	default:
		return input(fields[at-1])
	}
}

func (in *interpreter) fieldCount() value {
	if fields, ok := in.fields(); ok {
		return integer(len(fields))
	}
	return unknown(in.record.value)
}

func (in *interpreter) setField(index, v value) {
	if index.known() && index.count() == 0 {
		in.setRecord(v.String())
		return
	}
	in.rebuild(index, func(fields []string) []string {
		fields = append(fields, make([]string, max(0, index.count()-len(fields)))...)
		fields[index.count()-1] = v.String()
		return fields
	})
}

func (in *interpreter) setFieldCount(count value) {
	in.rebuild(count, func(fields []string) []string {
		return append(fields, make([]string, max(0, count.count()-len(fields)))...)[:count.count()]
	})
}

// rebuild edits the fields, which will reach a position, and joins them into $0.
func (in *interpreter) rebuild(position value, edit func([]string) []string) {
	fields, ok := in.fields()
	separator := in.global("OFS").String()
	if !ok || !position.known() || position.count() < 0 || position.count() > maxFields || len(separator)*max(len(fields), position.count()) > engine.MaxValueBytes {
		in.setRecord(unknown(in.record.value, position).s)
		return
	}
	fields = edit(slices.Clone(fields))
	in.setRecord(strings.Join(fields, separator))
	in.split, in.isSplit = fields, true
}

// cutRecord takes the next record off some text. One with an unknown part may be any number of records.
func (in *interpreter) cutRecord(rest *string) (record string, found bool) {
	separator, all := in.global("RS").String(), *rest
	if separator == "" {
		all, separator = strings.Trim(all, "\n"), "\n\n+"
	}
	if all == "" {
		return "", false
	}
	if len(separator) == 1 {
		record, *rest, _ = strings.Cut(all, separator)
	} else if re := in.compile(separator); re == nil {
		record, *rest = engine.UnknownFrom(all, separator), ""
	} else if span := re.FindStringIndex(all); span != nil && span[1] > span[0] {
		record, *rest = all[:span[0]], all[span[1]:]
	} else {
		record, *rest = all, ""
	}
	return record, true
}
