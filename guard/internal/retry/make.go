package retry

import (
	pathpkg "path"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/system/regularfile"
	"github.com/guardctl/guardctl/internal/text/shellword"
)

// A recipeLine is one command of a Makefile's recipe.
type recipeLine struct {
	number    int
	continued int    // how many further lines it takes
	prefixes  string // "@", "-" and "+"
	command   string
}

// makefile rewrites a statement that runs make, so that make reads a changed copy of the Makefile.
func (w *rewriter) makefile(s statement, file string) ([]edit, bool) {
	data, err := regularfile.Read(file, maxFileBytes)
	words := s.words()
	at := slices.IndexFunc(words, func(w word) bool { return strings.HasSuffix(w.base(), "make") })
	if err != nil || at < 0 {
		return nil, false
	}
	lines := strings.Split(string(data), "\n")
	placeOf := func(p path) model.Step {
		step, _ := p.firstFile()
		return step
	}
	var commands []string
	for _, paths := range groupBy(s.paths, placeOf) {
		if !slices.ContainsFunc(paths, isRefused) {
			continue
		}
		step := placeOf(paths[0])
		line, ok := readRecipeLine(lines, step.Line)
		if !ok || step.File != file {
			return nil, false
		}
		text, edits, ok := w.recipe(line, pathpkg.Dir(file), paths)
		if !ok {
			return nil, false
		}
		target := strings.TrimPrefix(step.Via, "target ")
		isOnlyGoal := len(words) == at+2 && words[at+1].bare() == target
		if isOnlyGoal && line.isWholeRule(lines, target) && onlyKills(text, edits) && w.canStandFor(s) {
			return w.replace(s)
		}
		text = strings.NewReplacer("$", "$$", "\\\n", "").Replace(apply(text, edits))
		if strings.Contains(text, "\n") || !fitsInline(text) {
			return nil, false
		}
		commands = append(commands, sedReplace(line.number, line.continued, "[[:graph:]].*", line.prefixes+text))
	}
	if !model.IsPOSIX(s.dialect) || slices.ContainsFunc(lines, dependsOnOwnName) {
		return nil, false
	}
	sed := "sed " + shellword.Quote(strings.Join(commands, ";")) + " " + shellword.Quote(relative(s.dir, file)) + " | "
	return readFromInput(s, words, at, pathpkg.Base(file), sed)
}

// readFromInput has make read its Makefile from a pipeline's first stage. It fails for a file that is only included.
func readFromInput(s statement, words []word, program int, name, stage string) ([]edit, bool) {
	start := words[0].start
	for i := program + 2; i < len(words); i++ {
		if words[i-1].text == "-f" {
			return []edit{{start: start, end: words[i].end, text: stage + s.text[start:words[i].start] + "-"}}, words[i].base() == name
		}
	}
	end := words[program].end
	isDefault := slices.Contains([]string{"Makefile", "makefile", "GNUmakefile"}, name)
	return []edit{{start: start, end: end, text: stage + s.text[start:end] + " -f -"}}, isDefault
}

func dependsOnOwnName(line string) bool {
	return strings.Contains(line, "MAKEFILE_LIST") && !strings.HasPrefix(line, "\t") || strings.HasPrefix(line, ".ONESHELL")
}

// recipe rewrites the text that a line runs.
func (w *rewriter) recipe(line recipeLine, dir string, paths []path) (text string, edits []edit, ok bool) {
	paths = slices.Clone(paths)
	for i := range paths {
		p := &paths[i]
		_, p.depth = p.firstFile()
		p.depth++
		if steps := p.between(); len(steps) == 1 && steps[0].File == "" && len(p.Sites) > 0 {
			continue // through a shell, which has the line as make expanded it
		}
		// Make starts a plain command itself, so the analyser saw no text.
		command := strings.NewReplacer("$(MAKE)", "make", "${MAKE}", "make").Replace(line.command)
		if strings.Contains(command, "$") && !p.isDirect() {
			return "", nil, false
		}
		command = strings.ReplaceAll(command, "$", "")
		command = strings.NewReplacer("(", "", ")", "").Replace(command)
		site := model.Site{Dialect: model.Sh, Text: command, End: len(command), Dir: dir, Depth: p.depth}
		p.Sites = slices.Concat([]model.Site{site}, p.Sites)
	}
	edits, ok = w.rewriteNext(paths)
	return paths[0].next().text, edits, ok
}

func readRecipeLine(lines []string, number int) (line recipeLine, ok bool) {
	if number < 1 || number > len(lines) || !strings.HasPrefix(lines[number-1], "\t") {
		return line, false
	}
	line.number = number
	text := strings.TrimSpace(lines[number-1])
	for strings.HasSuffix(text, `\`) && number+line.continued < len(lines) {
		text = strings.TrimSuffix(text, `\`) + strings.TrimSpace(lines[number+line.continued])
		line.continued++
	}
	line.command = strings.TrimLeft(text, "@-+ \t")
	line.prefixes = strings.TrimSpace(strings.TrimSuffix(text, line.command))
	return line, true
}

// isWholeRule reports whether a target has this one command, and no prerequisite.
func (l recipeLine) isWholeRule(lines []string, target string) bool {
	if l.number < 2 {
		return false
	}
	header, _, _ := strings.Cut(lines[l.number-2], "#")
	rules := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !strings.HasPrefix(line, target+":") })
	if strings.TrimSpace(header) != target+":" || len(rules) > 1 {
		return false
	}
	for _, next := range lines[l.number+l.continued:] {
		if next != "" && next[0] != '#' {
			return next[0] != '\t' && !strings.HasPrefix(next, "if")
		}
	}
	return true
}
