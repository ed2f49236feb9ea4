package topology

import (
	"hash/fnv"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
)

// The programs that a person may take over from the agent that happened to start them, between spaces.
const (
	multiplexers = " tmux screen zellij dtach abduco mosh-server ttyd sshd sshd-session "
	terminals    = " xterm kitty alacritty foot ghostty konsole gnome-terminal-server kgx ptyxis tilix terminator xfce4-terminal" +
		" urxvt st wezterm-gui windowsterminal openconsole mintty "
	editors = " code code-insiders code-server codium cursor windsurf zed zed-editor sublime_text emacs emacsclient gvim vim nvim" +
		" gedit kate idea idea64 pycharm pycharm64 goland webstorm devenv notepad notepad++ "
	desktopPrograms = " firefox firefox-bin firefox-esr chrome google-chrome chromium chromium-browser msedge brave" +
		" explorer nautilus dolphin evince okular soffice soffice.bin slack spotify "
	userDaemons = " ssh-agent gpg-agent dirmngr keyboxd scdaemon dbus-daemon dbus-launch gnome-keyring-daemon pm2 watchman adb sccache" +
		" git-credential-cache--daemon dockerd containerd rootlesskit conmon catatonit limactl colima gvproxy ollama xclip xsel wl-copy "
)

// isTakenOver reports whether any of these processes is one that a person may be using, whoever started it.
func (t *Table) isTakenOver(line []*Process) bool { return slices.ContainsFunc(line, t.isPersonal) }

// isPersonal reports whether p is a terminal or its shell, an editor, a desktop application or one of the user's daemons.
func (t *Table) isPersonal(p *Process) bool {
	if isAutomated(p) {
		return false
	}
	return hasPersonalName(p) || isSharedByProjects(p) || isPrompt(p) || t.hasWindow(p)
}

func hasPersonalName(p *Process) bool {
	for _, title := range []string{programName(p), strings.ToLower(p.Name())} {
		name, _, _ := strings.Cut(title, " ") // "tmux: server", "PM2 v6: God Daemon"
		name = strings.TrimSuffix(strings.TrimSuffix(name, ":"), ".exe")
		if isOneOf(name, multiplexers+terminals+editors+desktopPrograms+userDaemons) {
			return true
		}
	}
	return false
}

// isSharedByProjects knows the daemons that go by the name of their interpreter or their client.
func isSharedByProjects(p *Process) bool {
	line := p.CommandLine()
	signs := []string{"God Daemon", "pm2/lib/Daemon.js", "pm2\\lib\\Daemon.js", "GradleDaemon", "KotlinCompileDaemon", "fsmonitor--daemon", "credential-cache--daemon", " [mux]"}
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(line, sign) })
}

// isAutomated knows a browser that a test drives.
func isAutomated(p *Process) bool {
	line := p.CommandLine() // a browser rewrites its arguments as one
	isDriven := strings.Contains(line, "-headless") || strings.Contains(line, " --enable-automation")
	return isDriven && !strings.Contains(terminals+editors, " "+programName(p)+" ")
}

// isPrompt knows a shell that waits for a person.
func isPrompt(p *Process) bool {
	if p.TTY() == "" || !isShell(programName(p)) || hasInlineScript(p) {
		return false
	}
	return !slices.ContainsFunc(p.Argv()[min(1, len(p.Argv())):], func(arg string) bool { return !strings.HasPrefix(arg, "-") })
}

// hasWindow leaves out a console's window, which Windows gives to any server that `start` runs.
func (t *Table) hasWindow(p *Process) bool {
	switch t.os {
	case Darwin:
		file := p.Exe()
		if file == "" {
			file = p.CommandLine()
		}
		return strings.Contains(file, ".app/Contents/MacOS/") && !strings.Contains(file, "/Python.app/")
	case Windows:
		return p.title() != "" && !isShell(programName(p)) && interpreterName(programName(p)) == ""
	}
	source, ok := t.source.(interface{ drawsWindows(*Process) bool })
	return ok && p.Env()["DISPLAY"]+p.Env()["WAYLAND_DISPLAY"] != "" && source.drawsWindows(p)
}

// mayBeLeftover makes the checks that a mark cannot: that p was not started from a terminal which the
// session had opened, and that the mark's PID means here what it meant to p.
func (t *Table) mayBeLeftover(p *Process, session model.Session) bool {
	source, ok := t.source.(interface{ sharesPIDs(*Process) bool })
	if ok && !source.sharesPIDs(p) {
		return false
	}
	if !session.Noted.IsZero() {
		return !inOtherTerminal(p, session)
	}
	_, tmuxPID, _ := strings.Cut(p.Env()["TMUX"], ",")
	return !slices.ContainsFunc([]string{tmuxPID, p.Env()["STY"]}, func(value string) bool {
		pid, _ := strconv.Atoi(value[:len(value)-len(strings.TrimLeft(value, "0123456789"))])
		server := t.Get(pid)
		return server != nil && t.isMarked(server)
	})
}

// inOtherTerminal reports whether p has the sign of a terminal that the session's runtime did not have.
func inOtherTerminal(p *Process, session model.Session) bool {
	return !session.Noted.IsZero() && slices.ContainsFunc(terminalDigests(p.Env()), func(digest string) bool {
		return !slices.Contains(session.Terminal, digest)
	})
}

// terminalDigests sums up each variable with which a terminal, an editor or pm2 marks what runs in it.
func terminalDigests(env map[string]string) []string {
	const names = "TMUX TMUX_PANE STY WINDOW ZELLIJ_SESSION_NAME WINDOWID KITTY_WINDOW_ID WEZTERM_PANE ALACRITTY_WINDOW_ID TERM_SESSION_ID " +
		"GNOME_TERMINAL_SCREEN KONSOLE_DBUS_SERVICE WT_SESSION VSCODE_GIT_IPC_HANDLE VSCODE_IPC_HOOK_CLI NVIM INSIDE_EMACS SSH_TTY pm_id"
	var digests []string
	for name := range strings.FieldsSeq(names) {
		if value := env[name]; value != "" {
			digest := fnv.New32a()
			digest.Write([]byte(name + "=" + value))
			digests = append(digests, strconv.FormatUint(uint64(digest.Sum32()), 16))
		}
	}
	return digests
}
