package lookups

import (
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

// A psRequest is a ps command line, understood.
type psRequest struct {
	darwin, busybox bool
	bsd             bool   // some option was in the BSD style
	unix            string // the letters of options without a value, in each style
	letter          string

	lists   []psList
	formats []string // from -o and -O
	sortBy  []string
	width   int

	header     engine.Status // Undecided leaves it to the columns
	unmodelled bool
}

// A psList selects processes by one fact.
type psList struct {
	by     string
	values []string
}

// A psStyle is one of ps's grammars for short options.
type psStyle struct {
	flags  string
	valued string // letter=meaning
}

var (
	unixStyle   = psStyle{"AeadNfFljyHLTwcm", "p=pid q=pid C=comm u=user U=ruser g=group G=rgid s=sid t=tty o=format O=preloaded"}
	bsdStyle    = psStyle{"axgrTujlvcefhwnSHm", "p=pid q=pid U=user t=tty o=format O=preloaded k=sort"}
	darwinStyle = psStyle{"AaCcEefhjlmrSTvwXx", "p=pid u=user U=ruser g=pgid G=rgid t=tty o=format O=preloaded"}
	darwinBare  = psStyle{"AaCcEehjlmrSTuvwXx", "p=pid U=ruser t=tty o=format O=preloaded"}
)

// parsePS reads the arguments. As in procps, those that make no sense in the Unix style get a second try as BSD's.
func parsePS(c engine.Call) (*psRequest, bool) {
	for _, forceBSD := range []bool{false, true} {
		r := &psRequest{darwin: c.OS() == topology.Darwin, header: engine.Undecided}
		if r.parse(c.Args, forceBSD) {
			return r, true
		} else if r.darwin {
			break
		}
	}
	return nil, false
}

func (r *psRequest) parse(args []string, forceBSD bool) bool {
	for len(args) > 0 {
		var ok bool
		arg := args[0]
		cluster, dashed := strings.CutPrefix(arg, "-")
		switch args = args[1:]; {
		case cluster == "":
			return false
		case cluster[0] == '-':
			args, ok = r.parseLong(cluster[1:], args)
		case engine.IsDigits(cluster[:1]):
			if !r.darwin { // procps takes all that follows for PIDs
				cluster, args = strings.Join(append([]string{cluster}, args...), " "), nil
			}
			r.bsd, ok = true, r.take("pid", cluster)
		case r.darwin && dashed:
			args, ok = r.parseCluster(cluster, args, darwinStyle, &r.letter)
		case r.darwin:
			r.bsd = true
			args, ok = r.parseCluster(cluster, args, darwinBare, &r.letter)
		case dashed && !forceBSD:
			args, ok = r.parseCluster(cluster, args, unixStyle, &r.unix)
		default:
			r.bsd = true
			args, ok = r.parseCluster(cluster, args, bsdStyle, &r.letter)
		}
		if !ok {
			return false
		}
	}
	return true
}

func (r *psRequest) parseCluster(cluster string, args []string, style psStyle, flags *string) (rest []string, ok bool) {
	for i := range len(cluster) {
		letter, value := cluster[i:i+1], cluster[i+1:]
		if strings.Contains(style.flags, letter) {
			*flags += letter
			continue
		}
		_, meaning, valued := strings.Cut(" "+style.valued, " "+letter+"=")
		meaning, _, _ = strings.Cut(meaning, " ")
		switch {
		case !valued:
			r.unmodelled = r.unmodelled || strings.Contains("VZMXLPs", letter)
			return args, r.unmodelled
		case meaning == "user" && value != "" && strings.Trim(value, "axwfhce") == "" || meaning == "user" && strings.HasPrefix(value, "xo"):
			return nil, false // -aux names no user
		case value == "" && len(args) == 0:
			return nil, false
		case value == "":
			value, args = args[0], args[1:]
		}
		return args, r.take(meaning, value)
	}
	return args, true
}

func (r *psRequest) parseLong(arg string, args []string) (rest []string, ok bool) {
	name, value, attached := strings.Cut(arg, "=")
	meaning := name
	switch name {
	case "no-headers", "no-header", "no-heading", "no-headings", "noheaders", "noheader", "noheading", "noheadings":
		r.header = engine.Failure
		return args, !r.darwin
	case "headers", "header":
		r.header = engine.Success
		return args, !r.darwin
	case "forest":
		r.letter += "f"
		return args, !r.darwin
	case "deselect":
		r.unix += "N"
		return args, !r.darwin
	case "quick-pid":
		meaning = "pid"
	case "User":
		meaning = "ruser"
	case "Group", "group":
		meaning = "rgid"
	case "cols", "columns":
		meaning = "width"
	case "pid", "ppid", "sid", "tty", "user", "format", "sort", "width":
	default:
		r.unmodelled = true
		return args, !r.darwin
	}
	if !attached && len(args) > 0 {
		value, args = args[0], args[1:]
	}
	return args, !r.darwin && r.take(meaning, value)
}

func (r *psRequest) take(meaning, value string) bool {
	values := splitList(value)
	numeric := !slices.ContainsFunc(values, func(v string) bool { return !engine.IsDigits(v) })
	switch meaning {
	case "format":
		r.formats = append(r.formats, values...)
	case "preloaded":
		r.formats = slices.Concat(r.formats, []string{"pid"}, values, []string{"s", "tname", "time", "command"})
	case "sort":
		r.sortBy = append(r.sortBy, values...)
	case "width":
		r.width, _ = strconv.Atoi(value)
	case "pid", "ppid", "sid", "pgid":
		r.lists = append(r.lists, psList{meaning, values})
		return numeric && len(values) > 0 && !strings.HasSuffix(value, ",")
	case "group", "rgid":
		r.unmodelled = r.unmodelled || !numeric
		r.lists = append(r.lists, psList{strings.Replace(meaning, "group", "sid", 1), values})
	default:
		r.lists = append(r.lists, psList{meaning, values})
	}
	return len(values) > 0
}

func (r *psRequest) hasUnix(letters string) bool { return strings.ContainsAny(r.unix, letters) }
func (r *psRequest) has(letters string) bool     { return strings.ContainsAny(r.letter, letters) }

// columnNames lists the columns as -o would.
func (r *psRequest) columnNames() []string {
	switch {
	case len(r.formats) > 0:
		return r.formats
	case r.darwin:
		return strings.Fields(r.darwinFormat())
	case r.has("u"):
		return strings.Fields("user pid %cpu %mem vsz rss tname stat start_time=START bsdtime args")
	case r.has("j"):
		return strings.Fields("ppid pid pgid sid tname tpgid stat uid bsdtime args")
	case r.has("l"):
		return strings.Fields("f uid pid ppid priority ni vsz rss wchan stat tname bsdtime args")
	case r.has("v"):
		return strings.Fields("pid tname stat bsdtime majflt trs drs rss %mem args")
	}
	return strings.Fields(r.unixFormat())
}

func (r *psRequest) unixFormat() string {
	when := func(condition bool, names string) string {
		if condition {
			return names + " "
		}
		return ""
	}
	full, long, brief := r.hasUnix("fF"), r.hasUnix("l"), r.hasUnix("y")
	bsd := r.bsd && !full && !long
	return when(long && !brief, "f") + when(long, "s") + when(full, "user=UID") + when(long && !full, "uid") + "pid " +
		when(r.hasUnix("T"), "spid") + when(full || long, "ppid") + when(r.hasUnix("j"), "pgid sid") + when(r.hasUnix("L"), "lwp") +
		when((full || long) && !r.hasUnix("c"), "c") + when(full && r.hasUnix("L"), "nlwp") + when(r.hasUnix("c"), "class pri") +
		when(long && !r.hasUnix("c"), "opri ni") + when(long && !brief, "addr_sz wchan") + when(long && brief, "rss sz wchan") +
		when(r.hasUnix("F") && !long, "sz rss psr") + when(full, "stime") + "tname " +
		when(r.bsd, "stat bsdtime") + when(!r.bsd, "time") + when(bsd, "args") + when(!bsd && (full || r.bsd), "cmd") + when(!r.bsd && !full, "ucmd")
}

func (r *psRequest) darwinFormat() string {
	switch {
	case r.has("u"):
		return "user:16 pid %cpu %mem vsz:8 rss:6 tt stat start time command"
	case r.has("j"):
		return "user:16 pid ppid pgid sess jobc stat tt time command"
	case r.has("l"):
		return "uid pid ppid f cpu pri ni vsz=SZ rss wchan stat=S addr tty time command=CMD"
	case r.has("f"):
		return "uid pid ppid c stime tty time command=CMD"
	case r.bsd:
		return "pid tt stat time command"
	}
	return "pid tty time command=CMD"
}
