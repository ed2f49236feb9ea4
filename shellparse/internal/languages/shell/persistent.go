package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// The kinds of a kept binding. A kept variable's kind is its attributes, and its items are its bindings.
const (
	keptUnset = "unset"
	keptKeyed = "keyed"
)

// resume evaluates a command in the shell that persists.
func (s *shell) resume(c engine.Context, source engine.Source, persistent *engine.Persistent) engine.Result {
	s.persistent = persistent
	s.status = engine.Undecided
	s.setOption("expand_aliases", persistent.Interactive)
	for name, kept := range persistent.Before.Names {
		s.vars.Set(name, restoreVariable(kept))
	}
	if dirs := persistent.Before.Dirs; len(dirs) > 0 {
		s.vars.Set(dirKey, anyOf(dirs))
	}
	start := s.vars.Mark()
	return s.asProcess(c, func() {
		s.script(c, source, false)
		names := map[string]model.Kept{}
		for name, v := range s.vars.Changes(start) {
			if name != dirKey && !strings.HasPrefix(name, trapsKey) { // a trap is judged when it is set
				names[name] = keepVariable(name, v)
			}
		}
		c.Keep(names, s.get(dirKey).value())
	})
}

func keepVariable(name string, v variable) model.Kept {
	kept := model.Kept{Kind: strconv.Itoa(int(v.attributes))}
	for _, b := range v.bindings {
		if strings.HasPrefix(name, aliasesKey) {
			b.values = b.values[:min(len(b.values), 1)] // its line has been read by now
		}
		kept.Items = append(kept.Items, keepBinding(b))
	}
	return kept
}

func keepBinding(b binding) (kept model.Kept) {
	switch f := b.function; {
	case f != nil && f.body == nil:
		return f.kept
	case f != nil:
		return engine.KeepCode(f.source(), f.home, int(f.body.Pos().Line()))
	case b.values == nil:
		kept.Kind = keptUnset
	case b.keys != nil:
		kept.Kind = keptKeyed
	}
	for i, value := range b.values {
		kept.Items = append(kept.Items, model.Kept{Text: value})
		if b.keys != nil {
			kept.Items[i].Name = b.keys[i]
		}
	}
	return kept
}

func restoreVariable(kept model.Kept) variable {
	if len(kept.Items) == 0 {
		return anyOf([]string{engine.Unknown})
	}
	flags, _ := strconv.ParseUint(kept.Kind, 10, 8)
	v := variable{attributes: attributes(flags)}
	for _, item := range kept.Items {
		v.bindings = append(v.bindings, restoreBinding(item))
	}
	return v
}

func restoreBinding(kept model.Kept) binding {
	switch kept.Kind {
	case keptUnset:
		return binding{}
	case model.KeptCode:
		return binding{function: &function{kept: kept, home: engine.HomeOf(kept), file: kept.File}}
	}
	b := binding{values: []string{}}
	for _, item := range kept.Items {
		if item.Kind == model.KeptUnknown {
			item.Text = engine.Unknown
		}
		b.values = append(b.values, item.Text)
		if kept.Kind == keptKeyed {
			b.keys = append(b.keys, item.Name)
		}
	}
	return b
}

// parseKept reads a function of an earlier command, which is put off until it is called.
func (s *shell) parseKept(c engine.Context, f *function) {
	const mostLines = 1 << 16
	text := strings.Repeat("\n", min(max(f.kept.Line-1, 0), mostLines)) + f.kept.Text
	statements, text, err := parse(c, text, s.dialect)
	if err != nil {
		c.Enter("function", f.home).Unparsed(engine.Source{Dialect: s.dialect, Text: text}, err)
	}
	f.text = text
	f.body = &syntax.Stmt{Cmd: &syntax.Block{Stmts: statements}}
	if len(statements) == 1 {
		f.body = statements[0]
	}
}

// endShell notes that this process ends itself. A file on disk is given the benefit of the doubt,
// since what gets sourced is full of exits that are never reached: see blameFile.
func (s *shell) endShell(c engine.Context, how, words string) {
	switch {
	case c.Persistent() == nil || s.awaitsSignal:
	case c.Typed():
		c.EndShell(how, words)
	default:
		s.endInFile = func() { c.EndShell(how, words) }
	}
}

// blameFile follows a typed command. It reports a file's end of the shell if no path came back from there.
func (s *shell) blameFile() {
	if s.endInFile != nil && s.vars.Ended() {
		s.endInFile()
	}
	s.endInFile = nil
}

// readsOwnTerminal reports whether the persistent shell takes its commands past standard input.
func (s *shell) readsOwnTerminal() bool { return s.dialect == model.Zsh && s.persistent.Interactive }

// failsOnItsOwn reports whether `set -e` goes by a command's status, rather than by those of its parts.
func failsOnItsOwn(command syntax.Command) bool {
	switch command := command.(type) {
	case *syntax.CallExpr, *syntax.Subshell, *syntax.TestClause, *syntax.ArithmCmd, *syntax.LetClause:
		return true
	case *syntax.BinaryCmd:
		return command.Op == syntax.Pipe || command.Op == syntax.PipeAll
	}
	return false
}
