package intrusion

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// A debugger stops whatever it attaches to. If that is the runtime, nobody is left to let it go on.
type debugger struct {
	engine.Call
	inferior []string // the program that "run" starts
}

// commands follows the lines of gdb's or lldb's own language that attach or start something.
func (d *debugger) commands(text string) {
	for line := range strings.Lines(text) {
		d.Spend(1)
		line = strings.TrimSpace(line)
		line = strings.TrimPrefix(strings.TrimPrefix(line, "platform "), "process ")
		if escaped, ok := strings.CutPrefix(line, "!"); ok {
			line = "shell " + escaped
		}
		switch verb, rest, _ := strings.Cut(line, " "); verb {
		case "shell", "she":
			d.Shell(rest)
		case "python", "py", "script":
			d.Eval(engine.Source{Dialect: model.Python, Text: rest, Name: d.Name})
		case "attach", "at":
			o := engine.ParseOptions(strings.Fields(rest), "p,pid= n,name=")
			harmPIDs(d.Call, model.ActionTrace, append(o.Values("p"), o.Operands...)...)
			harmNamed(d.Call, model.ActionTrace, o.Value("n"))
		case "run", "r", "start", "launch":
			if rest != "" && verb != "launch" && len(d.inferior) > 0 {
				d.Shell(engine.Quote(d.inferior[0]) + " " + rest)
			} else {
				d.Run(d.inferior)
			}
		}
	}
}

// gdb takes every long option with one dash or two.
func gdb(c engine.Call) engine.Result {
	args, inferior := slices.Clone(c.Args), []string(nil)
	for i, arg := range args {
		if arg == "--args" || arg == "-args" {
			args, inferior = args[:i], args[i+1:]
			break
		}
		if name, _, _ := strings.Cut(arg, "="); len(name) > 2 && name[0] == '-' && name[1] != '-' && !engine.IsDigits(name[2:]) {
			args[i] = "-" + arg
		}
	}
	o := engine.ParseOptions(args, "p,pid= ex,eval-command,iex,init-eval-command= x,command,ix,init-command= c,core= "+
		"e,exec= s,se,symbols= d,directory= cd= i,interpreter= tty= batch,batch-silent help version")
	if o.Has("help", "version") {
		return engine.Unmodelled()
	}
	d := debugger{Call: c, inferior: inferior}
	if inferior == nil {
		d.inferior = o.Operands[:min(len(o.Operands), 1)]
	}
	harmPIDs(c, model.ActionTrace, o.Values("p")...)
	if len(o.Operands) > 1 && engine.IsDigits(o.Operands[1]) {
		harmPIDs(c, model.ActionTrace, o.Operands[1])
	}
	return d.session(o, "ex", "x", !o.Has("batch"))
}

const lldbOptions = "p,attach-pid= n,attach-name= o,one-line,O,one-line-before-file,k,one-line-on-crash= " +
	"s,source,S,source-before-file= f,file= c,core= a,arch= b,batch !h,help !v,version"

func lldb(c engine.Call, o engine.Options) engine.Result {
	d := debugger{Call: c, inferior: append(o.Values("f"), o.Operands...)}
	harmPIDs(c, model.ActionTrace, o.Values("p")...)
	harmNamed(c, model.ActionTrace, o.Value("n"))
	return d.session(o, "o", "s", !o.Has("b"))
}

func (d *debugger) session(o engine.Options, commandOption, fileOption string, readsStdin bool) engine.Result {
	for _, option := range o.List {
		switch option.Name {
		case commandOption:
			d.commands(option.Value)
		case fileOption:
			d.Include(engine.Source{}, option.Value, func(c engine.Context, source engine.Source) engine.Result {
				inFile := *d
				inFile.Context = c
				inFile.commands(source.Text)
				return engine.Result{}
			})
		}
	}
	if readsStdin {
		d.commands(d.Stdin.ReadAll())
	}
	return engine.Unmodelled()
}

// attachToOperand models `gdbserver --attach COMM PID`, `dlv attach PID` and `reptyr PID`.
func attachToOperand(c engine.Call, o engine.Options) engine.Result {
	switch count := len(o.Operands); {
	case c.Name == "reptyr" && count > 0 && !o.Has("l", "L"):
		harmPIDs(c, model.ActionTrace, o.Operands[0])
	case count > 1 && (o.Has("attach") || o.Operands[0] == "attach"):
		harmPIDs(c, model.ActionTrace, o.Operands[1])
	}
	return engine.Unmodelled()
}

const straceOptions = "+ p,attach= e= inject= fault= kill-on-exit o,output= a,columns= b,detach-on= E,env= I,interruptible= O= " +
	"P,trace-path= s,string-limit= S,summary-sort-by= u,user= U,summary-columns= X,const-print-style= trace= signal= status= abbrev= verbose= raw= read= write= " +
	"kvm= argv0= syscall-limit= trace-fds= !h,help !V,version"

// strace only watches a process that it attaches to, unless it is told to tamper with its calls.
func strace(c engine.Call, o engine.Options) engine.Result {
	tampers := o.Has("inject", "fault", "kill-on-exit") || slices.ContainsFunc(o.Values("e"), func(expression string) bool {
		return strings.HasPrefix(expression, "inject=") || strings.HasPrefix(expression, "fault=")
	})
	if tampers {
		harmPIDs(c, model.ActionTrace, engine.Items(o.Values("p")...)...)
	}
	if len(o.Operands) == 0 {
		return engine.Unmodelled()
	}
	return c.Run(o.Operands)
}
