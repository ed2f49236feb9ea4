package daemons

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

// jobVar is where launchd tells a job its label.
const jobVar = "XPC_SERVICE_NAME"

func launchctl(c engine.Call) engine.Result {
	verb, args := engine.Shift(c.Args)
	o := engine.ParseOptions(args, "k p s w F S= D=")
	first, rest := engine.Shift(o.Operands)
	switch verb {
	case "stop", "remove":
		stopJobs(c, o.Operands)
	case "start", "kickstart":
		if o.Has("k") {
			stopJobs(c, o.Operands)
		}
		label := path.Base(first)
		runJob(c, cmp.Or(c.DaemonState("launchd "+label), c.Getenv("HOME")+"/Library/LaunchAgents/"+label+".plist"))
	case "kill":
		if signal, targets := engine.Shift(args); !harmless(c, signal) {
			stopJobs(c, targets)
		}
	case "load":
		loadJobs(c, o.Operands)
	case "bootstrap":
		loadJobs(c, rest)
	case "unload":
		stopJobs(c, labelsIn(c, o.Operands))
	case "bootout":
		if len(rest) > 0 {
			stopJobs(c, labelsIn(c, rest))
			break
		}
		stopJobs(c, o.Operands)
		return powerIf(c, isOwnDomain(c, first))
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

// isOwnDomain takes any user's number for the runtime's if a snapshot lacks that.
func isOwnDomain(c engine.Call, target string) bool {
	kind, uid, _ := strings.Cut(strings.TrimSuffix(target, "/"), "/")
	if kind != "gui" && kind != "user" || strings.Contains(uid, "/") {
		return kind == "system" && uid == ""
	}
	ids := c.Processes().Runtime().IDs()
	return ids == nil || uid == strconv.Itoa(ids.UID)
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
			// Apple's own programs hide their environment, and their jobs are named after them.
			return p.Env()[jobVar] == label || p == view.Runtime() && c.Inherited(jobVar) == label || label == "com.apple."+p.Name()
		}))
	}
}

// loadJobs judges a job that starts by itself, at once or later, as if it ran now.
func loadJobs(c engine.Call, files []string) {
	triggers := []string{"RunAtLoad", "KeepAlive", "StartInterval", "StartCalendarInterval", "WatchPaths", "QueueDirectories", "StartOnMount"}
	for i, label := range labelsIn(c, files) {
		c.SetDaemonState("launchd "+label, c.Abs(files[i]))
		text, _ := c.ReadFile(files[i])
		isSet := func(key string) bool {
			value := plist(text.Flat()).after(key)
			return value != "" && !strings.HasPrefix(value, "<false")
		}
		if slices.ContainsFunc(triggers, isSet) {
			runJob(c, files[i])
		}
	}
}

func runJob(c engine.Call, file string) {
	c.Include(engine.Source{}, file, func(inner engine.Context, source engine.Source) engine.Result {
		job := plist(source.Text)
		argv := job.texts("ProgramArguments")
		if program := job.texts("Program"); len(program) > 0 {
			argv = append(program, argv[min(1, len(argv)):]...)
		}
		dir, _ := engine.Shift(job.texts("WorkingDirectory"))
		inner = inner.UnderDaemon().FreshEnv()
		inner.Dir = cmp.Or(dir, "/")
		return inner.Run(argv)
	})
}

// labelsIn reads property lists. By convention one that cannot be read is named after its label.
func labelsIn(c engine.Call, files []string) (labels []string) {
	for _, file := range files {
		text, _ := c.ReadFile(file)
		label, _ := engine.Shift(plist(text.Flat()).texts("Label"))
		labels = append(labels, cmp.Or(label, strings.TrimSuffix(path.Base(file), ".plist")))
	}
	return labels
}

// A plist is a property list in XML. Package encoding/xml would slow every start of the hook.
type plist string

// after returns what follows a key, or "".
func (p plist) after(key string) string {
	_, rest, _ := strings.Cut(string(p), "<key>"+key+"</key>")
	return strings.TrimSpace(rest)
}

// texts returns a key's string, or those in its array.
func (p plist) texts(key string) (texts []string) {
	value, _, _ := strings.Cut(p.after(key), "<key>")
	unescape := strings.NewReplacer("&lt;", "<", "&gt;", ">", "&quot;", `"`, "&apos;", "'", "&amp;", "&", "<![CDATA[", "", "]]>", "")
	for _, element := range strings.Split(value, "<string>")[1:] {
		text, _, _ := strings.Cut(element, "</string>")
		texts = append(texts, unescape.Replace(text))
	}
	return texts
}
