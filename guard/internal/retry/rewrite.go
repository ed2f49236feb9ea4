package retry

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/topology"
)

// A source is shell text: the request's, or one that it runs.
type source struct {
	text      string
	dialect   model.Dialect
	outermost bool
}

// A path is what is left of a kill's trail, from the source that is being rewritten inward.
type path struct {
	model.Trail
	id      int
	refused bool
	depth   int // how many steps of the route lie behind
}

// An edit replaces text[start:end].
type edit struct {
	start, end int
	text       string
	isStop     bool // the old text did nothing but kill
}

// A statement is a part of a source through which kills are reached.
type statement struct {
	source
	start, end int
	dir        string
	tree       func() *syntax.File // of a POSIX source
	enclosing  model.Site          // the statement round it in the same source, if any
	paths      []path              // with their sites up to this one taken off
}

type rewriter struct {
	*Refusal
	stopped map[int][]model.Target // by the id of a path to the kill that they stand in for
	endsJob bool
}

// rewrite replaces every refused kill that a source leads to.
func (w *rewriter) rewrite(src source, paths []path) ([]edit, bool) {
	var edits []edit
	for _, s := range statements(src, paths) {
		if !slices.ContainsFunc(s.paths, isRefused) {
			continue
		}
		made, ok := w.statement(s)
		if !ok {
			return nil, false
		}
		edits = append(edits, made...)
	}
	slices.SortFunc(edits, func(a, b edit) int { return a.start - b.start })
	for i := 1; i < len(edits); i++ {
		if edits[i].start < edits[i-1].end {
			return nil, false
		}
	}
	return edits, !model.IsPOSIX(src.dialect) || !waitsForMatches(src.dialect, apply(src.text, edits))
}

func isRefused(p path) bool { return p.refused }

// statements groups paths by the innermost statement of a source that they go through, in the order of running.
func statements(src source, paths []path) []statement {
	var all []statement
	tree := sync.OnceValue(func() *syntax.File { return parse(src.dialect, src.text) })
	for _, p := range paths {
		s := enter(src, &p)
		s.tree = tree
		at := slices.IndexFunc(all, func(old statement) bool { return old.start == s.start && old.end == s.end })
		if at < 0 {
			at = len(all)
			all = append(all, s)
		}
		all[at].paths = append(all[at].paths, p)
	}
	return all
}

// enter moves a path past a source. A trap's handler is reached from no statement, so it gets the whole text.
func enter(src source, p *path) statement {
	s := statement{source: src, end: len(src.text)}
	sites := p.Sites
	for i, site := range sites {
		if site.Text != src.text {
			continue
		}
		if i > 0 && sites[i-1].Text == src.text {
			s.enclosing = sites[i-1]
		}
		s.start, s.end = site.Start, site.End
		s.dir = site.Dir
		p.Sites = sites[i+1:]
		p.depth = site.Depth
		if site.Dialect == model.Cmd && len(p.Sites) > 0 { // the next is the same line, expanded
			s.start, s.end = locateInCmd(src.text, p.Sites[0])
			p.Sites = p.Sites[1:]
			break
		}
	}
	return s
}

// between returns the steps from a path's statement to the next source, or else to its kill.
func (p path) between() []model.Step {
	end := len(p.Route)
	if len(p.Sites) > 0 {
		end = min(end, p.Sites[0].Depth)
	}
	return p.Route[min(p.depth, end):end]
}

// next returns the source that a path enters next.
func (p path) next() source {
	if len(p.Sites) == 0 {
		return source{}
	}
	return source{text: p.Sites[0].Text, dialect: p.Sites[0].Dialect}
}

func (w *rewriter) statement(s statement) ([]edit, bool) {
	refused := s.paths[slices.IndexFunc(s.paths, isRefused)]
	step, _ := refused.firstFile()
	switch {
	case s.start >= s.end || slices.ContainsFunc(refused.between(), runsLater):
		return nil, false
	case step.File == "":
		return w.typed(s)
	case isPackageScript(step):
		return w.packageScript(s, step.File)
	case isMakeTarget(step):
		return w.makefile(s, step.File)
	case refused.entersShellScript():
		return w.script(s, step.File)
	}
	return nil, false
}

