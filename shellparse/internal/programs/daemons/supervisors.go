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

// pm2 knows the runtime's application by the variables that pm2 gives it.
func pm2(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, "h,help n,name= namespace= only= env= i,instances= cwd= interpreter= l,log=? o,output= e,error=")
	verb, names := engine.Shift(o.Operands)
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
	if verb == "sendSignal" {
		var signal string
		if signal, names = engine.Shift(names); harmless(c, signal) {
			return engine.Unmodelled()
		}
	}
	own := false
	switch verb {
	case "kill", "update", "updatePM2":
		own = true
	case "stop", "restart", "reload", "gracefulReload", "delete", "del", "sendSignal", "startOrRestart", "startOrReload":
		own = slices.ContainsFunc(names, func(name string) bool { return isOwnApplication(c, name, o.Value("only")) })
	}
	if own {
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
	verb, names := engine.Shift(o.Operands)
	if verb == "signal" {
		var signal string
		if signal, names = engine.Shift(names); harmless(c, signal) {
			return engine.Unmodelled()
		}
	}
	named := slices.ContainsFunc(names, func(name string) bool {
		return slices.Contains([]string{"all", process, group + ":", group + ":*", group + ":" + process}, name)
	})
	if verb == "shutdown" || verb == "reload" || named && (verb == "stop" || verb == "restart" || verb == "signal") {
		c.Stop(model.ByUnit, process, c.Processes().TheRuntime("supervisord runs it as "+engine.Quote(process)))
	}
	return engine.Unmodelled()
}
