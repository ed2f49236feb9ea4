package topology

import (
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
)

// A mark is what one runtime has left in the environment of a command.
type mark struct {
	profile      model.Profile // without a name for the marks that any runtime may set
	pid          int
	conversation string
}

// marksIn lists the marks of every runtime that an environment has passed through.
func (t *Table) marksIn(env map[string]string) []mark {
	if len(env) == 0 {
		return nil
	}
	anyRuntime := model.Profile{PIDVars: []string{model.RuntimePIDVar}, SessionVar: model.SessionVar}
	var marks []mark
	for _, profile := range t.options.Profiles {
		m, found := readMark(profile, env)
		if found {
			marks = append(marks, m)
		}
	}
	general, found := readMark(anyRuntime, env)
	saysMore := func(m mark) bool { return general.conversation == "" && m.pid == general.pid && m.conversation != "" }
	if found && !slices.ContainsFunc(marks, saysMore) {
		marks = append(marks, general)
	}
	return marks
}

func readMark(profile model.Profile, env map[string]string) (mark, bool) {
	m := mark{profile: profile, conversation: env[profile.SessionVar]}
	isMarked := m.conversation != ""
	for _, name := range profile.PIDVars {
		pid, err := strconv.Atoi(env[name])
		if err == nil && pid > 0 {
			m.pid = pid
			isMarked = isMarked || profile.Name == "" || name != model.RuntimePIDVar
		}
	}
	lacks := func(marker string) bool {
		name, value, _ := strings.Cut(marker, "=")
		return env[name] != value
	}
	return m, isMarked || len(profile.Markers) > 0 && !slices.ContainsFunc(profile.Markers, lacks)
}

func (t *Table) isMarked(p *Process) bool { return len(t.marksIn(p.Env())) > 0 }

// conversationBelow returns the conversation with which a runtime has marked the outermost of these, its descendants.
func (t *Table) conversationBelow(runtime *Process, descendants []*Process) string {
	names := []string{model.SessionVar}
	if profile := t.ProfileOf(runtime); profile != nil {
		names = append(names, profile.SessionVar)
	}
	for _, p := range slices.Backward(descendants) {
		for _, name := range names {
			if value := p.Env()[name]; value != "" && value != runtime.Env()[name] {
				return value
			}
		}
	}
	return ""
}

// detachedPart returns p and its ancestors, up to the process that has adopted them or the runtime that started them.
func (t *Table) detachedPart(p *Process) []*Process {
	line := []*Process{p}
	for _, ancestor := range p.Ancestors() {
		if t.adopts(ancestor) || t.isRuntime(ancestor) {
			break
		}
		line = append(line, ancestor)
	}
	return line
}

// adopts knows the processes that become the parents of orphans.
func (t *Table) adopts(p *Process) bool {
	switch programName(p) {
	case "systemd", "init", "tini", "dumb-init", "docker-init", "guardctl":
		return true
	}
	return p.PID() == 1 && t.os != Windows
}

// claimsByMarks finds the sessions of a process that may have lost the link to its runtime.
func (t *Table) claimsByMarks(p *Process) []Claim {
	if p.PID() == 1 || t.isOwnRuntime(p) {
		return nil
	}
	line := t.detachedPart(p)
	top := line[len(line)-1]
	marked := t.markedAmong(line)
	if marked == nil {
		return append(t.claimsOnHelper(line), t.claimsByCommand(line)...)
	}
	marks := t.marksIn(marked.Env())
	first := marked
	for _, ancestor := range line {
		if slices.ContainsFunc(marks, func(m mark) bool { return m.pid == ancestor.PID() }) {
			break // a runtime that nothing else shows to be one
		}
		if t.isPersonal(ancestor) {
			return nil
		}
		if t.isMarked(ancestor) {
			first = ancestor
		}
	}
	var claims []Claim
	for _, m := range marks {
		claim, found := t.claimByMark(m, top, first)
		if found && (claim.Live || t.mayBeLeftover(marked, claim.Session)) {
			claims = append(claims, claim)
		}
	}
	return claims
}

// markedAmong returns the innermost process of a line that has marks, or nil.
func (t *Table) markedAmong(line []*Process) *Process {
	if at := slices.IndexFunc(line, t.isMarked); at >= 0 {
		return line[at]
	}
	// macOS hides the environment of its own programs and of those that set their title, but not that of the whole job.
	p := line[0]
	if t.os != Darwin || len(p.Env()) > 0 || p.TTY() != "" {
		return nil
	}
	for _, other := range t.All() {
		if other.Group() == p.Group() && t.isMarked(other) {
			return other
		}
	}
	return nil
}

// claimByMark returns the session that left a mark on first, the outermost process of a line to have one.
func (t *Table) claimByMark(m mark, top, first *Process) (Claim, bool) {
	if m.pid != 0 {
		return Claim{Session: t.sessionByPID(m, first)}, true
	}
	if m.conversation != "" && m.conversation == t.options.Conversation {
		return Claim{Session: t.sessionAt(t.Runtime(), m.conversation)}, true
	}
	if m.conversation != "" {
		if sessions := t.noted(model.SessionQuery{Conversation: m.conversation}); len(sessions) > 0 {
			return Claim{Session: sessions[len(sessions)-1]}, true
		}
	}
	// Descent tells more than a mark that all of a runtime's sessions share.
	if parent := top.Parent(); parent != nil && !t.adopts(parent) {
		return Claim{}, false
	}
	return t.likeliestSession(m, first), true
}

// sessionByPID takes a process that is younger than what it is said to have started for another with the same PID.
func (t *Table) sessionByPID(m mark, task *Process) model.Session {
	runtime := t.Get(m.pid)
	if runtime != nil && !runtime.IsDead() && !runtime.Started().After(task.Started()) {
		return t.sessionAt(runtime, m.conversation)
	}
	session := m.unknownSession()
	for _, noted := range t.noted(model.SessionQuery{PID: m.pid}) {
		if noted.Birth <= task.Birth() && (!noted.Shared || m.conversation == "" || noted.Had(m.conversation)) {
			session = noted
		}
	}
	return session
}

// unknownSession is an ended session of which only its mark is left.
func (m mark) unknownSession() model.Session {
	session := model.Session{Runtime: m.profile.Name, PID: m.pid}
	if m.conversation != "" {
		session.Conversations = []string{m.conversation}
	}
	return session
}
