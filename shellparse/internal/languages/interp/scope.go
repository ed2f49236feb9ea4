package interp

// A Scope holds variables.
type Scope struct {
	// File is the path of a module's source, if it has one.
	File string

	parent   *Scope
	isBlock  bool
	class    *Class         // whose body this is
	names    []string       // all that were ever set, in order
	assigned map[string]int // when each last was, counting assignments
	included []Value        // modules whose names are all visible
}

// NewScope returns the scope of a module.
func NewScope(file string) *Scope { return &Scope{File: file} }

// Inner returns the scope of a function that sees the variables of s.
func (s *Scope) Inner() *Scope { return &Scope{parent: s} }

// Block returns a scope inside s that keeps only what is defined for the block.
func (s *Scope) Block() *Scope { return &Scope{parent: s, isBlock: true} }

// Function returns the innermost scope that is no block's.
func (s *Scope) Function() *Scope {
	for s.isBlock {
		s = s.parent
	}
	return s
}

// Module returns the outermost scope.
func (s *Scope) Module() *Scope {
	for s.parent != nil {
		s = s.parent
	}
	return s
}

// Names lists the variables that were set on any path.
func (s *Scope) Names() []string { return s.names }

// Include makes all of a module's names visible.
func (s *Scope) Include(module Value) { s.included = append(s.included, module) }

// Define sets a variable.
func (m *Machine) Define(s *Scope, name string, value Value) {
	if s.assigned == nil {
		s.assigned = map[string]int{}
	}
	if s.assigned[name] == 0 {
		s.names = append(s.names, name)
	}
	m.assignments++
	s.assigned[name] = m.assignments
	m.heap.Set(slot{s, name}, value)
}

// Variable returns a variable that is visible in s, or nil.
func (m *Machine) Variable(s *Scope, name string) Value {
	value, _ := m.find(s, name)
	return value
}

func (m *Machine) find(s *Scope, name string) (Value, *Scope) {
	for ; s != nil; s = s.parent {
		if value := m.own(s, name); value != nil {
			return value, s
		}
	}
	return nil, nil
}

func (m *Machine) own(s *Scope, name string) Value {
	if when := s.assigned[name]; when > 0 {
		if value, ok := m.heap.Get(slot{s, name}); ok {
			m.newestRead = max(m.newestRead, when)
			return value
		}
	}
	included := s.included
	if included == nil {
		return nil
	}
	s.included = nil // modules may include each other
	defer func() { s.included = included }()
	for _, module := range included {
		if module, ok := module.(*Native); ok && module.Get != nil && name[0] != '%' {
			if value := module.Get(name); value != nil {
				return value
			}
		}
	}
	return nil
}

// Namespace returns a scope as a value whose attributes are its variables.
func (m *Machine) Namespace(s *Scope) *Native {
	return &Native{
		Get: func(name string) Value { return m.own(s, name) },
		Set: func(name string, value Value) { m.Define(s, name, value) },
	}
}
