package powershell

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/powershell/syntax"
)

// commonParameters are those of every cmdlet, in the grammar of parseParameters.
const commonParameters = "verbose,vb! debug,db! erroraction,ea warningaction,wa informationaction,infa progressaction,proga " +
	"errorvariable,ev warningvariable,wv informationvariable,iv outvariable,ov outbuffer,ob pipelinevariable,pv whatif,wi! confirm,cf!"

// An argument is a value, a -name, or -name:value.
type argument struct {
	name     string
	value    value
	hasValue bool
}

func positional(values list) []argument {
	args := make([]argument, len(values))
	for i, v := range values {
		v, _ = unwrap(v)
		args[i] = argument{value: v, hasValue: true}
	}
	return args
}

func (f frame) arguments(elements []syntax.Element) []argument {
	var args []argument
	for _, e := range elements {
		if variable, ok := e.Value.(*syntax.Variable); ok && variable.Splat {
			args = append(args, f.splat(f.eval(variable))...)
		} else {
			args = append(args, argument{e.Parameter, f.eval(e.Value), e.Value != nil})
		}
	}
	return args
}

func (f frame) splat(v value) (args []argument) {
	for _, alternative := range alternatives(v) {
		if table, ok := alternative.(*object); ok && table.kind == hashtable {
			for _, name := range f.fieldNames(table) {
				args = append(args, argument{name, f.field(table, name), true})
			}
			continue
		}
		for _, arg := range positional(f.items(alternative)) {
			if name, ok := arg.value.(flag); ok {
				arg = argument{name: string(name)}
			}
			args = append(args, arg)
		}
	}
	return args
}

type parameter struct {
	names                       []string
	isSwitch, byPlace, takesAll bool
}

// parseParameters reads parameters between spaces. Each has its aliases after commas, and then "!" if it
// is a switch, "@" if it may be given by position, or "*" if it takes every argument that is left.
func parseParameters(grammar string) (parameters []parameter) {
	for spec := range strings.FieldsSeq(grammar) {
		names := strings.TrimRight(spec, "!@*")
		mark := spec[len(names):]
		parameters = append(parameters, parameter{strings.Split(names, ","), mark == "!", mark == "@" || mark == "*", mark == "*"})
	}
	return parameters
}

// findParameter takes a whole name, or else a prefix that fits only one parameter.
func findParameter(parameters []parameter, given string) (found *parameter, ambiguous bool) {
	for i, p := range parameters {
		if slices.Contains(p.names, given) {
			return &parameters[i], false
		}
	}
	for i, p := range parameters {
		if slices.ContainsFunc(p.names, func(name string) bool { return strings.HasPrefix(name, given) }) {
			if found != nil {
				return nil, true
			}
			found = &parameters[i]
		}
	}
	return found, false
}

// A binding is arguments matched to parameters.
type binding struct {
	values  map[string]value // by each parameter's first name
	unbound list
}

func (b binding) has(name string) bool {
	_, given := b.values[name]
	return given
}

// on reports whether a switch is certainly on.
func (b binding) on(name string) bool { return truth(b.values[name]) == engine.Success }

func (b binding) text(name string) string { return flat(b.values[name]) }

// first returns the value of the first of some parameters that was given.
func (b binding) first(names ...string) value {
	for _, name := range names {
		if b.has(name) {
			return b.values[name]
		}
	}
	return nil
}

func bind(args []argument, parameters, common []parameter) binding {
	b := binding{values: map[string]value{}}
	var loose list
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg.name == "" {
			loose = append(loose, arg.value)
			continue
		}
		p, ambiguous := findParameter(parameters, strings.ToLower(arg.name))
		if p == nil && !ambiguous {
			p, _ = findParameter(common, strings.ToLower(arg.name))
		}
		valueFollows := !arg.hasValue && i+1 < len(args) && args[i+1].name == ""
		switch {
		case arg.name == "-":
		case p != nil && p.isSwitch && !arg.hasValue:
			b.values[p.names[0]] = true
		case p != nil && valueFollows:
			i++
			b.set(p.names[0], args[i].value)
		case p != nil && arg.hasValue:
			b.set(p.names[0], arg.value)
		case valueFollows:
			i++
			b.unbound = append(b.unbound, flag(arg.name), args[i].value)
		case arg.hasValue:
			b.unbound = append(b.unbound, flag(arg.name), arg.value)
		default:
			b.unbound = append(b.unbound, flag(arg.name))
		}
	}
	b.bindByPlace(loose, parameters)
	return b
}

// set allows for a parameter that comes twice because the splatted table has alternatives.
func (b *binding) set(name string, v value) {
	if b.has(name) {
		v = either(b.values[name], v)
	}
	b.values[name] = v
}

func (b *binding) bindByPlace(loose list, parameters []parameter) {
	for _, p := range parameters {
		switch {
		case len(loose) == 0 || !p.byPlace || b.has(p.names[0]):
		case p.takesAll && len(loose) > 1:
			b.values[p.names[0]], loose = bounded(loose), nil
		default:
			b.values[p.names[0]], loose = loose[0], loose[1:]
		}
	}
	b.unbound = bounded(append(loose, b.unbound...))
}
