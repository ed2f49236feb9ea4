// Package tmux models the tmux client: which server it reaches, which panes
// its targets mean, and what its commands end, start or print.
//
// Only the server that $TMUX names can hold the runtime. Commands started in any server are analysed.
package tmux

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

const clientOptions = "+ 2 C D l N q u U v V h c= f= L= S= T="

// A client is one run of tmux.
type client struct {
	engine.Call
	socket  string
	own     bool // the server is the runtime's
	loaded  bool
	guessed bool // the server did not answer, so panes has only the runtime's
	panes   []pane

	// moved is the ID of the pane that an earlier command of the sequence made current.
	moved string
}

// Run models tmux.
func Run(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, clientOptions)
	switch {
	case o.Has("V", "h") || o.Invalid != "":
		return engine.Unmodelled()
	case o.Has("c"):
		return c.Shell(o.Value("c"))
	}
	t := &client{Call: c, socket: socketOf(c, o)}
	if own, _, _ := strings.Cut(c.Inherited("TMUX"), ","); own != "" {
		t.own = samePath(c, own, t.socket)
	}
	if o.Has("C") {
		defer t.runText(c.Stdin.ReadAll())
	}
	return t.runSequence(o.Operands)
}

// socketOf follows tmux: -S, then -L, then $TMUX, and only then the default in $TMUX_TMPDIR.
func socketOf(c engine.Call, o engine.Options) string {
	inherited, _, _ := strings.Cut(c.Getenv("TMUX"), ",")
	switch {
	case o.Has("S"):
		return c.Abs(o.Value("S"))
	case !o.Has("L") && inherited != "":
		return c.Abs(inherited)
	}
	directory, uid := c.Getenv("TMUX_TMPDIR"), engine.Unknown
	if directory == "" || !c.Processes().Recorded() && c.Stat(directory).Exists == engine.Failure {
		directory = "/tmp"
	}
	own, _, _ := strings.Cut(c.Inherited("TMUX"), ",")
	if ids := c.Self.IDs(); ids != nil {
		uid = strconv.Itoa(ids.UID)
	} else if c.Self.User() == c.Processes().Runtime().User() {
		uid = strings.TrimPrefix(path.Base(path.Dir(own)), "tmux-")
	}
	return c.Abs(path.Join(directory, "tmux-"+uid, cmp.Or(o.Value("L"), "default")))
}

func samePath(c engine.Call, a, b string) bool {
	plain := func(file string) string { return strings.TrimPrefix(c.RealPath(file), "/private") } // macOS's /tmp
	return a == b || engine.Known(b) && plain(a) == plain(b)
}

