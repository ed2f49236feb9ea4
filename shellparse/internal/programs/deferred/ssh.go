package deferred

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

const sshOptions = "+ B= b= c= D= E= e= F= I= i= J= L= l= m= !O= o= P= p= !Q= R= S= !W= w= !N n f !G !V !s"

// sshSettings holds ssh_config's keywords in lower case. As there, the first value given wins.
type sshSettings map[string]string

func (s sshSettings) set(keyword, value string) {
	if keyword = strings.ToLower(keyword); s[keyword] == "" {
		s[keyword] = value
	}
}

func splitSetting(line string) (keyword, value string) {
	line = strings.TrimSpace(line)
	if end := strings.IndexAny(line, " \t="); end >= 0 {
		return line[:end], strings.Trim(line[end:], " \t=\"")
	}
	return line, ""
}

// read adds the Host blocks of a configuration file that apply.
func (s sshSettings) read(text, host string) {
	applies := true
	for line := range strings.Lines(text) {
		switch keyword, value := splitSetting(line); strings.ToLower(keyword) {
		case "host":
			patterns := strings.Fields(value)
			fits := func(pattern string) bool { return engine.MatchPath(pattern, host) == engine.Success }
			applies = !slices.Contains(patterns, "!"+host) && slices.ContainsFunc(patterns, fits)
		case "match":
			applies = false
		default:
			if applies {
				s.set(keyword, value)
			}
		}
	}
}

func ssh(c engine.Call, o engine.Options) engine.Result {
	destination, rest := engine.Shift(o.Operands)
	o = o.Then(rest, sshOptions)
	if destination == "" || o.Inert {
		return engine.Unmodelled()
	}
	settings := settingsFor(c, o, destination)
	if !settings.reachThisMachine(c) {
		if !o.Has("n", "f") {
			c.Stdin.ReadAll()
		}
		return engine.Unmodelled()
	}
	session := atHome(c.UnderDaemon())
	if user := settings["user"]; user != "" && user != c.Self.User() {
		session.Self = session.Self.As(user)
	}
	if !o.Has("n", "f") {
		session.Stdin = c.Stdin
	}
	argv := []string{"bash"}
	if command := cmp.Or(strings.Join(o.Operands, " "), settings["remotecommand"]); command != "" {
		argv = append(argv, "-c", command)
	}
	return engine.Result{Out: session.Run(argv).Out, Status: engine.Undecided}
}

func settingsFor(c engine.Call, o engine.Options, host string) sshSettings {
	settings := sshSettings{"user": o.Value("l"), "port": o.Value("p"), "proxyjump": o.Value("J")}
	if address, err := url.Parse(host); err == nil && address.Scheme == "ssh" {
		settings.set("user", address.User.Username())
		settings.set("port", address.Port())
		host = address.Hostname()
	} else if at := strings.LastIndex(host, "@"); at >= 0 {
		settings.set("user", host[:at])
		host = host[at+1:]
	}
	for _, option := range o.Values("o") {
		settings.set(splitSetting(option))
	}
	config, _ := c.ReadFile(cmp.Or(o.Value("F"), c.Getenv("HOME")+"/.ssh/config"))
	settings.read(config.Flat(), host)
	settings.set("hostname", host)
	return settings
}

// reachThisMachine takes another port than 22 for one that is forwarded to a guest, unless sshd listens on it here.
func (s sshSettings) reachThisMachine(c engine.Call) bool {
	proxied := cmp.Or(s["proxyjump"], "none") != "none" || cmp.Or(s["proxycommand"], "none") != "none"
	if proxied || !c.IsThisHost(s["hostname"]) {
		return false
	}
	port, _ := strconv.Atoi(cmp.Or(s["port"], "22"))
	return port == 22 || len(c.Processes().Where("", func(p *topology.Process) bool {
		return p.Name() == "sshd" && slices.Contains(p.ListeningPorts(), port)
	})) > 0
}
