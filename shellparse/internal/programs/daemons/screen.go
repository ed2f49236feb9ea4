package daemons

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/programs/daemons/tmux"
	"github.com/guardctl/guardctl/topology"
)

// screenCall is GNU screen's command line.
type screenCall struct {
	engine.Call
	session, window      string
	sends, lists, starts bool
	operands             []string
}

// parseScreen reads clusters in which a value follows the whole cluster, as in -dmS NAME and -XS NAME.
func parseScreen(c engine.Call) screenCall {
	s, args := screenCall{Call: c, starts: true}, c.Args
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		var cluster string
		switch cluster, args = engine.Shift(args); cluster {
		case "-ls", "-list", "-wipe":
			s.lists = true
			continue
		case "-Logfile":
			_, args = engine.Shift(args)
			continue
		case "--help", "--version", "-v":
			return screenCall{Call: c}
		}
		args = s.parseCluster(cluster[1:], args)
	}
	s.operands = args
	return s
}

func (s *screenCall) parseCluster(cluster string, args []string) []string {
	for i, letter := range cluster {
		switch letter {
		case 'X', 'Q':
			s.sends = true
		case 'S':
			s.session, args = engine.Shift(args)
		case 'h', 't', 'T', 's':
			_, args = engine.Shift(args)
		case 'p', 'c', 'e':
			value := cluster[i+1:]
			if value == "" {
				value, args = engine.Shift(args)
			}
			if letter == 'p' {
				s.window = value
			}
			return args
		case 'r', 'x', 'R':
			if s.starts = letter == 'R'; s.session == "" && len(args) > 0 && !strings.HasPrefix(args[0], "-") && !s.sends {
				s.session, args = engine.Shift(args)
			}
		}
	}
	return args
}

func screen(c engine.Call) engine.Result {
	s := parseScreen(c)
	switch {
	case s.lists && !c.Unread:
		return s.list()
	case s.lists:
	case s.sends:
		s.send(s.operands, 0)
	case s.starts:
		s.SetDaemonState("screen started "+s.session, "yes")
		s.inside(false).Run(s.operands)
		s.SetDaemonState(s.foregroundState(), engine.Join(s.operands))
	}
	return engine.Unmodelled()
}

// list prints the sessions that hold the runtime or another agent. The others are unknown.
func (s screenCall) list() engine.Result {
	s.NoteListing("screen")
	name, _ := engine.Shift(s.operands)
	out := "There are screens on:\n"
	own := s.Inherited("STY")
	if own != "" && (name == "" || s.names(name)) {
		out += "\t" + own + "\t(" + s.attachment() + ")\n"
	}
	for _, peer := range s.Processes().Peers("", func(p *topology.Process) bool { return screenSessionOf(p) != "" }) {
		session := screenSessionOf(peer.Process)
		if strings.Contains(session, name) && !strings.Contains(out, "\t"+session+"\t") {
			out += "\t" + session + "\t(Detached)\n" // it may be, and clean-ups look for those
		}
	}
	return engine.Result{Out: engine.Text(out + engine.Unknown + "\n"), Status: engine.Undecided}
}

// attachment is "Detached" when no client runs. One that does may be another session's.
func (s screenCall) attachment() string {
	if slices.ContainsFunc(s.Processes().Table.All(), func(p *topology.Process) bool { return p.Program() == "screen" }) {
		return "Attached"
	}
	return "Detached"
}

// names reports whether screen would take a name for the runtime's session, whose own is "PID.NAME".
func (s screenCall) names(given string) bool {
	own := s.Inherited("STY")
	pid, name, _ := strings.Cut(own, ".")
	switch {
	case own == "" || s.Getenv("SCREENDIR") != s.Inherited("SCREENDIR"):
		return false
	case given == "":
		return s.Getenv("STY") == own
	case given == name || strings.HasPrefix(own, given) && len(given) >= len(pid):
		return true
	}
	// A session of exactly that name wins over one that only starts with it.
	return strings.HasPrefix(name, given) && s.DaemonState("screen started "+given) == "" && len(s.Processes().Where("", func(p *topology.Process) bool {
		return p.Program() == "SCREEN" && slices.Contains(p.Argv(), given)
	})) == 0
}

// foregroundState names the note of what the command has started in the window.
func (s screenCall) foregroundState() string {
	return "screen " + s.session + " " + strings.TrimPrefix(s.window, "0")
}

// inside is where a command in a window runs.
func (s screenCall) inside(own bool) engine.Context {
	c := s.UnderDaemon()
	if !own {
		c = c.Setenv("STY", engine.Text(engine.Unknown))
	}
	return c
}

func (s screenCall) send(words []string, depth int) {
	command, args := engine.Shift(words)
	own := s.names(s.session)
	ownWindow := own && (s.window == "" || s.window == s.Inherited("WINDOW"))
	switch command {
	case "quit":
		s.stop(own)
		s.stopListedPeers()
	case "kill":
		s.stop(ownWindow)
		s.stopListedPeers()
	case "stuff":
		keys := strings.NewReplacer("^M", "\n", "^J", "\n", "^C", "\x03", "^D", "\x04", "^Z", "\x1a").Replace(engine.Unescape(strings.Join(args, " ")))
		s.stop(ownWindow && tmux.EndsForeground(keys))
		next := tmux.Type(s.inside(own), engine.SplitWords(s.DaemonState(s.foregroundState())), keys)
		s.SetDaemonState(s.foregroundState(), engine.Join(next))
	case "screen", "exec":
		s.inside(own).Run(engine.ParseOptions(args, "+ t= T= h=").Operands)
	case "at":
		if s.window, args = engine.Shift(args); s.window == "#" || s.window == `\#` {
			s.window = ""
		}
		if depth == 0 {
			s.send(args, 1)
		}
	case "eval":
		for _, line := range args {
			if depth == 0 {
				s.send(strings.Fields(line), 1)
			}
		}
	}
}

func (s screenCall) stop(own bool) {
	if !own {
		return
	}
	session, view := s.Inherited("STY"), s.Processes()
	matches := view.TheRuntime("it runs in the screen session " + session)
	if pid, err := strconv.Atoi(strings.Split(session, ".")[0]); err == nil && s.window == "" {
		matches = append(matches, view.Protected(matches[0].Why, func(p *topology.Process) bool { return p.Under(pid) })...)
	}
	s.Stop(model.BySession, session, matches)
}

// stopListedPeers reports the other agents in a session that was looked up rather than named.
func (s screenCall) stopListedPeers() {
	if s.session == "" || !s.CameFromListing("screen", "S "+s.session) {
		return
	}
	s.Stop(model.BySession, s.session, s.Processes().Peers("it runs in the screen session "+s.session, func(p *topology.Process) bool {
		session := screenSessionOf(p)
		return session == s.session || slices.Contains(strings.SplitN(session, ".", 2), s.session)
	}))
}

// screenSessionOf returns the "PID.NAME" of the session that p runs in, or "".
func screenSessionOf(p *topology.Process) string {
	for _, server := range p.Ancestors() {
		if strings.EqualFold(server.Name(), "screen") {
			_, args := engine.Shift(server.Argv())
			return cmp.Or(p.Env()["STY"], strconv.Itoa(server.PID())+"."+parseScreen(engine.Call{Args: args}).session)
		}
	}
	return ""
}