// runSequence runs commands that are separated by a ";" at the end of an argument. An error ends the sequence.
func (t *client) runSequence(args []string) engine.Result {
	var result engine.Result
	var command []string
	for i, arg := range args {
		word, ends := strings.CutSuffix(arg, ";")
		if escaped, ok := strings.CutSuffix(word, `\`); ok && ends {
			word, ends = escaped+";", false
		}
		if word != "" || !ends {
			command = append(command, word)
		}
		if (ends || i == len(args)-1) && len(command) > 0 {
			if result, command = result.Then(t.run(command)), nil; !result.Status.MaySucceed() {
				break
			}
		}
	}
	return result
}

// runText runs commands in the syntax of a configuration file.
func (t *client) runText(text string) {
	outer := t.Context
	defer func() { t.Context = outer }()
	var ok bool
	if t.Context, ok = t.Nested(); !ok {
		t.GiveUp(model.GapBudget, "tmux's commands are nested too deeply", text)
		return
	}
	t.Inline(engine.Source{Text: text}, func(engine.Context, engine.Source) engine.Result {
		for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", "")) {
			if !strings.HasPrefix(strings.TrimSpace(line), "#") {
				command, _, _ := strings.Cut(line, " # ")
				t.runSequence(engine.SplitWords(strings.ReplaceAll(command, `\;`, `\\;`))) // that belongs to a bound command
			}
		}
		return engine.Result{}
	})
}

func (t *client) source(file string) {
	outer := t.Context
	defer func() { t.Context = outer }()
	t.Include(engine.Source{}, file, func(c engine.Context, source engine.Source) engine.Result {
		t.Context = c.Via("source-file")
		t.runText(source.Text)
		return engine.Result{}
	})
}

// A command is one of tmux's, with its options.
type command struct{ name, alias, options string }

// commands has those that are modelled, and those whose alias would otherwise pass for an abbreviation of one.
var commands = []command{
	{"kill-server", "", ""},
	{"kill-session", "", "a C t="},
	{"kill-window", "killw", "a t="},
	{"kill-pane", "killp", "a t="},
	{"unlink-window", "unlinkw", "k t="},
	{"respawn-pane", "respawnp", "k c= e= t="},
	{"respawn-window", "respawnw", "k c= e= t="},
	{"move-window", "movew", "a b d k r s= t="},
	{"link-window", "linkw", "a b d k s= t="},
	{"new-session", "new", "A d D E P X c= e= f= F= n= s= t= x= y="},
	{"new-window", "neww", "a b d k P S c= e= F= n= t="},
	{"split-window", "splitw", "b d f h I v P Z c= e= F= l= p= t="},
	{"display-popup", "popup", "B C E b= c= d= e= h= s= S= t= T= w= x= y="},
	{"run-shell", "run", "b C E c= d= t="},
	{"if-shell", "if", "b F t="},
	{"pipe-pane", "pipep", "I O o t="},
	{"source-file", "source", "F n q v t="},
	{"send-keys", "send", "F H K l M R X c= N= t="},
	{"rename-session", "rename", "t="},
	{"rename-window", "renamew", "t="},
	{"select-window", "selectw", "l n p T t="},
	{"select-pane", "selectp", "D d e g L l M m R U Z P= T= t="},
	{"has-session", "has", "t="},
	{"list-sessions", "ls", "F= f="},
	{"list-windows", "lsw", "a F= f= t="},
	{"list-panes", "lsp", "a s F= f= t="},
	{"display-message", "display", "a I l N p v c= d= F= t="},
	{"send-prefix", "", ""},
	{"display-menu", "menu", ""},
	{"display-panes", "displayp", ""},
}

// findCommand accepts a name, an alias or an unambiguous prefix.
func findCommand(given string) command {
	var found []command
	for _, c := range commands {
		if given != "" && (given == c.name || given == c.alias) {
			return c
		} else if strings.HasPrefix(c.name, given) {
			found = append(found, c)
		}
	}
	if len(found) != 1 {
		return command{}
	}
	return found[0]
}

func (t *client) run(words []string) engine.Result {
	t.Spend(1)
	command := findCommand(words[0])
	o := engine.ParseOptions(words[1:], "+ "+command.options)
	if t.own && strings.HasPrefix(command.name, "kill-") && o.Lacked != "" {
		t.Lacks(o.Lacked)
	} else if o.Invalid != "" {
		return engine.Unmodelled()
	}
	switch command.name {
	case "kill-server", "kill-session", "kill-window", "kill-pane", "unlink-window", "move-window", "link-window":
		t.kill(command.name, o)
	case "respawn-pane", "respawn-window":
		t.kill(command.name, o)
		t.start(o, t.paneID(o.Value("t")))
	case "new-session", "new-window", "split-window":
		return t.create(command.name, o)
	case "display-popup", "pipe-pane":
		t.start(o, engine.Unknown)
	case "run-shell", "if-shell":
		t.runShell(command.name, o)
	case "source-file":
		for _, file := range o.Operands {
			if !o.Has("n") {
				t.source(file)
			}
		}
	case "send-keys":
		t.sendKeys(o)
	case "rename-session", "rename-window", "select-window", "select-pane":
		t.change(command.name, o)
	case "has-session", "list-sessions", "list-windows", "list-panes", "display-message":
		return t.query(command.name, o)
	default:
		return engine.Unmodelled()
	}
	return engine.Exit(engine.Undecided)
}
