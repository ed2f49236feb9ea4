package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// nested returns the inner part of ${${a}...} or ${$(command)...}, which may be a list.
func (e *expander) nested(part syntax.WordPart, quoted bool) parameter {
	_, isCommand := part.(*syntax.CmdSubst)
	if isCommand && quoted {
		return one(e.joined(part))
	}
	b := builder{c: e.c, splits: true, nestedInQuotes: quoted}
	e.parts(&b, []syntax.WordPart{part}, false)
	b.flush()
	inner := parameter{values: []string{}, list: "*"}
	for _, f := range b.fields {
		inner.values = append(inner.values, f.String())
	}
	if len(inner.values) == 1 && !isCommand && !b.hadList {
		inner.list = ""
	}
	return inner
}

// keysOf is ${(k)a} or ${(kv)a}. A plain array has only its values.
func keysOf(b binding, withValues bool) parameter {
	if b.keys == nil {
		return parameter{b.values, "*"}
	}
	p := parameter{list: "*"}
	for i, key := range b.keys {
		p.values = append(p.values, key)
		if withValues {
			p.values = append(p.values, b.values[i])
		}
	}
	return p
}

// subscripted selects, counting from 1, an element or a range of a list, or else of a string's characters.
func (e *expander) subscripted(p parameter, index syntax.ArithmExpr) parameter {
	if index == nil || listIndex(index) != "" {
		p.list = cmp.Or(listIndex(index), p.list)
		return p
	}
	items := p.values
	if p.list == "" {
		items = strings.Split(strings.Join(p.values, ""), "")
	}
	e.c.Spend(len(items) / 64)
	word, isPlain := index.(*syntax.Word)
	from, to, isRange := strings.Cut(e.literal(word), ",")
	first := e.evaluateText(from)
	last := first
	if isRange {
		last = e.evaluateText(to)
	}
	if !isPlain || !first.known() || !last.known() || slices.ContainsFunc(items, engine.IsUnknown) {
		return one(engine.UnknownFrom(p.values...))
	}
	position := func(n number) int {
		if n.value < 0 {
			n.value += int64(len(items)) + 1
		}
		return int(min(max(n.value, 0), int64(len(items))+1))
	}
	end := min(position(last), len(items))
	items = items[min(max(position(first)-1, 0), end):end]
	switch {
	case len(items) == 0:
		return parameter{}
	case isRange && p.list != "":
		return parameter{items, p.list}
	}
	return one(strings.Join(items, ""))
}

// flagged applies the flags of ${(flags)name}, but for those that take effect as the value is selected.
func (e *expander) flagged(flags string, p parameter) parameter {
	for flags != "" {
		flag, argument := flags[0], "\n"
		flags = flags[1:]
		if (flag == 's' || flag == 'j') && flags != "" {
			argument, flags, _ = strings.Cut(flags[1:], strings.NewReplacer("(", ")", "[", "]", "{", "}").Replace(flags[:1]))
			argument = engine.Unescape(argument)
		}
		text := strings.Join(p.values, " ")
		e.c.SpendOn(text)
		switch flag {
		case '@', 'M', 'P', 'k', 'v', 'p', 'A':
		case 'f', 's':
			p = parameter{slices.DeleteFunc(strings.Split(text, argument), func(s string) bool { return s == "" }), "@"}
		case 'z':
			p = parameter{strings.Fields(strings.ReplaceAll(text, "\n", " ; ")), "@"}
		case 'F', 'j':
			p = one(strings.Join(p.values, argument))
		case 'U':
			p = p.mapped(strings.ToUpper)
		case 'L':
			p = p.mapped(strings.ToLower)
		case 'u':
			seen := map[string]bool{}
			p.values = slices.DeleteFunc(slices.Clone(p.values), func(value string) bool {
				again := seen[value]
				seen[value] = true
				return again
			})
		case 'o', 'O':
			p.values = slices.Sorted(slices.Values(p.values))
			if flag == 'O' {
				slices.Reverse(p.values)
			}
		default:
			return one(engine.UnknownFrom(text))
		}
	}
	return p
}

// hasFlag looks among the flags that come before any with an argument.
func hasFlag(exp *syntax.ParamExp, flag string) bool {
	return exp.Flags != nil && strings.Contains(exp.Flags.Value[:strings.IndexAny(exp.Flags.Value+"s", "sj")], flag)
}

