package awk

import (
	"fmt"
	"math"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

const builtins = " length substr index split sub gsub gensub match sprintf tolower toupper int sqrt exp log system close fflush "

// builtin gives an unknown value for a function that is not modelled, such as rand.
func (in *interpreter) builtin(n *node) value {
	switch count := len(n.args); {
	case n.text == "length":
		return in.length(n.args)
	case n.text == "split" && count >= 2:
		return in.splitInto(n.args)
	case (n.text == "sub" || n.text == "gsub") && count >= 2:
		return in.substitute(n.args, n.text == "gsub")
	case n.text == "gensub" && count >= 3:
		return in.gensub(n.args)
	case n.text == "match" && count >= 2:
		return in.match(n.args)
	}
	args := in.evalAll(n.args)
	for _, arg := range args {
		in.c.SpendOn(arg.s)
	}
	switch {
	case n.text == "fflush":
		return number(0)
	case len(args) == 0:
	case n.text == "sprintf":
		formatted := format(args[0].String(), args[1:])
		in.c.SpendOn(formatted)
		return text(formatted)
	case n.text == "system":
		return in.system(args[0].String())
	case n.text == "close":
		return in.close(args[0].String())
	case allKnown(args...) && among(builtins, n.text):
		return pureFunction(n.text, args)
	}
	for _, arg := range n.args { // asort and its kin rewrite their arrays
		if arg.op == "variable" && in.variable(arg.text).kind == unset {
			in.array(arg.text).vague = true
		}
	}
	return unknown(args...)
}

func pureFunction(name string, args []value) value {
	switch s, x := args[0].String(), args[0].number(); {
	case name == "substr" && len(args) >= 2:
		from, size := max(args[1].count(), 1), len(s)
		if len(args) > 2 {
			size = args[2].count()
		}
		from = min(from-1, len(s))
		return text(s[from : from+min(max(size, 0), len(s)-from)])
	case name == "index" && len(args) == 2:
		return integer(1 + strings.Index(s, args[1].String()))
	case name == "tolower":
		return text(strings.ToLower(s))
	case name == "toupper":
		return text(strings.ToUpper(s))
	case name == "int":
		return number(math.Trunc(x))
	case name == "sqrt":
		return number(math.Sqrt(x))
	case name == "exp":
		return number(math.Exp(x))
	case name == "log":
		return number(math.Log(x))
	}
	return unknown()
}

func (in *interpreter) length(args []*node) value {
	v := in.record.value
	if len(args) > 0 {
		v = in.eval(args[0])
	}
	if len(args) > 0 && args[0].op == "variable" && v.kind == unset {
		if a := in.array(args[0].text); !a.vague {
			return integer(len(a.cells))
		}
		return unknown()
	}
	if !v.known() {
		return unknown(v)
	}
	return integer(len(v.String()))
}

func (in *interpreter) splitInto(args []*node) value {
	subject, separator, a := in.eval(args[0]), in.global("FS").String(), in.array(args[1].text)
	if len(args) > 2 {
		separator = in.pattern(args[2])
	}
	parts, ok := in.splitText(subject.String(), separator, len(args) > 2 && args[2].op == "regex")
	if in.fill(a, parts); !ok {
		a.vague = true
		return unknown(subject)
	}
	return integer(len(parts))
}

func (in *interpreter) match(args []*node) value {
	subject, re := in.eval(args[0]), in.compile(in.pattern(args[1]))
	start, size, groups := number(0), number(-1), &array{}
	if len(args) > 2 {
		groups = in.array(args[2].text)
	}
	in.fill(groups, nil)
	in.c.Spend(len(subject.s) / bytesPerSearchStep)
	if re == nil || !subject.known() {
		start, size, groups.vague = unknown(subject), unknown(subject), true
	} else if span := re.FindStringSubmatchIndex(subject.String()); span != nil {
		start, size = integer(span[0]+1), integer(span[1]-span[0])
		for i := 0; i < len(span); i += 2 {
			if span[i] >= 0 {
				groups.cells[integer(i/2).String()] = &cell{value: input(subject.String()[span[i]:span[i+1]])}
			}
		}
	}
	in.set(in.global("RSTART"), start)
	in.set(in.global("RLENGTH"), size)
	return start
}

// subject is a substitution's optional last argument.
func (in *interpreter) subject(args []*node, at int) place {
	if len(args) > at {
		return in.place(args[at])
	}
	return place{in: in, field: new(number(0))}
}

func (in *interpreter) substitute(args []*node, global bool) value {
	pattern, replacement, target := in.pattern(args[0]), in.eval(args[1]), in.subject(args, 2)
	result, count := in.replace(target.get(), pattern, replacement.String(), false, func(nth int) bool { return global || nth == 1 })
	if count.truth() != engine.Failure {
		target.set(result)
	}
	return count
}

func (in *interpreter) gensub(args []*node) value {
	pattern, replacement, how := in.pattern(args[0]), in.eval(args[1]), in.eval(args[2])
	global := strings.HasPrefix(strings.ToLower(how.String()), "g")
	result, _ := in.replace(in.subject(args, 3).get(), pattern, replacement.String(), true, func(nth int) bool { return global || nth == max(1, how.count()) })
	if !how.known() {
		return unknown(how, result)
	}
	return result
}

func (in *interpreter) replace(subject value, pattern, template string, withGroups bool, wanted func(nth int) bool) (result, count value) {
	re, s := in.compile(pattern), subject.String()
	if re == nil || !subject.known() {
		return unknown(subject), unknown(subject)
	}
	in.c.Spend(len(s) / bytesPerSearchStep)
	var out []byte
	copied, replaced := 0, 0
	for i, span := range re.FindAllStringSubmatchIndex(s, -1) {
		if !wanted(i + 1) {
			continue
		}
		out, copied, replaced = append(out, s[copied:span[0]]...), span[1], replaced+1
		for at := 0; at < len(template) && len(out) <= 2*engine.MaxValueBytes; at++ {
			escaped := template[at] == '\\' && at+1 < len(template)
			switch next := template[min(at+1, len(template)-1)]; {
			case template[at] == '&':
				out = append(out, s[span[0]:span[1]]...)
			case escaped && (next == '&' || next == '\\'):
				out, at = append(out, next), at+1
			case escaped && withGroups && next >= '0' && next <= '9':
				if group := 2 * int(next-'0'); group < len(span) && span[group] >= 0 {
					out = append(out, s[span[group]:span[group+1]]...)
				}
				at++
			default:
				out = append(out, template[at])
			}
		}
	}
	in.c.Spend(replaced / 2)
	return text(string(out) + s[copied:]), integer(replaced)
}

// format is printf's. An unknown argument leaves the text around it known.
func format(layout string, args []value) string {
	const maxSpecBytes, maxWidth = 12, 9999
	next := func() (v value) {
		if len(args) > 0 {
			v, args = args[0], args[1:]
		}
		return v
	}
	var out strings.Builder
	for out.Len() <= 2*engine.MaxValueBytes {
		before, after, found := strings.Cut(layout, "%")
		rest := strings.TrimLeft(after, "-+ #.*"+digits)
		if out.WriteString(before); !found || rest == "" {
			break
		}
		spec := "%" + after[:len(after)-len(rest)]
		for strings.Contains(spec, "*") {
			spec = strings.Replace(spec, "*", integer(min(max(next().count(), -maxWidth), maxWidth)).String(), 1)
		}
		if rest = strings.TrimPrefix(rest, "l"); rest == "" || len(spec) > maxSpecBytes {
			return out.String() + engine.Unknown
		}
		if layout = rest[1:]; rest[0] == '%' {
			out.WriteByte('%')
		} else {
			out.WriteString(formatOne(spec, rest[0], next()))
		}
	}
	return out.String()
}

func formatOne(spec string, verb byte, v value) string {
	if !v.known() && verb == 's' {
		return v.s
	} else if !v.known() {
		return unknown(v).s
	}
	switch n, numeric := v.parsed(); verb {
	case 's':
		return fmt.Sprintf(spec+"s", v.String())
	case 'd', 'i', 'u':
		return fmt.Sprintf(spec+"d", int64(n))
	case 'o', 'x', 'X':
		return fmt.Sprintf(spec+string(verb), int64(n))
	case 'g', 'G':
		if !strings.Contains(spec, ".") {
			spec += ".6"
		}
		fallthrough
	case 'e', 'E', 'f':
		return fmt.Sprintf(spec+string(verb), n)
	case 'c':
		if numeric {
			return fmt.Sprintf(spec+"s", []byte{byte(v.count())})
		}
		return fmt.Sprintf(spec+"s", v.s[:min(1, len(v.s))])
	}
	return engine.Unknown
}
