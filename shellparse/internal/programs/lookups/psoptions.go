package lookups

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// The grammars of ps. A letter that means one thing after a dash and another without has the dash in its name.
const (
	psSharedGrammar = "w pid,p,q,quick-pid= user,U,User= tty,t= format,o= O= "
	psUnixGrammar   = psSharedGrammar + "-e,e,A -a,a -c,c -d,d -f,f -F,F -H,H -j,j -l,l -L,L -N,N,deselect -T,T -y,y -x,x,h " +
		"comm,C= user,u= sid,s,g= gid,G,Group,group= ppid= sort= forest headers width,cols,columns= no-headers,no-headings,noheaders,noheadings"
	psBSDGrammar        = psSharedGrammar + "a x c j l u v H env,e forest,f no-headers,h sort,k="
	psDarwinGrammar     = psSharedGrammar + "-e,e,A a x c f j l m r env,E user,u= pgid,g= gid,G="
	psDarwinBareGrammar = psSharedGrammar + "-e,A a x c j l m r u env,e,E"
)

// A psRequest is a ps command line, understood.
type psRequest struct {
	engine.Options
	darwin, busybox bool
	bsd             bool // some option was in the BSD style
	lists           []psList
}

// A psList selects processes by one fact.
type psList struct {
	by     string
	values []string
}

// parsePS reads the arguments. As in procps, those that make no sense in the Unix style get a second try as BSD's.
func parsePS(args []string, darwin, forceBSD bool) psRequest {
	r := psRequest{darwin: darwin}
	for rest := args; len(rest) > 0; {
		rest = r.parseArgument(rest[0], rest[1:], forceBSD)
	}
	for _, option := range r.List {
		if engine.IsListed(option.Name, "pid,ppid,sid,pgid,gid,comm,user,tty") {
			r.addList(option)
		}
	}
	if !darwin && !forceBSD && (r.Invalid != "" && r.Lacked == "" || r.Has("-x") || r.Has("-c") && r.Has("format", "O")) {
		return parsePS(args, darwin, true)
	}
	return r
}

func (r *psRequest) parseArgument(arg string, rest []string, forceBSD bool) []string {
	word, dashed := strings.CutPrefix(arg, "-")
	grammar := psUnixGrammar
	switch {
	case word == "" || r.darwin && word[0] == '-':
		r.Invalid = "-" + word
		return nil
	case engine.IsDigits(word[:1]):
		if !r.darwin { // procps takes all that follows for PIDs
			word = strings.Join(append([]string{word}, rest...), " ")
			rest = nil
		}
		word = "p" + word
		r.bsd = true
	case r.darwin && dashed:
		grammar = psDarwinGrammar
	case r.darwin:
		grammar = psDarwinBareGrammar
		r.bsd = true
	case word[0] != '-' && (forceBSD || !dashed):
		grammar = psBSDGrammar
		r.bsd = true
	}
	o := engine.ParseOptions([]string{"-" + word}, grammar)
	if o.Invalid != "" && o.Lacked == "" && len(rest) > 0 { // its value comes next
		o = engine.ParseOptions([]string{"-" + word, rest[0]}, grammar)
		rest = rest[1:]
	} else if user := o.Value("user"); user != "" && strings.Trim(user, "axwfhce") == "" || strings.HasPrefix(user, "xo") {
		o.Invalid = arg // -aux names no user
	}
	r.List = append(r.List, o.List...)
	r.Invalid += o.Invalid
	r.Lacked += o.Lacked
	return rest
}

func (r *psRequest) addList(option engine.Option) {
	values := engine.Items(option.Value)
	named := slices.ContainsFunc(values, func(value string) bool { return !engine.IsDigits(value) })
	switch {
	case engine.IsListed(option.Name, "sid,gid") && named: // these also take the names of groups
		r.Lacked = option.Name
	case len(values) == 0 || strings.HasSuffix(option.Name, "id") && (named || strings.HasSuffix(option.Value, ",")):
		r.Invalid = option.Name
	}
	r.lists = append(r.lists, psList{option.Name, values})
}

// format lists the columns as -o would.
func (r *psRequest) format() string {
	switch {
	case r.Has("format"):
		return strings.Join(r.Values("format"), ",")
	case r.Has("O"):
		return "pid " + strings.Join(r.Values("O"), ",") + when(r.darwin, " tt stat") + when(!r.darwin, " s tname") + " time command"
	case r.busybox: // as in Alpine's build
		return "pid:5 user bsdtime:5 args"
	case r.darwin && r.Has("u"):
		return "user:16 pid %cpu %mem vsz:8 rss:6 tt stat start time command"
	case r.darwin && r.Has("j"):
		return "user:16 pid ppid pgid sess jobc stat tt time command"
	case r.darwin && r.Has("l"):
		return "uid pid ppid f jobc=CPU pri ni vsz=SZ rss wchan stat=S jobc=ADDR tty time command=CMD"
	case r.darwin && r.Has("f"):
		return "uid pid ppid c stime tty time command=CMD"
	case r.darwin && r.bsd:
		return "pid tt stat time command"
	case r.darwin:
		return "pid tty time command=CMD"
	case r.Has("u"):
		return "user pid %cpu %mem vsz rss tname stat start_time bsdtime args"
	case r.Has("j"):
		return "ppid pid pgid sid tname tpgid stat uid bsdtime args"
	case r.Has("l"):
		return "f uid pid ppid priority ni vsz rss wchan stat tname bsdtime args"
	case r.Has("v"):
		return "pid tname stat bsdtime f:6=MAJFL f:5=TRS vsz:5=DRS rss %mem args"
	}
	full := r.Has("-f", "-F")
	long := r.Has("-l")
	flagged := long && !r.Has("-y")
	return when(flagged, "f ") + when(long, "s ") + when(full, "user=UID ") + when(long && !full, "uid ") +
		"pid " + when(r.Has("-T"), "spid ") + when(full || long, "ppid ") +
		when(r.Has("-j"), "pgid sid ") + when(r.Has("-L"), "lwp ") + when((full || long) && !r.Has("-c"), "c ") + when(full && r.Has("-L"), "nlwp ") +
		when(r.Has("-c"), "class pri ") + when(long && !r.Has("-c"), "opri ni ") +
		when(flagged, "wchan:4=ADDR ") + when(long && !flagged, "rss ") + when(long, "sz wchan ") +
		when(r.Has("-F"), when(!long, "sz ")+"rss psr ") + when(full, "stime ") + "tname " +
		when(r.bsd, "stat bsdtime args") + when(r.bsd && (full || long), "=CMD") + when(!r.bsd && full, "time cmd") + when(!r.bsd && !full, "time ucmd")
}
