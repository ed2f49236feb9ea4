package retry

import (
	"fmt"
	pathpkg "path"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/text/secrets"
	"github.com/guardctl/guardctl/internal/text/shellword"
)

// maxInlined is the length up to which a script is written out. A longer one is read through sed.
const maxInlined = 80

// script rewrites a statement that runs a shell script. The file stays as it is: the statement runs a changed copy.
func (w *rewriter) script(s statement, file string) ([]edit, bool) {
	inner := s.paths[0].next()
	edits, ok := w.rewriteNext(s.paths)
	if !ok {
		return nil, false
	}
	if onlyKills(inner.text, edits) && s.onlyPassesOn() && w.canStandFor(s) {
		return w.replace(s)
	}
	words := s.words()
	at := slices.IndexFunc(words, func(w word) bool { return w.base() == pathpkg.Base(file) })
	switch {
	case at < 0:
		return nil, false
	case model.IsPOSIX(s.dialect) && model.IsPOSIX(inner.dialect):
		return runShellCopy(words[:at+1], len(words) > at+1, file, inner, edits)
	case s.dialect != inner.dialect || at > 1 || at == 1 && !slices.Contains([]string{"&", "call"}, words[0].text):
		return nil, false
	case s.dialect == model.PowerShell:
		return runPowerShellCopy(words[0].start, words[at].end, apply(inner.text, edits))
	}
	return runBatchCopy(words[0].start, words[len(words)-1].end, apply(inner.text, edits))
}

// canStandFor reports whether one stop can do for all the kills that a statement leads to.
func (w *rewriter) canStandFor(s statement) bool {
	signal := w.Effects[s.paths[0].Effect].Signal
	return !slices.ContainsFunc(s.paths, func(p path) bool { return w.Effects[p.Effect].Signal != signal })
}

// runShellCopy changes the words up to a script's name, so that a shell gets the changed text with the same $0.
func runShellCopy(words []word, hasArguments bool, file string, script source, edits []edit) ([]edit, bool) {
	name := words[len(words)-1]
	var runner word
	for _, w := range words[:len(words)-1] {
		if !strings.HasPrefix(w.text, "-") {
			runner = w
		}
	}
	isShell := slices.Contains([]string{"sh", "bash", "dash", "zsh", "ksh"}, runner.base())
	isSourced := runner.text == "." || runner.text == "source"
	path := name.text
	if !isShell && !isSourced && !strings.Contains(path, "/") { // it was found on PATH
		path = shellword.Quote(file)
	}
	text, ok := changedText(path, script, edits)
	switch {
	case isSourced:
		ok = ok && !hasArguments && !strings.Contains(script.text, "BASH_SOURCE") && !strings.Contains(script.text, "return")
		return []edit{{start: runner.start, end: name.end, text: "eval " + text}}, ok
	case isShell:
		return []edit{{start: name.start, end: name.end, text: "-c " + text + " " + path}}, ok
	}
	return []edit{{start: name.start, end: name.end, text: interpreter(script) + " -c " + text + " " + path}}, ok
}

// interpreter returns the program and options of a script's first line.
func interpreter(script source) string {
	first, _, _ := strings.Cut(script.text, "\n")
	line, found := strings.CutPrefix(first, "#!")
	words := slices.DeleteFunc(strings.Fields(line), func(word string) bool { return pathpkg.Base(word) == "env" || word == "-S" || word == "-" })
	if !found || len(words) == 0 {
		return string(script.dialect)
	}
	words[0] = pathpkg.Base(words[0])
	return shellword.Join(words)
}

// changedText returns a shell word whose value is a script after edits. Text from -c has $0, but no BASH_SOURCE.
func changedText(path string, script source, edits []edit) (string, bool) {
	line := oneLine(script.dialect, apply(script.text, edits))
	line = strings.NewReplacer("BASH_SOURCE[0]", "0", "BASH_SOURCE", "0").Replace(line)
	if line != "" && len(line) <= maxInlined && new(secrets.Masker).Text(line) == line {
		return quotePOSIX(line), true
	}
	commands, ok := sedCommands(script.text, edits)
	if strings.Contains(script.text, "BASH_SOURCE") {
		commands = append(commands, `s/BASH_SOURCE[][0]*/0/g`)
	}
	return `"$(sed ` + shellword.Quote(strings.Join(commands, ";")) + " " + path + `)"`, ok
}

// sedCommands make edits by writing anew the lines that they touch.
func sedCommands(text string, edits []edit) (commands []string, ok bool) {
	for len(edits) > 0 {
		count := 1
		for count < len(edits) && !strings.Contains(text[edits[count-1].end:edits[count].start], "\n") {
			count++
		}
		start := strings.LastIndex(text[:edits[0].start], "\n") + 1
		rest, _, _ := strings.Cut(text[edits[count-1].end:], "\n")
		end := edits[count-1].end + len(rest)
		line := strings.TrimLeft(apply(text[:end], edits[:count])[start:], " \t")
		if strings.Contains(line, "\n") {
			return nil, false
		}
		first := strings.Count(text[:start], "\n") + 1
		commands = append(commands, sedReplace(first, strings.Count(text[start:end], "\n"), ".*", line))
		edits = edits[count:]
	}
	return commands, true
}

// sedReplace changes a line, and drops those that continued it.
func sedReplace(number, continued int, pattern, text string) string {
	command := fmt.Sprintf("%ds/%s/%s/", number, pattern, strings.NewReplacer(`\`, `\\`, "&", `\&`, "/", `\/`).Replace(text))
	if continued > 0 {
		command += fmt.Sprintf(";%d,%dd", number+1, number+continued)
	}
	return command
}

// runPowerShellCopy makes a script a block, unless it could tell the difference.
func runPowerShellCopy(start, end int, script string) ([]edit, bool) {
	script = strings.TrimSpace(strings.ReplaceAll(script, "\r\n", "\n"))
	if strings.Contains(script, "#") {
		script += "\n"
	}
	return []edit{{start: start, end: end, text: "& { " + script + " }"}}, fitsInline(script, "$ps", "$myinvocation", "$script:", "exit")
}

// runBatchCopy joins the lines of a batch file that is a plain list of commands.
func runBatchCopy(start, end int, script string) ([]edit, bool) {
	var commands []string
	for line := range strings.Lines(script) {
		line = strings.Trim(line, "@ \t\r\n")
		lower := strings.ToLower(line)
		if line != "" && lower != "echo off" && !strings.HasPrefix(lower, "rem ") && !strings.HasPrefix(line, "::") {
			commands = append(commands, line)
		}
	}
	list := strings.Join(commands, " & ")
	return []edit{{start: start, end: end, text: "(" + list + ")"}}, fitsInline(list, "%", "!", "(", ")", "if ", "for ", "goto", "call :", "exit", "setlocal")
}

// fitsInline reports whether a script is short, and has no secret and none of some words.
func fitsInline(script string, barred ...string) bool {
	const maxLength = 400
	lower := strings.ToLower(script)
	isBarred := slices.ContainsFunc(barred, func(word string) bool { return strings.Contains(lower, word) })
	return len(script) <= maxLength && !isBarred && new(secrets.Masker).Text(script) == script
}