// entersShellScript reports whether a path's next source is the file itself, and not a command that code in it runs.
func (p path) entersShellScript() bool {
	step, at := p.firstFile()
	readers := []string{"sh", "bash", "dash", "zsh", "ksh", "source", ".", "file", "pwsh", "powershell", "cmd"}
	return slices.Contains(readers, step.Via) && at == p.depth+len(p.between())-1
}

// firstFile returns the first of the steps between that enters a file, and its index in the route.
func (p path) firstFile() (model.Step, int) {
	for i, step := range p.between() {
		if step.File != "" {
			return step, p.depth + i
		}
	}
	return model.Step{}, 0
}

// runsLater recognises what keeps a command for a time when its PIDs may be other processes'.
func runsLater(step model.Step) bool {
	return slices.Contains([]string{"at", "batch", "crontab", "watch", "nodemon", "systemd-run", "schtasks"}, step.Via)
}

// typed rewrites a statement that kills by itself, or hands text to another shell.
func (w *rewriter) typed(s statement) ([]edit, bool) {
	if !slices.ContainsFunc(s.paths, func(p path) bool { return !p.isDirect() }) {
		return w.replace(s)
	}
	start, end, _ := s.extent()
	if !hasHereDocument(s.text[start:max(end, s.end)]) && start < end && s.onlyPassesOn() && s.leadsOnlyToKills() {
		return w.replace(s)
	}
	var edits []edit
	for _, paths := range groupBy(s.paths, path.next) {
		if !slices.ContainsFunc(paths, isRefused) {
			continue
		}
		inner := paths[0].next()
		changes, ok := w.rewriteNext(paths)
		if ok {
			changes, ok = s.editQuoted(inner.text, changes)
		}
		if !ok {
			return nil, false
		}
		edits = append(edits, changes...)
	}
	return edits, true
}

// rewriteNext rewrites the one source that all the paths enter.
func (w *rewriter) rewriteNext(paths []path) ([]edit, bool) {
	inner := paths[0].next()
	if inner.text == "" || slices.ContainsFunc(paths, func(p path) bool { return p.next() != inner }) {
		return nil, false
	}
	return w.rewrite(inner, paths)
}

// isDirect reports whether a path's statement is the kill, behind wrappers at most. Code may do more than kill.
func (p path) isDirect() bool {
	return len(p.Sites) == 0 && !slices.ContainsFunc(p.between(), func(step model.Step) bool { return step.File != "" || step.Line > 0 })
}

// onlyPassesOn reports whether the programs that a statement starts do nothing but run the text that they are given.
func (s statement) onlyPassesOn() bool {
	const passers = " sh bash dash zsh ksh cmd pwsh powershell eval source . file xargs parallel awk sudo su env nice nohup setsid timeout "
	for _, p := range s.paths {
		for _, step := range p.between() {
			if !strings.Contains(passers, " "+step.Via+" ") || step.Via == "awk" && step.File != "" {
				return false
			}
		}
	}
	return true
}

// leadsOnlyToKills reports whether the texts that a statement runs are plain kills, as those of `xargs sh -c 'kill {}'`.
func (s statement) leadsOnlyToKills() bool {
	for _, paths := range groupBy(s.paths, path.next) {
		inner := paths[0].next()
		var kills []edit
		for _, k := range statements(inner, paths) {
			if inner.text == "" || slices.ContainsFunc(k.paths, func(p path) bool { return !p.isDirect() }) {
				return false
			}
			if !slices.ContainsFunc(k.paths, isRefused) && strings.Contains(s.text, k.text[k.start:k.end]) {
				return false // it was written out, and is allowed as it stands
			}
			start, end, _ := k.extent()
			kills = append(kills, edit{start: start, end: end, isStop: true})
		}
		slices.SortFunc(kills, func(a, b edit) int { return a.start - b.start })
		if !onlyKills(inner.text, kills) {
			return false
		}
	}
	return true
}

