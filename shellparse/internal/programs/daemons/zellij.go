package daemons

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/programs/daemons/tmux"
)

const zellijSessionVar = "ZELLIJ_SESSION_NAME"

// A zellijCall is a request to one session.
type zellijCall struct {
	engine.Call
	session string
}

func zellij(c engine.Call) engine.Result {
	global := engine.ParseOptions(c.Args, "+ s,session= l,layout= n,new-session-with-layout= c,config= config-dir= data-dir= max-panes= h,help V,version")
	verb, args := engine.Shift(global.Operands)
	o := engine.ParseOptions(args, "f,force s,short h,help")
	if global.Has("h", "V") || o.Has("h") {
		return engine.Unmodelled()
	}
	z := zellijCall{c, cmp.Or(global.Value("s"), c.Getenv(zellijSessionVar), c.Inherited(zellijSessionVar))}
	switch verb {
	case "kill-session", "k", "delete-session", "d":
		z.session, _ = engine.Shift(o.Operands)
		z.stop(verb[0] == 'k' || o.Has("f"))
	case "kill-all-sessions", "ka", "delete-all-sessions", "da":
		z.session = c.Inherited(zellijSessionVar)
		z.stop(verb[0] == 'k' || o.Has("f"))
	case "list-sessions", "ls":
		if own := c.Inherited(zellijSessionVar); own != "" {
			if !o.Has("s") {
				own += " [Created 1m ago] (current)"
			}
			return engine.Output(own + "\n" + engine.Unknown + "\n")
		}
	case "run", "r":
		z.act("new-pane", args)
	case "edit", "e":
		z.act("edit", args)
	case "action", "ac":
		z.act(engine.Shift(args))
	}
	return engine.Unmodelled()
}

// stop reports the runtime's end, if the request ends something and goes to its session.
func (z zellijCall) stop(ends bool) {
	own := z.Inherited(zellijSessionVar)
	if ends && own != "" && z.session == own && z.Getenv("ZELLIJ_SOCKET_DIR") == z.Inherited("ZELLIJ_SOCKET_DIR") {
		z.Stop(model.BySession, own, z.Processes().TheRuntime("it runs in the zellij session "+own))
	}
}

// act takes the focus to be on the runtime's pane until the command moves it. Actions ignore $ZELLIJ_PANE_ID.
func (z zellijCall) act(action string, args []string) {
	o := engine.ParseOptions(args, "p,pane-id= t,tab-id= cwd= no-focus close-replaced-pane")
	focus := "zellij focus " + z.session
	moved := z.DaemonState(focus)
	ownPane := moved == ""
	if o.Has("p") {
		ownPane = z.isOwnPane(o.Value("p"))
	}
	switch action {
	case "close-pane":
		z.stop(ownPane)
		if !o.Has("p") {
			z.SetDaemonState(focus, "")
		}
	case "close-tab":
		z.stop(moved != "tab" && !o.Has("t"))
		z.SetDaemonState(focus, "")
	case "write", "write-chars", "paste", "send-keys":
		keys := zellijKeys(action, o.Operands)
		z.stop(ownPane && tmux.EndsForeground(keys))
		tmux.Type(z.UnderDaemon(), nil, keys)
	case "new-pane", "new-tab", "edit":
		z.stop(ownPane && o.Has("close-replaced-pane"))
		if at := slices.Index(args, "--"); at >= 0 {
			pane := z.UnderDaemon()
			pane.Dir = z.Abs(o.Value("cwd"))
			pane.Run(args[at+1:])
		}
	}
	switch {
	case o.Has("no-focus"):
	case action == "focus-pane-id" && slices.ContainsFunc(o.Operands, z.isOwnPane):
		z.SetDaemonState(focus, "")
	case action == "new-tab", strings.HasPrefix(action, "go-to-"):
		z.SetDaemonState(focus, "tab")
	case action == "new-pane", action == "edit", strings.Contains(action, "focus"):
		z.SetDaemonState(focus, cmp.Or(moved, "pane"))
	}
}

func (z zellijCall) isOwnPane(id string) bool {
	return strings.TrimPrefix(id, "terminal_") == z.Inherited("ZELLIJ_PANE_ID")
}

// zellijKeys is the text that an action types.
func zellijKeys(action string, operands []string) string {
	var keys strings.Builder
	for _, key := range operands {
		code, err := strconv.ParseUint(key, 10, 8)
		letter, isControl := strings.CutPrefix(strings.ToLower(key), "ctrl ")
		switch {
		case action == "write" && err == nil:
			keys.WriteByte(byte(code))
		case action == "send-keys" && isControl && len(letter) == 1:
			keys.WriteByte(letter[0] & 0x1f)
		case action == "send-keys" && strings.EqualFold(key, "enter"):
			keys.WriteByte('\n')
		default:
			keys.WriteString(key)
		}
	}
	return keys.String()
}
