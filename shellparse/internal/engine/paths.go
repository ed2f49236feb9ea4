package engine

const changesPerStep = 8

// A Domain is what the engine needs to know of a language's values. K names a changeable place, such as a
// variable, and V is what it holds. R is what a path carries beside those, such as a status or a result.
type Domain[K comparable, V, R any] interface {
	// Present returns what a place holds on the present path, whether or not it was ever set.
	Present(key K) V
	// Join returns a value that may be a or b.
	Join(a, b V) V
	// JoinCarried does the same for what two paths carry.
	JoinCarried(a, b R) R
	// Changed reports whether a place differs from what it held, in a way that matters. That is V's zero if it was not set.
	Changed(key K, old V) bool
	// Widen returns a value that covers all that a place may hold after more such changes, using the unknown text given.
	Widen(key K, old V, unknown string) V
}

// Paths is the state of one process of a language. It follows one path at a time: where the way cannot be
// decided, each is tried from the same state, and the states are joined where the paths meet again.
type Paths[K comparable, V, R any] struct {
	Store[K, V]
	m      *Machine
	domain Domain[K, V, R]

	ended      bool
	heading    *Junction[K, V, R] // where the ended path goes. Its state is copied only if another must be evaluated first
	waiting    int                // paths at junctions
	junctions  int                // made so far
	outOfReach int                // junctions up to this one cannot be reached from an aside
	finalizers []func()
}

// A Junction is a place where paths meet: the end of a branch, loop, function or program.
type Junction[K comparable, V, R any] struct {
	// Final says that nothing after it reads the store.
	Final bool

	id, finalizers int
	mark           Mark

	arrived merger[K, V]
	carried R
	carries bool
}

// NewPaths returns the state of a new process.
func NewPaths[K comparable, V, R any](c Context, domain Domain[K, V, R]) Paths[K, V, R] {
	return Paths[K, V, R]{m: c.m, domain: domain}
}

// Ended reports whether the present path has jumped away, so that nothing is evaluated until a junction is reached.
func (p *Paths[K, V, R]) Ended() bool { return p.ended }

// Waiting is how many paths have left the present one for junctions that are still ahead.
func (p *Paths[K, V, R]) Waiting() int { return p.waiting }

// Waiting is how many paths have arrived.
func (j *Junction[K, V, R]) Waiting() int { return j.arrived.paths }

// Junction makes a junction for the paths that start here. The caller must reach it with Land.
func (p *Paths[K, V, R]) Junction() *Junction[K, V, R] {
	p.junctions++
	return &Junction[K, V, R]{id: p.junctions, finalizers: len(p.finalizers), mark: p.Mark()}
}

// Sibling makes another junction for the paths that started with j's.
func (j *Junction[K, V, R]) Sibling() *Junction[K, V, R] {
	return &Junction[K, V, R]{id: j.id, finalizers: j.finalizers, mark: j.mark}
}

// Send notes that the present path may go to j, and carries on with it.
func (p *Paths[K, V, R]) Send(j *Junction[K, V, R], carried R) {
	if !p.ended && j.id > p.outOfReach {
		p.carry(j, carried)
		p.arrive(j, j.mark)
	}
}

// Jump ends the present path, which goes on at j after the finalizers in between.
func (p *Paths[K, V, R]) Jump(j *Junction[K, V, R], carried R) {
	pending := p.finalizers
	for i := len(pending) - 1; i >= j.finalizers && !p.ended; i-- {
		p.finalizers = pending[:i:i]
		pending[i]()
	}
	p.finalizers = pending
	if !p.ended && j.id > p.outOfReach {
		p.carry(j, carried)
		p.heading = j
	}
	p.ended = true
}

// Land goes on from j with every path that arrived there, and the present one. It returns what they carry.
func (p *Paths[K, V, R]) Land(j *Junction[K, V, R], carried R) R {
	if !j.carries {
		return carried
	}
	p.Jump(j, carried)
	if j.Waiting() > 0 {
		p.Restart(j)
		j.arrived.apply(&p.Store, p.domain.Present, p.domain.Join)
	}
	p.waiting -= j.Waiting()
	p.m.doubts -= j.Waiting()
	p.ended = false
	p.heading = nil
	return j.carried
}

// Restart begins another path from the state in which j was made.
func (p *Paths[K, V, R]) Restart(j *Junction[K, V, R]) {
	p.Rewind(j.mark)
	p.ended = false
}

// Rewind undoes every change since mark.
func (p *Paths[K, V, R]) Rewind(mark Mark) {
	if p.heading != nil {
		p.arrive(p.heading, p.heading.mark)
		p.heading = nil
	}
	p.Store.Rewind(mark)
}

func (p *Paths[K, V, R]) carry(j *Junction[K, V, R], carried R) {
	if j.carries {
		carried = p.domain.JoinCarried(j.carried, carried)
	}
	j.carried = carried
	j.carries = true
}

// arrive adds a path to j, which has made the changes since a mark.
func (p *Paths[K, V, R]) arrive(j *Junction[K, V, R], since Mark) {
	if j.Final {
		since = p.Mark()
	}
	p.m.spend(int(p.Mark()-since) / changesPerStep)
	j.arrived.add(&p.Store, since, p.domain.Join)
	p.waiting++
	p.m.doubts++
}

// Fork evaluates n paths of which one will be taken, and joins them.
func (p *Paths[K, V, R]) Fork(c Context, n int, path func(i int) R) (carried R) {
	if p.ended || n == 0 {
		return carried
	}
	if n == 1 {
		return path(0)
	}
	p.m.spend(n)
	end := p.Junction()
	c.Either(n, func(i int) bool {
		p.Restart(end)
		carried = path(i)
		continues := !p.ended
		p.Jump(end, carried)
		return continues
	})
	return p.Land(end, carried)
}

// Branch evaluates the path that a test selects, or both.
func (p *Paths[K, V, R]) Branch(c Context, test Status, path func(holds bool) R) R {
	if test != Undecided {
		return p.Fork(c, 1, func(int) R { return path(test == Success) })
	}
	return p.Fork(c, 2, func(i int) R { return path(i == 0) })
}

// Aside evaluates something only for its effects, even on an ended path: it changes no state, and jumps nowhere outside.
func (p *Paths[K, V, R]) Aside(c Context, evaluate func()) {
	mark := p.Mark()
	p.Rewind(mark)
	ended, outOfReach, finalizers := p.ended, p.outOfReach, p.finalizers
	p.ended, p.outOfReach, p.finalizers = false, p.junctions, nil
	c.Perhaps(func() bool {
		evaluate()
		return false
	})
	p.Rewind(mark)
	p.ended, p.outOfReach, p.finalizers = ended, outOfReach, finalizers
}

// Finally evaluates body, and then finalizer on every path that leaves it.
func (p *Paths[K, V, R]) Finally(body, finalizer func()) {
	outer := p.finalizers
	p.finalizers = append(outer[:len(outer):len(outer)], finalizer)
	body()
	p.finalizers = outer
	if !p.ended {
		finalizer()
	}
}

// Interrupt notes that whatever has run since j was made may have stopped anywhere, and gone to j.
func (p *Paths[K, V, R]) Interrupt(j *Junction[K, V, R], carried R) {
	p.carry(j, carried)
	p.arrive(j, p.Mark())
	p.arrive(j, j.mark)
}