// replace puts a stop in the place of a statement that does nothing but kill.
func (w *rewriter) replace(s statement) ([]edit, bool) {
	var effects []int
	for _, p := range s.paths {
		if !slices.Contains(effects, p.Effect) {
			effects = append(effects, p.Effect)
		}
	}
	kill, ok := w.stopFor(effects)
	if ok {
		kill.lastJob, ok = w.aimsAtLastJob(s)
	}
	if !ok || kill.lastJob && kill.inside {
		return nil, false
	}
	kill.sudo = w.needsSudo(s, kill)
	start, end, once := s.extent()
	if start >= end {
		return nil, false
	}

	// The PIDs may be gone by the time that the kill runs again, or that it reaches the children.
	for _, p := range s.paths {
		delete(w.stopped, p.id)
	}
	earlier := w.allStopped()
	again := !once && len(s.paths) > 1 || slices.ContainsFunc(kill.targets, func(t model.Target) bool { return holds(earlier, t.PID) })
	w.stopped[s.paths[0].id] = kill.targets
	w.endsJob = w.endsJob || kill.lastJob

	text := kill.command(s.dialect, w.Table.OS())
	if text != doNothing(s.dialect) && (again || kill.related) {
		text = s.tolerant(text, again)
	}
	return []edit{{start: start, end: end, text: text, isStop: true}}, true
}

func (w *rewriter) allStopped() []model.Target {
	var all []model.Target
	for _, id := range slices.Sorted(maps.Keys(w.stopped)) {
		for _, t := range w.stopped[id] {
			if !holds(all, t.PID) {
				all = append(all, t)
			}
		}
	}
	return all
}

// aimsAtLastJob reports whether a kill matches what the command last put in the background, which $! names.
// It fails if it matches any other of the command's jobs, since those have no name.
func (w *rewriter) aimsAtLastJob(s statement) (aims, ok bool) {
	for _, p := range s.paths {
		for _, t := range w.Effects[p.Effect].Targets {
			if !t.Planned || t.Role == model.RoleShell || !slices.Contains(p.Jobs, t.PID) {
				continue
			}
			if t.PID != p.Jobs[len(p.Jobs)-1] || !s.followsPlainJob() || w.Table.OS() == topology.Windows {
				return false, false
			}
			aims = true
		}
	}
	return aims, true
}

func (w *rewriter) needsSudo(s statement, kill stop) bool {
	user := w.Table.Runtime().User()
	isSudo := func(step model.Step) bool { return step.Via == "sudo" }
	return slices.ContainsFunc(s.paths[0].Route[s.paths[0].depth:], isSudo) &&
		slices.ContainsFunc(kill.targets, func(t model.Target) bool { return t.User != user })
}

// onlyKills reports whether a text does nothing that matters, apart from the kills that edits replace.
func onlyKills(text string, edits []edit) bool {
	const idle = " true : set -e -u -o -eu -eo -euo pipefail exit 0 1 2> >/dev/null 2>/dev/null > /dev/null @echo off >nul 2>nul "
	blanks := slices.Clone(edits)
	for i, e := range edits {
		if !e.isStop || i > 0 && e.start < edits[i-1].end {
			return false
		}
		blanks[i].text = " "
	}
	for line := range strings.Lines(apply(text, blanks)) {
		for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(" \t\r\n;&|", r) }) {
			if strings.HasPrefix(word, "#") || strings.EqualFold(word, "rem") {
				break
			}
			if !strings.Contains(idle, " "+word+" ") {
				return false
			}
		}
	}
	return true
}

// apply makes edits, which are in order.
func apply(text string, edits []edit) string {
	var b strings.Builder
	done := 0
	for _, e := range edits {
		b.WriteString(text[done:e.start] + e.text)
		done = e.end
	}
	return b.String() + text[done:]
}

// groupBy keeps the order in which each key first comes.
func groupBy[K comparable](paths []path, key func(path) K) [][]path {
	var groups [][]path
	at := map[K]int{}
	for _, p := range paths {
		i, seen := at[key(p)]
		if !seen {
			i = len(groups)
			at[key(p)] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], p)
	}
	return groups
}
