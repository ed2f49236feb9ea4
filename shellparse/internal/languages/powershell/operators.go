package powershell

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/powershell/syntax"
)

func (f frame) binary(operator string, left, right value) value {
	switch comparison, caseSensitive := syntax.SplitComparison(operator); {
	case comparison != "":
		return f.comparison(comparison, caseSensitive, left, right)
	case operator == "not":
		return boolean(f.truth(left).Not())
	case operator == "fields":
		return f.eachText(left, func(s string) value { return array(f.items(interp.Fields(s, -1))) })
	case operator == "and":
		return boolean(f.truth(left).AllOf(f.truth(right)))
	case operator == "or":
		return boolean(f.truth(left).AnyOf(f.truth(right)))
	case operator == "is" || operator == "isnot" || operator == "xor":
		return boolean(engine.Undecided)
	case operator == "join":
		return interp.Map(f.text(right), func(separator value) value { return f.join(f.items(left), f.Text(separator)) })
	case operator == "+" && isArray(left): // with one list for all that the right side may be
		return array(slices.Concat(f.items(left), f.items(right)))
	}
	return interp.MapBoth(left, right, func(left, right value) value { return f.operate(operator, left, right) })
}

func (f frame) operate(operator string, left, right value) value {
	end, isTime := left.(time.Time)
	start, fromTime := right.(time.Time)
	switch {
	case left == interp.None && (operator == "??" || operator == "+"):
		return right
	case operator == "??" && isUnknown(left):
		return interp.Join(left, right)
	case operator == "??":
		return left
	case operator == "[]":
		return f.index(left, right)
	case operator == "as":
		return f.cast(string(f.typeOf(right)), left)
	case operator == "f":
		return f.eachText(left, func(template string) value { return f.format(template, f.items(right)) })
	case operator == "+" && isArray(left):
		return f.binary(operator, left, right)
	case operator == "+" && is[string](left):
		return f.Concat(left, f.text(right))
	case operator == "-" && isTime && fromTime:
		d := end.Sub(start)
		return openRecord("", nil, "TotalSeconds", d.Seconds(), "TotalMinutes", d.Minutes(), "TotalHours", d.Hours(), "TotalDays", d.Hours()/24)
	}
	a, leftOK := f.number(left)
	b, rightOK := f.number(right)
	switch result, ok := interp.Arithmetic(strings.Replace(operator, "%", "rem", 1), a, b); {
	case !leftOK || !rightOK || is[string](left) && operator == "*":
	case operator == "..":
		step := math.Copysign(1, b-a)
		return interp.RangeOf(interp.MaxItems, a, b+step, step)
	case ok:
		return result
	}
	return f.blur(left, right)
}

func (f frame) typeOf(v value) typeName {
	if name, ok := v.(typeName); ok {
		return name
	}
	return shortTypeName(f.flat(v))
}

// format is the -f operator. An item with a width or a format of its own is unknown.
func (f frame) format(template string, args list) value {
	return f.FormatFields(template, func(field string) value {
		if at, err := strconv.Atoi(field); err == nil {
			return f.text(f.itemAt(args, at))
		}
		return f.blur(array(args))
	})
}
