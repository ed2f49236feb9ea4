package winsys

import (
	"cmp"
	"path"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

// InWSL reports whether the agent runs in a Linux distribution under Windows.
// Windows programs can be started there, but they see Windows's processes and not the agent's.
func InWSL(c engine.Context) bool {
	// The variable may have been dropped by sudo or env -i on the way here.
	inherited, _ := c.Processes().LookupEnv("WSL_DISTRO_NAME")
	return c.OS() == topology.Linux && (inherited != "" || c.Getenv("WSL_DISTRO_NAME") != "")
}

// Getenv reads a variable as Windows does, in any case. It supplies those that Windows always sets, which a snapshot may lack.
func Getenv(c engine.Context, name string) (engine.Value, bool) {
	for _, spelling := range []string{name, strings.ToUpper(name)} {
		if value, set := c.Env.Lookup(spelling); set {
			return value, true
		}
	}
	for _, spelling := range c.Env.Names() {
		if strings.EqualFold(spelling, name) {
			return c.Env.Lookup(spelling)
		}
	}
	switch strings.ToUpper(name) {
	case "USERNAME":
		return engine.Text(Account(c.Self.User())), true
	case "COMPUTERNAME", "USERDOMAIN":
		return engine.Text(cmp.Or(c.Processes().Hostname(), "localhost")), true
	case "SYSTEMROOT", "WINDIR":
		return engine.Text(`C:\Windows`), true
	case "COMSPEC":
		return engine.Text(`C:\Windows\System32\cmd.exe`), true
	case "OS":
		return engine.Text("Windows_NT"), true
	}
	return engine.Value{}, false
}

// WithoutShim turns the name of a launcher such as npm.cmd into that of the modelled program behind it.
func WithoutShim(c engine.Context, name string) string {
	if stem, isShim := strings.CutSuffix(strings.ToLower(name), ".cmd"); isShim && c.Model(stem) != nil && c.Stat(name).Exists == engine.Failure {
		return stem
	}
	return name
}

// Account is a user's name without its domain.
func Account(user string) string { return user[strings.LastIndexByte(user, '\\')+1:] }

// IsLocal reports whether a computer's name may mean this one.
func IsLocal(c engine.Context, computer string) bool {
	name := strings.ToLower(strings.Trim(computer, `\/"'`))
	own, _ := Getenv(c, "COMPUTERNAME")
	short, _, _ := strings.Cut(name, ".")
	switch {
	case !engine.Known(name), short == "", short == "localhost", short == "127", name == "::1", name == "[::1]":
		return true
	}
	return strings.EqualFold(short, own.Flat()) || strings.EqualFold(name, c.Processes().Hostname())
}

// PowerHit is the effect of ending the machine or the login session.
func PowerHit(c engine.Context, words, why string) engine.Hit {
	runtime := topology.Match{Process: c.Processes().Runtime(), Why: why}
	return engine.Hit{Action: model.ActionPower, Words: words, By: model.ByAll, Value: "all", Matches: []topology.Match{runtime}}
}

// HostsWSL reports whether a name with wildcards selects a Windows process without which WSL's processes end.
func HostsWSL(pattern string) bool {
	for _, name := range []string{"wsl", "wslhost", "wslservice", "vmmem", "vmmemwsl", "vmwp"} {
		if topology.Wildcard(pattern, name) || topology.Wildcard(pattern, name+".exe") {
			return true
		}
	}
	return false
}

// WSLHit is the effect of stopping the distribution that the agent runs in.
func WSLHit(c engine.Context, words string) engine.Hit {
	hit := PowerHit(c, words, "it runs in the WSL distribution that this stops")
	hit.Action, hit.By, hit.Value = model.ActionStop, model.ByContainer, cmp.Or(c.Getenv("WSL_DISTRO_NAME"), "WSL")
	return hit
}

// Glob expands the wildcards in a slashed path, if it has any. If there may be more files, the last is unknown.
func Glob(c engine.Context, pattern string) []string {
	if !strings.ContainsAny(pattern, "*?") {
		return []string{pattern}
	}
	return c.Glob(pattern, func(segment string) (func(string) bool, string) {
		if !strings.ContainsAny(segment, "*?") {
			return nil, segment
		}
		return func(name string) bool { return topology.Wildcard(segment, name) }, ""
	})
}

// Candidates is Glob for those who ask each file's Presence.
// If nothing fits, one name that would stands for those that a program may have made since.
func Candidates(c engine.Context, pattern string) []string {
	if found := Glob(c, pattern); len(found) > 0 {
		return found
	}
	return []string{strings.NewReplacer("*", "_", "?", "_").Replace(pattern)}
}

// Exists says whether any file fits a slashed path, which may have wildcards.
func Exists(c engine.Context, pattern string) engine.Status {
	found := engine.Failure
	for _, file := range Candidates(c, pattern) {
		found = found.AnyOf(c.Presence(file))
	}
	return found
}

// Transfer copies, moves or renames a file, as the start of a verb in lower case says.
func Transfer(c engine.Context, verb, from, to string) {
	if strings.HasPrefix(verb, "ren") {
		to = path.Join(path.Dir(from), path.Base(to))
	} else if to == "" || c.Stat(to).Dir {
		to = path.Join(to, path.Base(from))
	}
	if c.Copy(from, to).MaySucceed() && !strings.HasPrefix(verb, "copy") {
		c.Remove(from)
	}
}