// filtered is ${a:#pattern}, ${a:|b} and ${a:*b}. It keeps what may belong.
func (e *expander) filtered(exp *syntax.ParamExp, p parameter) parameter {
	glob := e.pattern(exp.Exp.Word)
	keepsMatches := exp.Exp.Op == syntax.ArrayIntersect || exp.Exp.Op == syntax.MatchEmpty && hasFlag(exp, "M")
	p.values = slices.DeleteFunc(slices.Clone(p.values), func(value string) bool {
		matched := engine.Undecided
		if exp.Exp.Op == syntax.MatchEmpty {
			matched = matches(e.c, glob, value)
		} else if others := e.binding(glob).values; engine.Known(value) && engine.AllKnown(others) {
			matched = engine.StatusOf(slices.Contains(others, value))
		}
		return matched == engine.StatusOf(!keepsMatches)
	})
	return p
}

// modified applies modifiers such as those of ${0:A:h}.
func (e *expander) modified(text string, modifiers []string) string {
	for _, modifier := range modifiers {
		switch modifier {
		case "a", "A", "P":
			text = e.c.Abs(text)
		case "h":
			text = whenKnown(text, path.Dir)
		case "t":
			text = whenKnown(text, path.Base)
		case "r":
			text = strings.TrimSuffix(text, path.Ext(text))
		case "e":
			text = whenKnown(text, func(text string) string { return strings.TrimPrefix(path.Ext(text), ".") })
		case "l":
			text = strings.ToLower(text)
		case "u":
			text = strings.ToUpper(text)
		default:
			return engine.UnknownFrom(text)
		}
	}
	return text
}

// asExtendedGlob writes zsh's (a|b) and <-> as bash does. What was quoted has a backslash before it.
func asExtendedGlob(glob string) string {
	return strings.NewReplacer(`\\`, `\\`, `\(`, `\(`, "(", "@(", "<->", "+([0-9])").Replace(glob)
}

// zshGlob expands a pattern with its qualifiers. Of those that it does not know, any file may pass.
func (e *expander) zshGlob(text, glob string) []string {
	qualifiers := ""
	if open := strings.LastIndexByte(glob, '('); open > 0 && strings.HasSuffix(glob, ")") && !strings.ContainsAny(glob[open-1:], `|\`) {
		qualifiers = glob[open+1 : len(glob)-1]
		glob = glob[:open]
	}
	glob = asExtendedGlob(glob)
	if qualifiers == "" && !isGlob(glob) || text == "[" {
		return []string{text}
	}
	letters, modifiers, modifies := strings.Cut(qualifiers, ":")
	paths := e.matchingPaths(glob, strings.Contains(letters, "D"))
	if kind := strings.Trim(letters, "ND"); kind == "." || kind == "/" {
		paths = slices.DeleteFunc(paths, func(path string) bool { return engine.Known(path) && e.c.Stat(path).Dir != (kind == "/") })
	}
	for i := 0; modifies && i < len(paths); i++ {
		paths[i] = e.modified(paths[i], strings.Split(modifiers, ":"))
	}
	switch {
	case len(paths) > 0:
		return paths
	case e.assume(e.c.Presence(text)): // the pattern stands for what may be there
	case strings.Contains(letters, "N") || e.option("nullglob"):
		return nil
	default:
		e.unmatched = e.unmatched || !e.mayPassUnmatched()
	}
	return []string{text}
}

// mayPassUnmatched reports whether the command, or a start-up file of the user's, has a say on a glob without a match.
func (e *expander) mayPassUnmatched() bool {
	if e.get(optionsKey+"nonomatch").mayBeSet() || e.get(optionsKey+"extendedglob").mayBeSet() {
		return true
	}
	dir := cmp.Or(e.c.Getenv("ZDOTDIR"), e.c.Getenv("HOME"))
	return slices.ContainsFunc([]string{".zshenv", ".zprofile", ".zshrc"}, func(name string) bool {
		content, _ := e.c.ReadFile(dir + "/" + name)
		settings := optionName(content.Flat())
		return strings.Contains(settings, "nomatch") || strings.Contains(settings, "nullglob")
	})
}
