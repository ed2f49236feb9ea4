package powershell

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/powershell/syntax"
)

func (f frame) binary(operator string, left, right value) value {
	left, right = f.plain(left), f.plain(right)
	switch comparison, caseSensitive := syntax.SplitComparison(operator); {
	case comparison != "":
		return f.comparison(comparison, caseSensitive, left, right)
	case operator == "and":
		return boolean(truth(left).AllOf(truth(right)))
	case operator == "or":
		return boolean(truth(left).AnyOf(truth(right)))
	case operator == "is" || operator == "isnot" || operator == "xor":
		return boolean(engine.Undecided)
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
	items, isList := left.(list)
	s, isString := left.(string)
	end, isTime := left.(time.Time)
	start, fromTime := right.(time.Time)
	switch {
	case left == nil && (operator == "??" || operator == "+"):
		return right
	case operator == "??" && isUnknown(left):
		return either(left, right)
	case operator == "??":
		return left
	case operator == "as":
		return f.cast(string(typeOf(right)), left)
	case operator == "f":
		return eachText(left, func(template string) value { return f.format(template, f.items(right)) })
	case operator == "+" && isList:
		return bounded(slices.Concat(f.items(items), f.items(right)))
	case operator == "+" && isString:
		f.c.SpendOn(s)
		return fromText(engine.Text(s).Concat(text(right)))
	case operator == "-" && isTime && fromTime:
		d := end.Sub(start)
		return openRecord(nil, "TotalSeconds", d.Seconds(), "TotalMinutes", d.Minutes(), "TotalHours", d.Hours(), "TotalDays", d.Hours()/24)
	}
	a, leftOK := number(left)
	b, rightOK := number(right)
	if !leftOK || !rightOK || isString && operator == "*" {
		return blur(left, right)
	}
	return f.arithmetic(operator, a, b)
}

func typeOf(v value) typeName {
	if name, ok := v.(typeName); ok {
		return name
	}
	return shortTypeName(flat(v))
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
	for _, parts := range f.compile(`([^{}]+)|(\{)\{|(\})\}|\{([^}]*)\}?`, true).FindAllStringSubmatch(template, -1) {
		piece := engine.Text(parts[1] + parts[2] + parts[3])
		if at, err := strconv.Atoi(parts[4]); err == nil {
			piece = text(itemAt(args, at))
		} else if parts[4] != "" {
			piece = engine.Text(blur(args))
		}
		result = result.Concat(piece)
		f.c.Spend(1 + len(result.Alternatives()[0])/128)
	}
	return fromText(result)
}
