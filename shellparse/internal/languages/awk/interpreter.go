package awk

import (
	"regexp"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// Statements run, and text searched for all its matches, convert into steps.
const (
	nodesPerStep       = 8
	bytesPerSearchStep = 32
)

// A flow says how a statement ended.
type flow int

const (
	normal flow = iota
	breaking
	continuing
	returning
	nextRecord
	exiting
)

type interpreter struct {
	*program
	c         engine.Context
	allowance engine.Allowance
	executed  int

	globals, locals map[string]*cell
	calls           []string
	calledLate      map[string]bool // functions that ran after the whole budget was gone
	returned        value
	pending         flow // a jump out of a function, for the calling statement to finish
	patterns        map[string]*regexp.Regexp

	maybes  int  // how many conditions around the running code are undecided
	strayed bool // a jump may have been taken
	changes []change

	record          cell
	recordSeparator string // FS when the record was read
	split           []string
	isSplit         bool
	inRange         []engine.Status

	streams
	status engine.Status
}

func (in *interpreter) run() engine.Result {
	if in.runAll(in.begin) != exiting && len(in.rules)+len(in.end) > 0 {
		in.readRecords()
	}
	in.runAll(in.end)
	in.closeAll()
	return engine.Result{Out: in.out.value(), Status: in.status}
}

func (in *interpreter) runAll(statements []*node) flow {
	for _, statement := range statements {
		if left := in.execute(statement); left != normal {
			return left
		}
	}
	return normal
}

func (in *interpreter) readRecords() {
	for {
		record, found := in.nextRecord()
		if !found {
			return
		}
		if in.allowance.Spent() && in.executed > nodesPerStep {
			record = engine.UnknownFrom(record, in.rest)
			in.rest, in.operands = "", nil
		}
		in.countRecord(record)
		if !engine.Known(record) {
			in.unknownRecords(record)
			continue
		}
		in.setRecord(record)
		since := len(in.changes)
		left := in.applyRules()
		if in.forget(since); left == exiting && in.certain() {
			return
		} else if left == exiting {
			in.status = engine.Undecided
		}
	}
}

// unknownRecords evaluates every action that may run, so that its effects are found.
func (in *interpreter) unknownRecords(record string) {
	in.repeatedly(func() flow {
		strayed, status := in.strayed, in.status
		in.setRecord(engine.UnknownFrom(record))
		left := in.applyRules()
		if left == exiting || in.status != status || in.mayHaveExited {
			return exiting
		}
		in.strayed = strayed // any other jump ends with the record
		return normal
	})
}

func (in *interpreter) countRecord(record string) {
	for _, name := range [...]string{"NR", "FNR"} {
		counter, step := in.global(name), number(1)
		if !engine.Known(record) {
			step = unknown()
		}
		in.set(counter, arithmetic("+", counter.value, step))
	}
}

func (in *interpreter) applyRules() flow {
	for i, r := range in.rules {
		if left := in.when(in.selects(i), func() flow { return in.execute(r.action) }); left != normal {
			return left
		}
	}
	return normal
}

func (in *interpreter) selects(index int) engine.Status {
	r, open := in.rules[index], &in.inRange[index]
	if in.tick(); r.from == nil {
		return engine.Success
	} else if r.to == nil {
		return in.eval(r.from).truth()
	}
	selected := *open
	if selected != engine.Success {
		selected = selected.AnyOf(in.eval(r.from).truth())
	}
	if selected != engine.Failure {
		*open = selected.AllOf(in.eval(r.to).truth().Not())
	}
	return selected
}

func (in *interpreter) tick() {
	if in.executed++; in.executed%nodesPerStep == 0 {
		in.c.Spend(1)
	}
}

func (in *interpreter) execute(n *node) flow {
	if n == nil {
		return normal
	}
	switch in.tick(); n.op {
	case "block":
		return in.runAll(n.args)
	case "if":
		truth := in.eval(n.args[0]).truth()
		left := in.when(truth, func() flow { return in.execute(n.args[1]) })
		return max(left, in.when(truth.Not(), func() flow { return in.execute(n.args[2]) }))
	case "for", "do":
		return in.settling(func() flow { return in.loop(n) })
	case "each":
		return in.settling(func() flow { return in.each(n) })
	case "break":
		return breaking
	case "continue":
		return continuing
	case "nextfile":
		if in.certain() {
			in.rest = ""
		}
		in.strayed = !in.certain()
		return nextRecord
	case "next":
		return nextRecord
	case "return":
		in.returned = in.eval(n.args[0])
		return returning
	case "exit":
		return in.exit(n.args[0])
	case "delete":
		in.delete(n)
	case "print", "printf":
		in.print(n)
	default:
		in.eval(n)
	}
	left := in.pending
	in.pending = normal
	return left
}

func (in *interpreter) exit(code *node) flow {
	in.mayHaveExited = in.mayHaveExited || !in.certain()
	if v := in.eval(code); !v.known() || in.mayHaveExited {
		in.status = engine.Undecided
	} else if code != nil {
		in.status = engine.Status(v.count() & 0xff)
	}
	return exiting
}

// settling runs a loop or a function. If it may have been left early, what it changed after that point is unknown.
func (in *interpreter) settling(run func() flow) flow {
	since, strayed := len(in.changes), in.strayed
	left := run()
	if in.strayed && !strayed {
		in.forget(since)
	}
	return left
}

func (in *interpreter) loop(n *node) flow {
	condition := func() engine.Status {
		if n.args[1] == nil {
			return engine.Success
		}
		return in.eval(n.args[1]).truth()
	}
	round := func() flow {
		left := in.execute(n.args[3])
		if left == normal || left == continuing {
			in.eval(n.args[2])
			return normal
		}
		return left
	}
	in.eval(n.args[0])
	allowance, strayed := in.c.Allowance(), in.strayed
	for first := n.op == "do"; ; first = false {
		truth := engine.Success
		if !first {
			truth = condition()
		}
		if truth == engine.Failure {
			return normal
		}
		if truth == engine.Undecided || allowance.Spent() || in.strayed && !strayed {
			in.repeatedly(func() flow { defer condition(); return afterLoop(round()) })
			return normal
		}
		if left := round(); left != normal {
			return afterLoop(left)
		}
	}
}

func afterLoop(left flow) flow {
	if left == breaking || left == continuing {
		return normal
	}
	return left
}

func (in *interpreter) each(n *node) flow {
	a, allowance := in.array(n.text), in.c.Allowance()
	round := func(key value) flow {
		in.assign(n.args[0], key)
		return in.execute(n.args[1])
	}
	vague := a.vague
	in.c.Spend(len(a.cells) / 16)
	for _, key := range a.keys() {
		if vague = vague || allowance.Spent(); vague {
			break
		}
		if left := round(input(key)); left != normal && left != continuing {
			return afterLoop(left)
		}
	}
	if vague {
		in.repeatedly(func() flow { return afterLoop(round(unknown())) })
	}
	return normal
}

func (in *interpreter) delete(n *node) {
	a := in.array(n.text)
	if len(n.args) == 0 {
		in.fill(a, nil)
		return
	}
	key := in.key(n.args)
	in.reshape(a)
	a.vague = a.vague || !engine.Known(key)
	delete(a.cells, key)
}

func (in *interpreter) key(subscripts []*node) string {
	key := join(in.evalAll(subscripts), in.global("SUBSEP").String())
	in.c.SpendOn(key)
	return key
}
