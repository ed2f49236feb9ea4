package daemons

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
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

const pm2Options = "h,help n,name= namespace= only= env= i,instances= cwd= interpreter= l,log=? o,output= e,error= p,pid= u,user= " +
	"k,kill-timeout= restart-delay= listen-timeout= watch-delay= parallel= c,cron,cron-restart= max-memory-restart= watch=?"

// pm2 knows the runtime's application by the variables that pm2 gives it.
func pm2(c engine.Call) engine.Result {
	args := c.Args
	if at := slices.Index(args, "--"); at >= 0 { // the rest is the application's
		args = args[:at]
	}
	o := engine.ParseOptions(args, pm2Options)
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
	if verb == "start" && len(names) == 0 {
		names = []string{"ecosystem.config.js"}
	}
	stops := engine.IsListed(verb, "start,stop,restart,reload,gracefulReload,delete,del,sendSignal,pull,forward,backward") || strings.HasPrefix(verb, "startOr")
	isOwn := func(name string) bool {
		// Start restarts a running application, but takes a path for a new one.
		isNew := verb == "start" && !isEcosystem(name) && (strings.Contains(name, "/") || path.Ext(name) != "")
		return !isNew && isOwnApplication(c, name, o.Value("only"))
	}
	if engine.IsListed(verb, "kill,update,updatePM2,deepUpdate") || stops && slices.ContainsFunc(names, isOwn) {
		c.Stop(model.ByUnit, c.Inherited("name"), c.Processes().TheRuntime("pm2 runs it as "+engine.Quote(c.Inherited("name"))))
	}
	return engine.Unmodelled()
}

func isEcosystem(file string) bool {
	return strings.Contains(file, ".config.") || engine.IsListed(path.Ext(file), ".json,.yml,.yaml")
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
	case isEcosystem(given):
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
