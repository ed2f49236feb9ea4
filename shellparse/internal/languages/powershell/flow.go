package powershell

import (
	"slices"
	"strconv"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

type junction = engine.Junction[slot, value, engine.Status]

// targets are where the ways of leaving a statement lead. As in PowerShell, break and continue pass through calls.
type targets struct {
	breaks, continues, returns, throws, exits *junction

	label  string   // of the loop that is about to start
	around *targets // as the innermost loop set them, with its label
}

func allTo(j *junction) targets {
	return targets{breaks: j, continues: j, returns: j, throws: j, exits: j}
}

// domain tells the engine how the session's variables join and widen. A path carries $?.
type domain struct{ frame }

func (d domain) Present(s slot) value { return d.present(s) }

func (domain) Join(a, b value) value { return either(a, b) }

func (domain) JoinCarried(a, b engine.Status) engine.Status { return a.Or(b) }

func (d domain) Changed(s slot, old value) bool {
	owner, isVariable := s.owner.(*scope)
	return (!isVariable || !owner.closed) && !alike(old, d.present(s))
}

func (d domain) Widen(s slot, _ value, unknown string) value {
	v := d.present(s)
	switch first := alternatives(v)[0].(type) {
	case bool:
		return boolean(engine.Undecided)
	case closure:
		return v
	case process:
		if d.store.OnlyOwnPIDs(strconv.Itoa(first.PID())) {
			return v
		}
	}
	return either(v, blur(v, unknown))
}

func (f frame) leave(to *junction) { f.store.Jump(to, f.status) }

// until evaluates something from which a path may leave for the junction that it is given.
func (f frame) until(run func(end *junction)) {
	end := f.store.Junction()
	run(end)
	f.status = f.store.Land(end, f.status)
}

// contained evaluates something that no jump can get out of.
func (f frame) contained(run func(f frame)) {
	f.until(func(end *junction) {
		f.targets = allTo(end)
		run(f)
	})
}

// branch evaluates n paths of which one will be taken, and joins their variables and output.
func (f frame) branch(n int, path func(f frame, i int)) {
	if n == 1 && !f.store.Ended() {
		path(f, 0)
		return
	}
	var outputs []list
	before, doubtful := f.status, f.doubtful()
	f.status = f.store.Fork(f.c, n, func(i int) engine.Status {
		f.status = before
		inner := f
		inner.out = f.newSink()
		path(inner, i)
		outputs = append(outputs, inner.out.items)
		return f.status
	})
	f.out.add(f.c, joinOutputs(outputs), doubtful)
}

// when evaluates then if a test holds and otherwise if it does not. Either may be nil.
func (f frame) when(test engine.Status, then, otherwise func(f frame)) {
	var paths []func(frame)
	if test.MaySucceed() {
		paths = append(paths, then)
	}
	if test.MayFail() {
		paths = append(paths, otherwise)
	}
	f.branch(len(paths), func(f frame, i int) {
		if paths[i] != nil {
			paths[i](f)
		}
	})
}

// choose evaluates something with effects for each alternative of v.
func (f frame) choose(v value, apply func(f frame, v value) value) value {
	choice := alternatives(v)
	results := make([]value, len(choice))
	f.branch(len(choice), func(f frame, i int) { results[i] = apply(f, choice[i]) })
	return anyOf(results)
}

// turn evaluates a loop's body once.
func (f frame) turn(body func(f frame)) {
	f.until(func(next *junction) {
		f.continues = next
		labelled := f.targets
		f.around = &labelled
		f.label = ""
		body(f)
	})
}

// forItems runs a loop's body for each item.
func (f frame) forItems(items list, body func(f frame, item value)) {
	f.until(func(end *junction) {
		f.breaks = end
		f.store.Each(f.c, f.site, len(items), func(c engine.Context, i int, unknown string) {
			f.c = c
			item, certain := unwrap(items[i])
			if unknown != "" {
				c.NoteDropped(render(items[i:]))
				item = anyOf(leaves(list(engine.Rest[value](items[i:], unknown))))
			}
			f.when(sure(certain && unknown == ""), func(f frame) { f.turn(func(f frame) { body(f, item) }) }, nil)
		})
	})
}

// alike is same, but also holds for objects that one lookup made afresh in each turn.
func alike(a, b value) bool {
	return slices.EqualFunc(leaves(a), leaves(b), func(x, y value) bool {
		p, isObject := x.(*object)
		q, bothObjects := y.(*object)
		return same(x, y) || isObject && bothObjects && (same(list(p.values), list(q.values)) || p.text != nil && same(p.text, q.text))
	})
}

// A sink collects what is written to the pipeline.
type sink struct {
	items list
	left  int // how many paths had left early when it was made
}

func (f frame) newSink() *sink { return &sink{left: f.leftEarly()} }

// leftEarly counts the paths that skip what is evaluated now, and yet go on in this process.
func (s *session) leftEarly() int { return s.store.Waiting() - s.end.Waiting() }

// doubtful reports whether the sink may be complete without what is written now.
func (f frame) doubtful() bool { return f.leftEarly() > f.out.left }

func (s *sink) add(c engine.Context, items list, doubtful bool) {
	if len(s.items) > maxItems {
		return
	}
	if doubtful {
		items = uncertain(items)
	}
	c.Spend(len(items) / 64)
	s.items = append(s.items, items...)
	if len(s.items) > maxItems {
		s.items = append(s.items[:maxItems], engine.Dropped)
	}
}

func (f frame) emit(items ...value) {
	if !f.store.Ended() {
		f.out.add(f.c, items, f.doubtful())
	}
}

// capture returns what something writes to the pipeline.
func (f frame) capture(run func(f frame)) list {
	f.c = f.c.Captured()
	f.out = f.newSink()
	run(f)
	return f.out.items
}
