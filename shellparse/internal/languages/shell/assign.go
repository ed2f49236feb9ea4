package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

func (e *expander) assign(a *syntax.Assign) {
	if a.Name == nil {
		return
	}
	name := a.Name.Value
	if a.Array != nil {
		e.assignArray(name, a)
		return
	}
	text, old := e.literal(a.Value), ""
	if a.Append && a.Index == nil && e.get(name).attributes&array != 0 {
		e.setList(name, append(slices.Clip(e.binding(name).values), e.c.Own(text)))
		return
	}
	if a.Append {
		old = strings.Join(e.named(name, a.Index).values, "")
	}
	if e.get(e.dereference(name)).attributes&integer != 0 {
		old, text = "", calculate(e.evaluateText(old), "+", e.evaluateText(text)).String()
	}
	e.assignElement(name, a.Index, e.c.Own(e.c.Fit(old+text)))
}

func (e *expander) assignElement(name string, index syntax.ArithmExpr, text string) {
	if index == nil {
		e.set(name, text)
		return
	}
	b := e.binding(name)
	e.c.Spend(len(b.values) / 16)
	e.bind(name, b.with(e.key(name, index), engine.Bounded(text)))
	e.markArray(name, true)
}

func (e *expander) assignArray(name string, a *syntax.Assign) {
	b := binding{values: []string{}}
	if a.Append {
		old := e.binding(name)
		b = binding{values: append(b.values, old.values...), keys: slices.Clone(old.keys)}
	}
	size := len(strings.Join(b.values, ""))
	for _, element := range a.Array.Elems {
		if element.Index != nil {
			e.c.Spend(len(b.values) / 16)
			b = b.with(e.key(name, element.Index), e.c.Own(e.literal(element.Value)))
			continue
		}
		for _, value := range e.fields([]*syntax.Word{element.Value}) {
			if size += len(value); len(b.values) >= maxFields || size > engine.MaxValueBytes {
				if b.openEnded() {
					break
				}
				value = e.c.Outran("a list")
			}
			if b.keys != nil {
				b.keys = append(b.keys, b.nextKey())
			}
			b.values = append(b.values, e.c.Own(value))
		}
	}
	e.c.Spend(len(b.values) / 16)
	if e.dialect == model.Zsh && e.get(name).attributes&associative != 0 && b.keys == nil {
		pairs := b.values
		b = binding{values: []string{}, keys: []string{}}
		for pair := range slices.Chunk(pairs, 2) {
			b.keys = append(b.keys, pair[0])
			b.values = append(b.values, pair[len(pair)-1])
		}
	}
	e.bind(name, b)
	e.markArray(name, true)
}

func (s *shell) declareClause(c engine.Context, clause *syntax.DeclClause) {
	s.expand(c, func(e *expander) {
		for _, temporary := range clause.Assigns {
			e.literal(temporary.Value)
		}
		d := declaration{expander: e, command: clause.Variant.Value}
		for _, a := range clause.Args {
			if a.Name != nil {
				d.declare(a)
			} else {
				d.words(e.fields([]*syntax.Word{a.Value}))
			}
		}
	})
	s.status = engine.Success
}

// A declaration is one run of declare, local, export or the like.
type declaration struct {
	*expander
	command, flags string
}

// words takes operands that came from expansion, or from a parser that knows no declarations.
func (d *declaration) words(words []string) {
	for _, word := range words {
		name, value, assigns := strings.Cut(word, "=")
		switch {
		case strings.HasPrefix(word, "-"):
			d.flags += word
		case isName(name):
			quoted := &syntax.Word{Parts: []syntax.WordPart{&syntax.SglQuoted{Value: value}}}
			d.declare(&syntax.Assign{Name: &syntax.Lit{Value: name}, Naked: !assigns, Value: quoted})
		}
	}
}

func (d *declaration) declare(a *syntax.Assign) {
	name, exports := a.Name.Value, d.command == "export"
	has := func(flag string) bool { return strings.Contains(d.flags, flag) }
	switch {
	case has("f") || has("F") || has("p"):
		if exports || has("x") {
			d.exportFunction(name)
		}
		return
	case exports && has("n"):
		d.vars.Set(name, variable{bindings: d.get(name).bindings})
		return
	}
	if local := !exports && d.command != "readonly" && !has("g"); local && d.function != nil && d.function.save(d.shell, name) && a.Naked && d.dialect != model.Sh {
		d.vars.Set(name, unset)
	}
	d.mark(name, integer.when(has("i"))|associative.when(has("A")))
	if !a.Naked {
		d.assign(a)
	}
	d.mark(name, exported.when(exports || has("x"))|reference.when(has("n"))|readOnly.when(d.command == "readonly" || has("r")))
}

func (s *shell) unset(c engine.Context, args []string) {
	options := engine.ParseOptions(args, "+ f v n")
	for _, operand := range options.Operands {
		name, subscript, indexed := strings.Cut(strings.TrimSuffix(operand, "]"), "[")
		switch {
		case indexed:
			s.expand(c, func(e *expander) { s.bind(name, e.binding(name).without(e.key(name, literalWord(subscript)))) })
		case options.Has("f") || !options.Has("v") && !s.get(name).mayBeSet() && s.get(functionsKey+name).mayBeSet():
			s.vars.Set(functionsKey+name, unset)
		case isName(name) && name != "PPID" && s.get(name).attributes&readOnly == 0:
			s.vars.Set(name, unset)
		}
	}
}
