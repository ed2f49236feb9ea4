package powershell

import "github.com/guardctl/guardctl/shellparse/internal/engine"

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
