package awk

import (
	"regexp"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/text/posixre"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

const maxCallDepth = 100

func (in *interpreter) eval(n *node) value {
	if n == nil {
		return value{}
	}
	switch n.op {
	case "value":
		return n.value
	case "list":
		return in.eval(n.args[0])
	case "variable", "index", "$":
		return in.place(n).get()
	case "=", "postfix":
		return in.update(n)
	case "regex":
		return in.matches(in.record.value, n.text)
	case "~":
		return in.matches(in.eval(n.args[0]), in.pattern(n.args[1]))
	case "!~":
		return truthValue(in.matches(in.eval(n.args[0]), in.pattern(n.args[1])).truth().Not())
	case "!":
		return truthValue(in.eval(n.args[0]).truth().Not())
	case "&&", "||":
		return in.logical(n)
	case "?":
		return in.choose(n)
	case "in":
		key, a := in.key(n.args), in.array(n.text)
		if a.vague || !engine.Known(key) && len(a.cells) > 0 {
			return unknown()
		}
		return truthValue(engine.StatusOf(a.cells[key] != nil))
	case "concat":
		joined := in.eval(n.args[0]).String() + in.eval(n.args[1]).String()
		in.c.SpendOn(joined)
		return text(joined)
	case "<", "<=", ">", ">=", "==", "!=":
		return compare(n.op, in.eval(n.args[0]), in.eval(n.args[1]))
	case "getline":
		return in.getline(n)
	case "call":
		if f, defined := in.functions[n.text]; defined {
			return in.call(n, f)
		}
		return in.builtin(n)
	}
	return arithmetic(n.op, in.eval(n.args[0]), in.eval(n.args[1]))
}

func (in *interpreter) evalAll(nodes []*node) []value {
	values := make([]value, len(nodes))
	for i, n := range nodes {
		values[i] = in.eval(n)
	}
	return values
}

// A place is something that can be assigned to, with its subscripts evaluated.
type place struct {
	in    *interpreter
	cell  *cell
	field *value
}

// place has neither cell nor field for NF.
func (in *interpreter) place(n *node) place {
	switch {
	case n.op == "$":
		return place{in: in, field: new(in.eval(n.args[0]))}
	case n.op == "index":
		return place{in: in, cell: in.element(in.array(n.text), in.key(n.args))}
	case n.op != "variable":
		return place{in: in, cell: &cell{value: in.eval(n)}}
	case n.text == "NF":
		return place{in: in}
	}
	return place{in: in, cell: in.variable(n.text)}
}

func (p place) get() value {
	switch {
	case p.cell != nil:
		return p.cell.value
	case p.field != nil:
		return p.in.field(*p.field)
	}
	return p.in.fieldCount()
}

func (p place) set(v value) {
	switch {
	case p.cell != nil:
		p.in.set(p.cell, v)
	case p.field != nil:
		p.in.setField(*p.field, v)
	default:
		p.in.setFieldCount(v)
	}
}

func (in *interpreter) assign(target *node, v value) { in.place(target).set(v) }

func (in *interpreter) update(n *node) value {
	if n.op == "postfix" {
		target := in.place(n.args[0])
		old := arithmetic("+", target.get(), number(0))
		target.set(arithmetic(n.text, old, number(1)))
		return old
	}
	v, target := in.eval(n.args[1]), in.place(n.args[0])
	if n.text != "" {
		v = arithmetic(n.text, target.get(), v)
	}
	target.set(v)
	return v
}

func (in *interpreter) logical(n *node) value {
	facing := func(truth engine.Status) engine.Status { // "and" is "or" with everything negated
		if n.op == "&&" {
			return truth.Not()
		}
		return truth
	}
	left, right := facing(in.eval(n.args[0]).truth()), engine.Failure
	in.when(left.Not(), func() flow { right = facing(in.eval(n.args[1]).truth()); return normal })
	return truthValue(facing(left.AnyOf(right)))
}

func (in *interpreter) choose(n *node) value {
	truth := in.eval(n.args[0]).truth()
	var yes, no value
	in.when(truth, func() flow { yes = in.eval(n.args[1]); return normal })
	in.when(truth.Not(), func() flow { no = in.eval(n.args[2]); return normal })
	switch {
	case truth == engine.Failure:
		return no
	case truth == engine.Success || yes == no:
		return yes
	}
	return unknown(yes, no)
}

func (in *interpreter) call(n *node, f function) value {
	if len(in.calls) >= maxCallDepth || in.calledLate[n.text] || (in.allowance.Spent() || !in.certain()) && slices.Contains(in.calls, n.text) {
		return unknown(in.evalAll(n.args)...)
	}
	in.calledLate[n.text] = in.c.Exhausted()
	locals := make(map[string]*cell, len(f.parameters))
	for i, name := range f.parameters {
		if locals[name] = (&cell{}); i < len(n.args) {
			locals[name].value = in.eval(n.args[i])
			if n.args[i].op == "variable" && locals[name].kind == unset { // it is an array, or may become one
				locals[name].array = in.array(n.args[i].text)
			}
		}
	}
	outer, strayed := in.locals, in.strayed
	in.locals, in.calls, in.returned = locals, append(in.calls, n.text), value{}
	left := in.settling(func() flow { return in.execute(f.body) })
	in.locals, in.calls = outer, in.calls[:len(in.calls)-1]
	if left > returning {
		in.pending = left
	}
	switch {
	case in.strayed && !strayed:
		return unknown(in.returned)
	case left != returning:
		return value{}
	}
	return in.returned
}

// pattern is the text of an operand that serves as a regular expression.
func (in *interpreter) pattern(n *node) string {
	if n.op == "regex" {
		return n.text
	}
	return in.eval(n).String()
}

func (in *interpreter) matches(v value, pattern string) value {
	if re := in.compile(pattern); re != nil && v.known() {
		in.c.SpendOn(v.s)
		return truthValue(engine.StatusOf(re.MatchString(v.String())))
	}
	return unknown(v, text(pattern))
}

// compile returns nil for a pattern that is unknown, invalid or beyond the model.
func (in *interpreter) compile(pattern string) *regexp.Regexp {
	flags, key := posixre.Extended|posixre.Lenient, " "+pattern
	if in.global("IGNORECASE").truth() == engine.Success {
		flags, key = flags|posixre.IgnoreCase, "i"+pattern
	}
	re, compiled := in.patterns[key]
	if !compiled && engine.Known(pattern) {
		in.c.Spend(4 + len(pattern)/16)
		re, _ = posixre.Compile(posixPattern(pattern), flags)
		in.patterns[key] = re
	}
	return re
}

// posixPattern expands the escapes that awk adds to extended regular expressions, which hold inside brackets too.
func posixPattern(pattern string) string {
	var out []byte
	class := -1 // where the open bracket's first member is in out
	var hyphen, bracket bool
	for i := 0; i < len(pattern); i++ {
		switch b := pattern[i]; {
		case b == '\\' && i+1 < len(pattern):
			i++
			switch at := strings.IndexByte(`ntrfv/"0`, pattern[i]); {
			case at >= 0:
				out = append(out, "\n\t\r\f\v/\"\x00"[at])
			case class < 0 && pattern[i] == 'y':
				out = append(out, `\b`...)
			case class < 0:
				out = append(out, b, pattern[i])
			case pattern[i] == '-':
				hyphen = true
			case pattern[i] == ']':
				bracket = true
			default:
				out = append(out, pattern[i])
			}
		case b == '[' && class < 0:
			if out = append(out, b); strings.HasPrefix(pattern[i+1:], "^") {
				out, i = append(out, '^'), i+1
			}
			class = len(out)
		case b == '[' && strings.HasPrefix(pattern[i:], "[:") && strings.Contains(pattern[i:], ":]"):
			size := strings.Index(pattern[i:], ":]") + 2
			out, i = append(out, pattern[i:i+size]...), i+size-1
		case b == ']' && class >= 0 && (len(out) > class || hyphen || bracket):
			if bracket { // POSIX wants it first, and a hyphen last
				out = slices.Insert(out, class, ']')
			}
			if hyphen {
				out = append(out, '-')
			}
			out, class, hyphen, bracket = append(out, b), -1, false, false
		default:
			out = append(out, b)
		}
	}
	return string(out)
}
