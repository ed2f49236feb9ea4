package topology

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/guardctl/guardctl/internal/model"
)

// DescribeSweep says in a swept target what the sweep went by. The target's Why tells that where one program
// did the selecting. After a lookup, filters may have narrowed it, and then the words of the command tell:
// sources has its text, and that of the scripts that it runs.
func (t *Table) DescribeSweep(target *model.Target, p *Process, afterLookup bool, sources []string) {
	mentioned := t.mentions.in(sources)
	if strings.Contains(target.Why, " port ") || strings.HasSuffix(target.Why, " its sockets") {
		describePortSweep(target, p, mentioned)
		return
	}
	_, selector, isQuoted := strings.Cut(target.Why, ` "`)
	if isQuoted && strings.HasPrefix(target.Why, "its ") {
		selector, isWhole := strings.CutSuffix(selector, `"`)
		target.Interpreter = isWhole && namesOnlyInterpreter(selector, p) && (!afterLookup || !isSingledOut(p, mentioned))
		return
	}
	name := interpreterName(programName(p))
	isByRelation := strings.Contains(target.Why, "parent") || strings.Contains(target.Why, " PID ") || strings.HasPrefix(target.Why, "it uses ")
	target.Interpreter = name != "" && !isByRelation && !isSingledOut(p, mentioned) &&
		(mentioned[name] || mentioned[programName(p)] || mentioned[name+"3"])
}

// mentions holds the words of the texts that have been read so far.
type mentions struct {
	words map[string]bool
	texts int
}

func (m *mentions) in(sources []string) map[string]bool {
	if m.texts == len(sources) {
		return m.words
	}
	*m = mentions{words: map[string]bool{}, texts: len(sources)}
	plain := strings.NewReplacer("/dev/null", "", "[", "", "]", "") // as in `grep [n]ode`
	for _, source := range sources {
		for _, word := range wordsOf(plain.Replace(source)) {
			m.words[word] = true
		}
	}
	return m.words
}

func describePortSweep(target *model.Target, p *Process, mentioned map[string]bool) {
	var connects bool
	for _, socket := range p.Sockets() {
		switch {
		case socket.Listening():
			target.Listener = target.Listener || mentioned[strconv.Itoa(socket.LocalPort)]
		case !slices.Contains(p.ListeningPorts(), socket.LocalPort):
			connects = connects || mentioned[strconv.Itoa(socket.RemotePort)]
		}
	}
	switch {
	case target.Listener:
	case connects:
		target.Client = true
	case strings.Contains(target.Why, "listens on"):
		target.Listener = true
	default: // the port was in a variable, unless it is the program's name that picked it from a listing
		target.Client = strings.Contains(target.Why, "client of") && !mentioned[programName(p)]
	}
}

// namesOnlyInterpreter reports whether the alternative of a pattern that found p is an interpreter's bare name.
func namesOnlyInterpreter(pattern string, p *Process) bool {
	undecorated := strings.NewReplacer(`\b`, "", `\d`, "", "0-9", "", ".*", "", `\`, "", "^", "", "$", "", "*", "", "?", "", "+", "",
		"(", "", ")", "", "[", "", "]", "", "/usr/local/bin/", "", "/usr/bin/", "", "/bin/", "/")
	shown := strings.ToLower(p.Name() + " " + p.CommandLine())
	for alternative := range strings.SplitSeq(undecorated.Replace(strings.ToLower(pattern)), "|") {
		alternative = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(alternative), "/"), ".exe")
		name := interpreterName(alternative)
		if len(alternative) > 1 && strings.HasPrefix("python", alternative) {
			name = alternative
		}
		if name != "" && strings.Contains(shown, name) {
			return true
		}
	}
	return false
}

// interpreterName returns a program's name without its version if it runs other people's code, and "" otherwise.
func interpreterName(program string) string {
	const interpreters = " node nodejs mainthread bun deno python pythonw py pypy java javaw dotnet ruby perl php lua rscript beam.smp" +
		" sh bash dash zsh fish pwsh powershell cmd "
	name := strings.TrimRight(program, "0123456789.")
	if name == "" || strings.Contains(name, " ") || !strings.Contains(interpreters, " "+name+" ") {
		return ""
	}
	return name
}

// isSingledOut reports whether the command has a word that tells p from other processes of its interpreter.
func isSingledOut(p *Process, mentioned map[string]bool) bool {
	const everywhere = " usr bin lib opt local share home users modules exe "
	argv := p.Argv()
	own := wordsOf(strings.Join(argv[min(1, len(argv)):], " ") + " " + baseName(p.Cwd()) + " " + p.title())
	return slices.ContainsFunc(own, func(word string) bool {
		isCommon := len(word) < 3 || word == p.User() || interpreterName(word) != "" || strings.Contains(everywhere, " "+word+" ")
		return mentioned[word] && !isCommon
	})
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
