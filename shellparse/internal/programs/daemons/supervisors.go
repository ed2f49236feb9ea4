package daemons

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

// verbAndNames passes over the signal that a verb may take. There are no names if it is harmless.
func verbAndNames(c engine.Call, o engine.Options) (string, []string) {
	verb, names := engine.Shift(o.Operands)
	signal, signalled := engine.Shift(names)
	switch {
	case verb != "sendSignal" && verb != "signal":
		return verb, names
	case harmless(c, signal):
		return verb, nil
	}
	return verb, signalled
}

// pm2 knows the runtime's application by the variables that pm2 gives it.
func pm2(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, "h,help n,name= namespace= only= env= i,instances= cwd= interpreter= l,log=? o,output= e,error=")
	verb, names := verbAndNames(c, o)
	if o.Has("h") {
		return engine.Unmodelled()
	}
	if command, _ := engine.Shift(names); verb == "start" && strings.Contains(command, " ") {
		c.UnderDaemon().Shell(command)
	}
	home := func(get func(string) string) string { return c.Abs(cmp.Or(get("PM2_HOME"), get("HOME")+"/.pm2")) }
	if c.Inherited("pm_id") == "" || home(c.Getenv) != home(c.Inherited) {
		return engine.Unmodelled()
	}
	stops := engine.IsListed(verb, "stop,restart,reload,gracefulReload,delete,del,sendSignal,startOrRestart,startOrReload")
	isOwn := func(name string) bool { return isOwnApplication(c, name, o.Value("only")) }
	if engine.IsListed(verb, "kill,update,updatePM2") || stops && slices.ContainsFunc(names, isOwn) {
		c.Stop(model.ByUnit, c.Inherited("name"), c.Processes().TheRuntime("pm2 runs it as "+engine.Quote(c.Inherited("name"))))
	}
	return engine.Unmodelled()
}

func isOwnApplication(c engine.Call, given, only string) bool {
	name := c.Inherited("name")
	switch {
	case given == "":
		return false
	case given == "all", given == name, given == c.Inherited("pm_id"), given == c.Inherited("namespace"), c.Abs(given) == c.Inherited("pm_exec_path"):
		return true
	case len(given) > 2 && given[0] == '/' && strings.HasSuffix(given, "/"):
		matched, _ := regexp.MatchString(strings.Trim(given, "/"), name)
		return matched
	case only != "" && !slices.Contains(strings.Split(only, ","), name):
		return false
	case strings.Contains(given, ".config.") || slices.Contains([]string{".json", ".yml", ".yaml"}, path.Ext(given)):
		text, _ := c.ReadFile(given)
		words := strings.FieldsFunc(text.Flat(), func(r rune) bool { return strings.ContainsRune(" \t\r\n\"'`:,{}", r) })
		for i := 1; i < len(words); i++ {
			if words[i-1] == "name" && words[i] == name {
				return true
			}
		}
	}
	return false
}

// supervisorctl knows the runtime's program by the variables that supervisord gives it.
func supervisorctl(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, "+ c,configuration= s,serverurl= u,username= p,password= h,help")
	process, group := c.Inherited("SUPERVISOR_PROCESS_NAME"), c.Inherited("SUPERVISOR_GROUP_NAME")
	if server, err := url.Parse(o.Value("s")); process == "" || o.Has("h") || err != nil || server.Host != "" && !c.IsThisHost(server.Hostname()) {
		return engine.Unmodelled()
	}
	verb, names := verbAndNames(c, o)
	named := slices.ContainsFunc(names, func(name string) bool {
		return slices.Contains([]string{"all", process, group + ":", group + ":*", group + ":" + process}, name)
	})
	if verb == "shutdown" || verb == "reload" || named && (verb == "stop" || verb == "restart" || verb == "signal") {
		c.Stop(model.ByUnit, process, c.Processes().TheRuntime("supervisord runs it as "+engine.Quote(process)))
	}
	return engine.Unmodelled()
}

// jobVar is where launchd tells a job its label.
const jobVar = "XPC_SERVICE_NAME"

func launchctl(c engine.Call) engine.Result {
	verb, args := engine.Shift(c.Args)
	o := engine.ParseOptions(args, "k p s w F S= D=")
	switch verb {
	case "stop", "remove":
		stopJobs(c, o.Operands)
	case "kickstart":
		if o.Has("k") {
			stopJobs(c, o.Operands)
		}
	case "kill":
		if signal, targets := engine.Shift(args); !harmless(c, signal) {
			stopJobs(c, targets)
		}
	case "unload":
		stopJobs(c, labelsIn(c, o.Operands))
	case "bootout":
		return bootOut(c, o.Operands)
	case "reboot":
		return powerIf(c, !o.Has("s"))
	case "asuser", "bsexec":
		_, argv := engine.Shift(args)
		return c.Run(argv)
	case "submit":
		submit := engine.ParseOptions(args, "+ l= p= o= e=")
		c.UnderDaemon().FreshEnv().Run(submit.Operands)
	}
	return engine.Unmodelled()
}

func bootOut(c engine.Call, operands []string) engine.Result {
	target, files := engine.Shift(operands)
	kind, uid, _ := strings.Cut(strings.TrimSuffix(target, "/"), "/")
	ids := c.Processes().Runtime().IDs()
	switch {
	case len(files) > 0:
		stopJobs(c, labelsIn(c, files))
	case kind == "system" && uid == "", (kind == "gui" || kind == "user") && ids != nil && uid == strconv.Itoa(ids.UID):
		return powerIf(c, true)
	default:
		stopJobs(c, operands)
	}
	return engine.Unmodelled()
}

// stopJobs takes labels, alone or after their domain.
func stopJobs(c engine.Call, targets []string) {
	for _, target := range targets {
		label := path.Base(target)
		if label == "0" { // what a process outside any job is told
			continue
		}
		view := c.Processes()
		c.Stop(model.ByUnit, label, view.Protected("it belongs to the job "+label, func(p *topology.Process) bool {
			return p.Env()[jobVar] == label || p == view.Runtime() && c.Inherited(jobVar) == label
		}))
	}
}

// labelsIn reads property lists. By convention one that cannot be read is named after its label.
func labelsIn(c engine.Call, files []string) []string {
	labels := slices.Clone(files)
	for i, file := range files {
		text, _ := c.ReadFile(file)
		_, rest, _ := strings.Cut(text.Flat(), "<key>Label</key>")
		_, rest, found := strings.Cut(rest, "<string>")
		if labels[i], _, _ = strings.Cut(rest, "</string>"); !found {
			labels[i] = strings.TrimSuffix(path.Base(file), ".plist")
		}
	}
	return labels
}
