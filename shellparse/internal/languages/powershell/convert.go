package powershell

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/powershell/syntax"
)

func truth(v value) engine.Status {
	switch v := v.(type) {
	case nil:
		return engine.Failure
	case bool:
		return engine.StatusOf(v)
	case float64:
		return engine.StatusOf(v != 0)
	case string:
		if !engine.Known(v) {
			return engine.Undecided
		}
		return engine.StatusOf(v != "")
	case oneOf:
		status := truth(v[0])
		for _, alternative := range v[1:] {
			status = status.Or(truth(alternative))
		}
		return status
	case list:
		if !allCertain(v) {
			return engine.Undecided
		}
		if len(v) == 1 {
			return truth(v[0])
		}
		return engine.StatusOf(len(v) > 0)
	}
	return engine.Success
}

func boolean(status engine.Status) value {
	if status == engine.Undecided {
		return oneOf{true, false}
	}
	return status == engine.Success
}

// text is what a value becomes in a string.
func text(v value) engine.Value {
	switch v := v.(type) {
	case oneOf:
		result := text(v[0])
		for _, alternative := range v[1:] {
			result = result.Or(text(alternative))
		}
		return result
	case list:
		return join(v, " ")
	}
	return engine.Text(scalarText(v))
}

func scalarText(v value) string {
	switch v := v.(type) {
	case nil:
		return ""
	case string:
		return v
	case flag:
		return "-" + string(v)
	case bool:
		if v {
			return "True"
		}
		return "False"
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case closure:
		return v.Text
	case process:
		if !v.cim {
			return "System.Diagnostics.Process (" + v.ProcessName() + ")"
		}
	case *object:
		if v.text != nil {
			return flat(v.text)
		}
	}
	return unknown
}

func flat(v value) string { return text(v).Flat() }

func join(items list, separator string) engine.Value {
	if allCertain(items) && !slices.ContainsFunc(items, is[oneOf]) {
		var joined strings.Builder
		for i := 0; i < len(items) && joined.Len() <= engine.MaxValueBytes; i++ {
			if i > 0 {
				joined.WriteString(separator)
			}
			joined.WriteString(flat(items[i]))
		}
		return engine.Text(joined.String())
	}
	if len(items) > 4*engine.MaxAlternatives {
		return engine.Text(blur(items))
	}
	var joined engine.Value
	for _, item := range items {
		v, _ := unwrap(item)
		longer := joined.Concat(engine.Text(separator)).Concat(text(v))
		if _, optional := item.(maybe); optional {
			longer = longer.Or(joined)
		}
		joined = longer
	}
	return joined.Map(func(s string) string { return strings.TrimPrefix(s, separator) })
}

func fromText(v engine.Value) value { return anyOf(listOf(v.Alternatives())) }

// eachText applies a function to every known text that v may have.
func eachText(v value, apply func(string) value) value {
	return each(fromText(text(v)), func(s value) value {
		if isUnknown(s) {
			return blur(s)
		}
		return apply(flat(s))
	})
}

func number(v value) (float64, bool) {
	switch v := v.(type) {
	case nil:
		return 0, true
	case float64:
		return v, true
	case bool:
		if v {
			return 1, true
		}
		return 0, true
	case string, *object:
		if s := strings.TrimSpace(scalarText(v)); s != "" {
			return syntax.ParseNumber(s)
		}
		return 0, true
	}
	return 0, false
}

func integer(v value) (int, bool) {
	n, ok := number(v)
	return int(math.RoundToEven(n)), ok && math.Abs(n) <= math.MaxInt32
}

func shortTypeName(name string) typeName {
	name, _, _ = strings.Cut(strings.ToLower(strings.Trim(name, "[]")), "[")
	return typeName(name[strings.LastIndexByte(name, '.')+1:])
}

// cast converts to a type. A conversion that would fail gives null.
func (f frame) cast(name string, v value) value {
	if element, isArray := strings.CutSuffix(name, "[]"); isArray {
		if s, ok := v.(string); ok && shortTypeName(element) == "char" && engine.Known(s) {
			return bounded(listOf(strings.Split(s, "")))
		}
		return mapItems(f.items(v), func(item value) value { return f.cast(element, item) })
	}
	switch to := shortTypeName(name); to {
	case "void":
		return nil
	case "string":
		return fromText(text(v))
	case "bool", "boolean", "switch":
		return boolean(truth(v))
	case "array":
		return f.items(v)
	case "list", "arraylist", "hashset":
		return newCollection(f.items(v))
	default:
		return each(v, func(v value) value { return f.castScalar(to, v) })
	}
}

func (f frame) castScalar(to typeName, v value) value {
	if isUnknown(v) {
		return blur(v)
	}
	switch to {
	case "int", "int32", "uint32", "long", "int64", "uint64", "int16", "uint16", "uint", "byte", "double", "float", "decimal":
		n, ok := number(v)
		if items, isList := v.(list); isList && !allCertain(items) {
			return each(anyOf(leaves(items)), func(v value) value { return f.castScalar(to, v) })
		} else if !ok {
			return nil
		}
		if to == "double" || to == "float" || to == "decimal" {
			return n
		}
		return math.RoundToEven(n)
	case "char":
		if n, ok := v.(float64); ok {
			return string(rune(n))
		}
	case "pscustomobject", "psobject":
		if o, ok := v.(*object); ok {
			copied := &object{kind: customObject, text: o.text, open: o.open}
			for _, name := range f.fieldNames(o) {
				copied.add(name, f.field(o, name))
			}
			return copied
		}
	case "datetime", "timespan", "type", "version":
		if _, isTime := v.(time.Time); !isTime {
			return blur(v)
		}
	case "regex", "wmiclass", "wmisearcher":
		return &object{kind: string(to), text: v, open: true}
	case "wmi":
		if _, key, found := strings.Cut(strings.ToLower(flat(v)), "win32_process"); found {
			return collapse(f.queryProcesses("Handle" + key[max(0, strings.IndexByte(key, '=')):]))
		}
		return unknown
	}
	return v
}

// mapItems applies a function to each item, and keeps what is uncertain so.
func mapItems(items list, apply func(value) value) list {
	result := make(list, 0, len(items))
	for _, item := range items {
		v, certain := unwrap(item)
		result = keep(result, apply(v), sure(certain))
	}
	return bounded(result)
}
