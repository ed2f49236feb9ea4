// Package deferred models programs that have a command run later or by way of
// another process: at, cron, systemd-run and ssh.
//
// What would run on this machine is analysed now, against today's processes.
// Another host or device is not ours.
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

// Programs are the package's entries.
var Programs = []engine.Entry{
	{Names: "at,batch", Given: at, Traits: engine.AsksDaemon, Grammar: "f= q= t= u= o= m M v b !l !d !r !c !V !h"},
	{Names: "crontab", Given: crontab, Traits: engine.AsksDaemon, Grammar: "u= l i !r !e !n !T !V !h"},
	{Names: "systemd-run", Given: systemdRun, Traits: engine.AsksDaemon, Grammar: systemdRunOptions},
	{Names: "ssh", Given: ssh, Traits: engine.AsksDaemon, Grammar: sshOptions},
	{Names: "adb,mosh,vagrant,multipass,lxc,incus,limactl,colima,minikube", Run: engine.Opaque},
	{Names: "ansible,pssh,pdsh,gcloud,fly,flyctl,heroku", Run: engine.Opaque},
}

// atHome returns c as a new login finds things.
func atHome(c engine.Context) engine.Context {
	if c = c.FreshEnv(); c.Getenv("HOME") != "" {
		c.Dir = c.Abs(c.Getenv("HOME"))
	}
	return c
}

func at(c engine.Call, o engine.Options) engine.Result {
	job := c.UnderDaemon()
	job.Unread = true
	if o.Has("f") {
		job.Run([]string{"sh", o.Value("f")})
	} else {
		job.WithStdin(c.Stdin.ReadAll()).Run([]string{"sh"})
	}
	return engine.Exit(engine.Undecided)
}

func crontab(c engine.Call, o engine.Options) engine.Result {
	if o.Has("l") {
		return engine.Skipped(engine.Unknown + "\n")
	}
	install := func(inner engine.Context, table engine.Source) engine.Result {
		job := atHome(inner.UnderDaemon())
		job.Unread = true
		if o.Has("u") {
			job.Self = job.Self.As(o.Value("u"))
		}
		runTable(job, table.Text)
		return engine.Exit(engine.Undecided)
	}
	if len(o.Operands) > 0 && o.Operands[0] != "-" {
		return c.Include(engine.Source{}, o.Operands[0], install)
	}
	return c.Inline(engine.Source{Text: c.Stdin.ReadAll()}, install)
}

func runTable(c engine.Context, table string) {
	for i, line := range strings.Split(table, "\n") {
		// Unknown text at the start is the old table, whose last newline is not known either.
		line = strings.TrimSpace(strings.TrimLeftFunc(line, func(r rune) bool { return !engine.Known(string(r)) }))
		name, value, assigns := strings.Cut(line, "=")
		name = strings.TrimSpace(name)
		switch {
		case line == "" || line[0] == '#' || strings.HasPrefix(line, "@reboot"): // no process of today's is there then
		case assigns && !strings.ContainsAny(name, " \t"):
			c = c.Setenv(name, engine.Text(strings.Trim(value, ` "'`)))
		default:
			shell := "sh"
			if strings.HasSuffix(c.Getenv("SHELL"), "bash") {
				shell = "bash"
			}
			c.AtLine(i + 1).Run([]string{shell, "-c", cronCommand(c, line)})
		}
	}
}

// cronCommand is what follows a line's schedule, up to the "%" that starts its input.
func cronCommand(c engine.Context, line string) string {
	line = c.Regexp(`^(@\S*|\S+(\s+\S+){0,4})\s*`).ReplaceAllString(line, "")
	command, _, _ := strings.Cut(strings.ReplaceAll(line, `\%`, "\x00"), "%")
	return strings.ReplaceAll(command, "\x00", "%")
}

const systemdRunOptions = "+ !h,help !version user system scope H,host= M,machine= u,unit= p,property= description= slice= slice-inherit " +
	"service-type= uid= gid= nice= working-directory= d,same-dir E,setenv= t,pty P,pipe S,shell wait on-active= on-boot= on-startup= " +
	"on-unit-active= on-unit-inactive= on-calendar= timer-property= path-property= socket-property= expand-environment= job-mode="

func systemdRun(c engine.Call, o engine.Options) engine.Result {
	if !c.StaysHere(o) {
		return engine.Unmodelled()
	}
	unit := c.Exec()
	if !o.Has("scope") {
		if unit = atHome(c.UnderDaemon()); !o.Has("user") {
			unit.Self, unit.Dir = unit.Self.As("root"), "/"
		}
	}
	if o.Has("uid") {
		unit.Self = unit.Self.As(o.Value("uid"))
	}
	if o.Has("d", "working-directory") {
		unit.Dir = c.Abs(o.Value("working-directory"))
	}
	if o.Has("P", "t") {
		unit.Stdin = c.Stdin
	}
	for _, assignment := range o.Values("E") {
		name, value, given := strings.Cut(assignment, "=")
		if !given {
			value = c.Getenv(name)
		}
		unit = unit.Setenv(name, engine.Text(value))
	}
	argv := o.Operands
	if len(argv) > 0 && strings.Contains(argv[0], "/") { // it is found from here, wherever it then runs
		argv = append([]string{c.Abs(argv[0])}, argv[1:]...)
	}
	if result := unit.Run(argv); o.Has("scope", "P", "t") {
		return result
	}
	return engine.Exit(engine.Undecided)
}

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
