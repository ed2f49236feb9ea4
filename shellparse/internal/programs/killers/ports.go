package killers

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

func fuser(c engine.Call) engine.Result {
	signal, args := takeSignal(c.Context, c.Args, len(c.Args), "KILL")
	if signal == "ILL" && slices.Contains(c.Args, "-4") || signal == "ABRT" && slices.Contains(c.Args, "-6") { // address families
		signal, args = takeSignal(c.Context, args, len(args), "KILL")
	}
	options := engine.ParseOptions(args, "a,all f i,interactive I,inode k,kill l,list-signals c,m,mount M,ismountpoint "+
		"n,namespace= s,silent u,user v,verbose w,writeonly h,help V,version 4,ipv4 6,ipv6")
	isInert := options.Has("l", "h", "V") || c.OS() == topology.Darwin && options.Has("k", "n")
	if isInert || options.Invalid != "" && (!options.Has("k") || refuses(c, options)) {
		return engine.Unmodelled()
	}
	hit, view := engine.Hit{Signal: signal, By: model.ByFile, Value: strings.Join(options.Operands, " ")}, c.Processes()
	for _, operand := range options.Operands {
		name, space := operand, cmp.Or(options.Value("n"), "file")
		if at := strings.LastIndex(operand, "/"); at > 0 && (operand[at:] == "/tcp" || operand[at:] == "/udp") {
			name, space = operand[:at], operand[at+1:]
		}
		if space != "file" {
			test, ok := portTest(name, space)
			hit.By, hit.Unresolved = model.ByPort, hit.Unresolved || !ok
			hit.Matches = append(hit.Matches, view.BySocket(test)...)
		} else if options.Has("c") {
			hit.Matches = append(hit.Matches, view.ByFile(topology.MountPoint(c.RealPath(name)), true)...)
		} else {
			hit.Matches = append(hit.Matches, view.ByFile(c.Abs(name), false)...)
		}
	}
	result := engine.Exit(c.Listed(hit.Matches))
	if len(hit.Matches) > 0 && !options.Has("s") {
		result.Out = engine.Text(" " + strings.Join(pids(hit.Matches), " "))
	}
	if hit.Unresolved || !engine.Known(hit.Value) {
		result = engine.Skipped(engine.UnknownFrom(hit.Value))
	}
	if options.Has("k") {
		c.Report(hit)
	}
	return result
}

// portTest reads fuser's "local[,remote host[,remote port]]".
func portTest(name, proto string) (test func(topology.Socket) bool, ok bool) {
	parts := append(strings.Split(name, ","), "", "")
	local, localOK := topology.ParsePort(parts[0], proto)
	remote, remoteOK := topology.ParsePort(parts[2], proto)
	ok = (localOK || parts[0] == "") && (remoteOK || parts[2] == "")
	return func(s topology.Socket) bool {
		return ok && s.Proto == proto && (local == 0 || s.LocalPort == local) && (remote == 0 || s.RemotePort == remote)
	}, ok
}

func listeners(c engine.Call, proto string, ports []string) []topology.Match {
	return c.Processes().BySocket(func(s topology.Socket) bool {
		return s.Proto == proto && s.Listening() && slices.Contains(ports, strconv.Itoa(s.LocalPort))
	})
}

// forcefully is how the npm killers end a process on each OS.
func forcefully(c engine.Call, hit engine.Hit) engine.Hit {
	if hit.Signal = "KILL"; c.OS() == topology.Windows {
		hit.Action, hit.Signal = model.ActionTerminate, ""
	}
	return hit
}

// killPort is npm's kill-port, which spares a port's clients.
func killPort(c engine.Call, options engine.Options) engine.Result {
	c.Lacks(options.Lacked)
	ports := engine.Items(append(options.Values("p"), options.Operands...)...)
	matches := listeners(c, cmp.Or(options.Value("method"), "tcp"), ports)
	c.Report(forcefully(c, engine.Hit{By: model.ByPort, Value: strings.Join(ports, " "), Matches: matches}))
	return engine.Result{Out: engine.Text(engine.Unknown)}
}

const fkillGrammar = "f,force v,verbose s,silent t,force-after-timeout= smart-case case-sensitive !help !version"

// fkill is npm's fkill-cli, which takes PIDs, ":port" and names.
func fkill(c engine.Call, options engine.Options) engine.Result {
	c.Lacks(options.Lacked)
	for _, operand := range options.Operands {
		hit := forcefully(c, engine.Hit{By: model.ByName, Value: operand})
		if _, err := strconv.Atoi(operand); err == nil {
			c.ReportPIDs(hit, operand)
			continue
		}
		if port, isPort := strings.CutPrefix(operand, ":"); isPort {
			hit.By, hit.Value, hit.Matches = model.ByPort, port, listeners(c, "tcp", []string{port})
		} else {
			for _, name := range []string{operand, operand + ".exe"} {
				matches, _ := c.Processes().Killall(topology.Killall{Name: name, IgnoreCase: true})
				hit.Matches = append(hit.Matches, matches...)
			}
		}
		c.Report(hit)
	}
	return engine.Unmodelled()
}
