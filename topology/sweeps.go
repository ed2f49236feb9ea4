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
	if strings.Contains(target.Why, "psutil.") && mentioned["connections"] { // the code reads ports itself
		describePortSweep(target, p, mentioned)
		if target.Listener || target.Client {
			return
		}
	}
	_, selector, isQuoted := strings.Cut(target.Why, ` "`)
	if isQuoted && strings.HasPrefix(target.Why, "its ") {
		selector, filters, _ := strings.Cut(strings.TrimSuffix(selector, `"`), `", and `)
		target.Interpreter = !narrows(filters) && namesOnlyInterpreter(selector, p) && (!afterLookup || !isSingledOut(p, mentioned))
		return
	}
	name := interpreterName(programName(p))
	isByRelation := strings.Contains(target.Why, "parent") || strings.Contains(target.Why, " PID ") || strings.HasPrefix(target.Why, "it uses ")
	target.Interpreter = name != "" && !isByRelation && !isSingledOut(p, mentioned) &&
		(mentioned[name] || mentioned[programName(p)] || mentioned[name+"3"])
}

// narrows reports whether the rest of a Why has a criterion that picks some of a user's processes.
// Those of taskkill that only leave one out, or that all of them pass, pick none.
func narrows(filters string) bool {
	isGeneral := func(filter string) bool {
		_, condition, _ := strings.Cut(filter, `"`)
		words := strings.Fields(condition)
		return len(words) > 1 && (isOneOf(words[0], "username status session sessionname") || words[1] == "ne")
	}
	for filter := range strings.SplitSeq(strings.ToLower(filters), ", and ") {
		if filter != "" && !isGeneral(filter) {
			return true
		}
	}
	return false
}

// PeersInside returns the other sessions' processes that end with a swept multiplexer or terminal,
// as targets of the same sweep. It skips the PIDs in taken, and adds its own.
func (v View) PeersInside(host *Process, sweep int, taken map[int]bool) []model.Target {
	name := nameInTitle(host)
	if !isOneOf(name, "tmux screen zellij"+terminals) || v.Runtime().Under(host.PID()) {
		return nil
	}
	var targets []model.Target
	why := "it runs inside " + name + ", PID " + strconv.Itoa(host.PID()) + ", and ends with it"
	for _, peer := range v.Peers(why, func(p *Process) bool { return !taken[p.PID()] && p.Under(host.PID()) }) {
		taken[peer.PID()] = true
		target := v.Target(peer.Process)
		target.Why = why
		target.Swept = true
		target.Sweep = sweep
		targets = append(targets, target)
	}
	return targets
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
	const interpreters = "node nodejs mainthread bun deno python pythonw py pypy java javaw dotnet ruby perl php lua rscript beam.smp" +
		" sh bash dash zsh fish pwsh powershell cmd"
	name := strings.TrimRight(program, "0123456789.")
	if !isOneOf(name, interpreters) {
		return ""
	}
	return name
}

// isSingledOut reports whether the command has a word that tells p from other processes of its interpreter.
func isSingledOut(p *Process, mentioned map[string]bool) bool {
	const everywhere = "usr bin lib opt local share home users modules exe"
	argv := p.Argv()
	own := wordsOf(strings.Join(argv[min(1, len(argv)):], " ") + " " + baseName(p.Cwd()) + " " + p.title())
	return slices.ContainsFunc(own, func(word string) bool {
		isCommon := len(word) < 3 || word == p.User() || interpreterName(word) != "" || isOneOf(word, everywhere)
		return mentioned[word] && !isCommon
	})
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
