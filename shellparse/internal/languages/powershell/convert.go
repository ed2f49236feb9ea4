package powershell

import (
	"cmp"
	"math"
	"strings"
	"time"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/powershell/syntax"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

func (f frame) truth(v value) engine.Status {
	return interp.Test(v, func(v value) engine.Status {
		switch items := f.items(v); {
		case !interp.AllCertain(items):
			return engine.Undecided
		case len(items) == 1:
			return f.Truth(items[0].Value)
		default:
			return engine.StatusOf(len(items) > 0)
		}
	})
}

// boolean is never unknown, since that would stand for a PID too.
func boolean(status engine.Status) value {
	if status == engine.Undecided {
		return interp.Join(true, false)
	}
	return status == engine.Success
}

// text is what a value becomes in a string.
func (f frame) text(v value) value {
	return interp.Map(v, func(v value) value {
		if isArray(v) {
			return f.join(f.items(v), " ")
		}
		return f.scalarText(v)
	})
}

func (f frame) scalarText(v value) value {
	switch v := v.(type) {
	case flag:
		return "-" + string(v)
	case closure:
		return v.Text
	case process:
		if !v.cim {
			return "System.Diagnostics.Process (" + v.ProcessName() + ")"
		}
	case *object:
		if !interp.IsNone(v.Data) {
			return v.Data
		}
	}
	return f.Text(v)
}

// flat is text, which is unknown if it has alternatives.
func (f frame) flat(v value) string { return f.Text(f.text(v)) }

func (f frame) join(items list, separator string) value {
	return f.JoinText(mapItems(items, func(v value) value { return interp.Map(v, f.scalarText) }), separator)
}

// eachText applies a function to every known text that v may have.
func (f frame) eachText(v value, apply func(string) value) value {
	return interp.Map(f.text(v), func(s value) value {
		if isUnknown(s) {
			return interp.Blur(s)
		}
		return apply(f.Text(s))
	})
}

func (f frame) number(v value) (float64, bool) {
	switch v := v.(type) {
	case float64:
		return v, true
	case bool:
		return map[bool]float64{true: 1}[v], true
	}
	if s := strings.TrimSpace(f.Text(f.scalarText(v))); s != "" {
		return syntax.ParseNumber(s)
	}
	return 0, true
}

func (f frame) integer(v value) (int, bool) {
	n, ok := f.number(v)
	return int(math.RoundToEven(n)), ok && math.Abs(n) <= math.MaxInt32
}

func shortTypeName(name string) typeName {
	name, _, _ = strings.Cut(strings.ToLower(strings.Trim(name, "[]")), "[")
	return typeName(name[strings.LastIndexByte(name, '.')+1:])
}

// cast converts to a type. A conversion that would fail gives null.
func (f frame) cast(name string, v value) value {
	if element, isArray := strings.CutSuffix(name, "[]"); isArray {
		if is[string](v) && shortTypeName(element) == "char" {
			return array(f.Elements(v))
		}
		return array(mapItems(f.items(v), func(item value) value { return f.cast(element, item) }))
	}
	switch to := shortTypeName(name); to {
	case "void":
		return interp.None
	case "string":
		return f.text(v)
	case "bool", "boolean", "switch":
		return boolean(f.truth(v))
	case "array":
		return array(f.items(v))
	case "list", "arraylist", "hashset":
		return interp.Array(f.items(v))
	default:
		return interp.Map(v, func(v value) value { return f.castScalar(to, v) })
	}
}

func (f frame) castScalar(to typeName, v value) value {
	if isUnknown(v) {
		return interp.Blur(v)
	}
	switch to {
	case "int", "int32", "uint32", "long", "int64", "uint64", "int16", "uint16", "uint", "byte", "double", "float", "decimal":
		n, ok := f.number(v)
		if isArray(v) && !interp.AllCertain(f.items(v)) {
			return f.cast(string(to), interp.AnyOf(f.flatten(f.items(v))))
		} else if !ok {
			return interp.None
		}
		if to == "double" || to == "float" || to == "decimal" {
			return n
		}
		return math.RoundToEven(n)
	case "char":
		if is[float64](v) {
			return f.Format(v, "", 'c')
		}
	case "pscustomobject", "psobject":
		if table := hashtable(v); table != nil {
			return interp.NewObject(tree.Record, f.Items(table))
		}
	case "datetime", "timespan", "type", "version":
		if !is[time.Time](v) {
			return f.blur(v)
		}
	case "regex", "wmiclass", "wmisearcher":
		return openRecord(string(to), f.flat(v))
	case "wmi":
		if _, key, found := strings.Cut(strings.ToLower(f.flat(v)), "win32_process"); found {
			return collapse(f.queryProcesses("Handle" + key[max(0, strings.IndexByte(key, '=')):]))
		}
		return unknown
	}
	return cmp.Or(v, interp.None)
}
