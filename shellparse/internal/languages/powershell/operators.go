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

func (f frame) binary(operator string, left, right value) value {
	left, right = f.plain(left), f.plain(right)
	switch comparison, caseSensitive := syntax.SplitComparison(operator); {
	case comparison != "":
		return f.comparison(comparison, caseSensitive, left, right)
	case operator == "xor":
		if truth(left) == engine.Undecided || truth(right) == engine.Undecided {
			return boolean(engine.Undecided)
		}
		return truth(left) != truth(right)
	case operator == "join":
		result := text(right).Bind(func(separator string) engine.Value { return join(f.items(left), separator) })
		f.c.SpendOn(result.Alternatives()[0])
		return fromText(result)
	}
	return each(left, func(left value) value {
		return each(right, func(right value) value { return f.operate(operator, left, right) })
	})
}

func (f frame) operate(operator string, left, right value) value {
	switch operator {
	case "??":
		if left == nil {
			return right
		} else if isUnknown(left) {
			return either(left, right)
		}
		return left
	case "as":
		return f.cast(string(f.typeOf(right)), left)
	case "is":
		return boolean(isOfType(left, f.typeOf(right)))
	case "isnot":
		return boolean(isOfType(left, f.typeOf(right)).Not())
	case "f":
		return eachText(left, func(template string) value { return f.format(template, f.items(right)) })
	case "+":
		if sum, ok := f.concatenate(left, right); ok {
			return sum
		}
	}
	if result, ok := onTimes(operator, left, right); ok {
		return result
	}
	a, leftOK := number(left)
	b, rightOK := number(right)
	if _, repeats := left.(string); !leftOK || !rightOK || repeats && operator == "*" {
		return blur(left, right)
	}
	return f.arithmetic(operator, a, b)
}

func (f frame) typeOf(v value) typeName {
	if name, ok := v.(typeName); ok {
		return name
	}
	return shortTypeName(flat(v))
}

func isOfType(v value, name typeName) engine.Status {
	switch v := v.(type) {
	case nil:
		return engine.Failure
	case string:
		if engine.Known(v) && name != "object" {
			return engine.StatusOf(name == "string")
		}
	case process:
		if name == "process" {
			return engine.StatusOf(!v.cim)
		}
	}
	return engine.Undecided
}

func (f frame) concatenate(left, right value) (value, bool) {
	switch left := left.(type) {
	case nil:
		return right, true
	case list:
		return bounded(slices.Concat(f.items(left), f.items(right))), true
	case string:
		f.c.SpendOn(left)
		return fromText(engine.Text(left).Concat(text(right))), true
	case *object:
		if other, ok := right.(*object); ok && left.kind == hashtable {
			sum := f.copyOf(left, hashtable)
			for _, name := range f.fieldNames(other) {
				f.setField(sum, name, f.field(other, name))
			}
			return sum, true
		}
	}
	return nil, false
}

func onTimes(operator string, left, right value) (value, bool) {
	moment, ok := left.(time.Time)
	switch right := right.(type) {
	case time.Time:
		return moment.Sub(right), ok && operator == "-"
	case time.Duration:
		if operator == "-" {
			right = -right
		}
		return moment.Add(right), ok
	}
	return nil, false
}

func (f frame) arithmetic(operator string, a, b float64) value {
	result := math.NaN()
	switch operator {
	case "+":
		result = a + b
	case "-":
		result = a - b
	case "*":
		result = a * b
	case "/":
		result = a / b
	case "%":
		result = math.Mod(a, b)
	case "band":
		result = float64(int64(a) & int64(b))
	case "bor":
		result = float64(int64(a) | int64(b))
	case "bxor":
		result = float64(int64(a) ^ int64(b))
	case "..":
		if !(math.Abs(b-a) < maxItems) {
			return list{unknown}
		}
		numbers := make(list, int(math.Abs(b-a))+1)
		for i := range numbers {
			numbers[i] = a + math.Copysign(float64(i), b-a)
		}
		return f.items(numbers)
	}
	if math.IsNaN(result) || math.IsInf(result, 0) {
		return unknown
	}
	return result
}

// format is the -f operator. An item with a width or a format of its own is unknown.
func (f frame) format(template string, args list) value {
	var result engine.Value
	for template != "" {
		piece := engine.Text(template[:1])
		if at := strings.IndexAny(template, "{}"); at != 0 {
			plain := template
			if at > 0 {
				plain = template[:at]
			}
			piece, template = engine.Text(plain), template[len(plain):]
		} else if strings.HasPrefix(template, "{{") || strings.HasPrefix(template, "}}") {
			template = template[2:]
		} else {
			var item string
			item, template, _ = strings.Cut(template[1:], "}")
			if piece = engine.Text(blur(args)); strings.Trim(item, "0123456789") == "" {
				at, _ := strconv.Atoi(item)
				piece = text(itemAt(args, at))
			}
		}
		result = result.Concat(piece)
		f.c.Spend(1 + len(result.Alternatives()[0])/128)
	}
	return fromText(result)
}
