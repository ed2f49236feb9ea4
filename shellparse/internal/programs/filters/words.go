package filters

import (
	"cmp"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// maxSequence covers a sweep of every PID on a machine with the classic limit.
const maxSequence = 1 << 16

func basename(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, "+ a,multiple s,suffix= z,zero")
	names, suffix := o.Operands, o.Value("s")
	if len(names) == 2 && !o.Has("a", "s") {
		names, suffix = names[:1], names[1]
	}
	if o.Invalid != "" || !engine.Known(suffix) {
		return unmodelled(c)
	}
	if len(names) == 0 || len(names) > 1 && !o.Has("a", "s") {
		return engine.Exit(engine.Failure)
	}
	var out output
	for _, name := range names {
		if name != "" {
			name = path.Base(name)
		}
		if !engine.Known(name) {
			name = engine.UnknownFrom(name)
		}
		out.add(cmp.Or(strings.TrimSuffix(name, suffix), name), lineEnd(o))
	}
	return engine.Output(out.String())
}

func dirname(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, "z,zero")
	if o.Invalid != "" {
		return unmodelled(c)
	}
	var out output
	for _, name := range o.Operands {
		directory, last := path.Split(strings.TrimRight(name, "/"))
		switch directory = strings.TrimRight(directory, "/"); {
		case !engine.Known(last):
			directory = engine.UnknownFrom(name)
		case directory == "" && strings.HasPrefix(name, "/"):
			directory = "/"
		}
		out.add(cmp.Or(directory, "."), lineEnd(o))
	}
	return engine.Result{Out: engine.Text(out.String()), Status: engine.StatusOf(len(o.Operands) > 0)}
}

func seq(c engine.Call) engine.Result {
	split := len(c.Args) // negative numbers are no options
	for split > 0 && engine.IsDigits(strings.TrimPrefix(c.Args[split-1], "-")) && (split < 2 || c.Args[split-2] != "-s") {
		split--
	}
	o := engine.ParseOptions(c.Args[:split], "s,separator= w,equal-width")
	numbers := c.Args[split:]
	if o.Invalid != "" || len(o.Operands) > 0 || len(numbers) == 0 || len(numbers) > 3 || c.Unread {
		return engine.Unmodelled()
	}
	bounds := [3]string{"1", "1", numbers[len(numbers)-1]}
	copy(bounds[:2], numbers[:len(numbers)-1])
	var values [3]int64
	for i, text := range bounds {
		var err error
		if values[i], err = strconv.ParseInt(text, 10, 48); err != nil {
			return engine.Unmodelled()
		}
	}
	first, step, last := values[0], values[1], values[2]
	if step == 0 {
		return engine.Exit(engine.Failure)
	}
	width, separator := 0, "\n"
	if o.Has("w") {
		width = max(len(bounds[0]), len(bounds[2]))
	}
	if o.Has("s") {
		separator = o.Value("s")
	}
	var out output
	for n, count := first, 0; step > 0 && n <= last || step < 0 && n >= last; n, count = n+step, count+1 {
		if count > 0 {
			out.add(separator)
		}
		if count == maxSequence || out.full() {
			out.add(engine.Unknown)
			break
		}
		out.add(fmt.Sprintf("%0*d", width, n))
	}
	if out.Len() > 0 {
		out.add("\n")
	}
	return engine.Output(out.String())
}
