package engine

import "slices"

// A Store is a map whose changes can be undone, so that branches can be tried
// in turn and then merged at a cost that depends only on what they changed.
// An absent key has V's zero value. Values must not be changed in place.
type Store[K comparable, V any] struct {
	values  map[K]V
	journal []undo[K, V]
}

type undo[K comparable, V any] struct {
	key     K
	old     V
	present bool
}

// A Mark is a moment in a Store's history.
type Mark int

// Get returns a key's value, and whether it was ever set.
func (s *Store[K, V]) Get(key K) (V, bool) {
	value, ok := s.values[key]
	return value, ok
}

// Set gives a key a value.
func (s *Store[K, V]) Set(key K, value V) {
	if s.values == nil {
		s.values = map[K]V{}
	}
	old, present := s.values[key]
	s.journal = append(s.journal, undo[K, V]{key, old, present})
	s.values[key] = value
}

// All returns every key that was set. The caller must not change the map.
func (s *Store[K, V]) All() map[K]V { return s.values }

// Mark returns the present moment.
func (s *Store[K, V]) Mark() Mark { return Mark(len(s.journal)) }

// Changes returns the present value of each key that was set since mark.
func (s *Store[K, V]) Changes(mark Mark) map[K]V {
	if int(mark) == len(s.journal) {
		return nil
	}
	changes := map[K]V{}
	for _, u := range s.journal[mark:] {
		changes[u.key] = s.values[u.key]
	}
	return changes
}

// Before returns the value that each key set since mark had at mark.
func (s *Store[K, V]) Before(mark Mark) map[K]V {
	before := map[K]V{}
	for i := len(s.journal) - 1; i >= int(mark); i-- {
		before[s.journal[i].key] = s.journal[i].old
	}
	return before
}

// Rewind undoes everything since mark.
func (s *Store[K, V]) Rewind(mark Mark) {
	for i := len(s.journal) - 1; i >= int(mark); i-- {
		if u := s.journal[i]; u.present {
			s.values[u.key] = u.old
		} else {
			delete(s.values, u.key)
		}
	}
	clear(s.journal[mark:])
	s.journal = s.journal[:mark]
}

// compact forgets all but the oldest value of each key since mark. No later mark stays valid.
func (s *Store[K, V]) compact(mark Mark) {
	const worthwhile = 64
	if len(s.journal)-int(mark) < worthwhile {
		return
	}
	seen := map[K]bool{}
	kept := slices.DeleteFunc(s.journal[mark:], func(u undo[K, V]) bool {
		again := seen[u.key]
		seen[u.key] = true
		return again
	})
	s.journal = s.journal[:int(mark)+len(kept)]
}

// A merger joins paths that all began in one state.
type merger[K comparable, V any] struct {
	paths   int
	changes []change[K, V]
	index   map[K]int // of changes, once they are too many to search
}

type change[K comparable, V any] struct {
	key      K
	value    V
	writers  int // how many paths made it
	lastPath int
}

// add takes the present path of a store, which has made the changes since mark.
func (m *merger[K, V]) add(s *Store[K, V], mark Mark, join func(a, b V) V) {
	if m.changes == nil { // the first path shows about how many keys the others change
		m.changes = make([]change[K, V], 0, min(len(s.journal[mark:]), 2*MaxAlternatives))
	}
	m.paths++
	for _, u := range s.journal[mark:] {
		c := m.find(u.key)
		if c.lastPath == m.paths {
			continue
		}
		if c.writers == 0 {
			c.value = s.values[u.key]
		} else {
			c.value = join(c.value, s.values[u.key])
		}
		c.writers++
		c.lastPath = m.paths
	}
}

func (m *merger[K, V]) find(key K) *change[K, V] {
	const mostSearched = 8
	for i := range min(len(m.changes), mostSearched) {
		if m.changes[i].key == key {
			return &m.changes[i]
		}
	}
	if at, known := m.index[key]; known {
		return &m.changes[at]
	}
	if len(m.changes) == mostSearched {
		m.index = map[K]int{}
	}
	if len(m.changes) >= mostSearched {
		m.index[key] = len(m.changes)
	}
	m.changes = append(m.changes, change[K, V]{key: key})
	return &m.changes[len(m.changes)-1]
}

// apply changes a store that is in the paths' first state. For a path that left a key alone, present supplies the value.
func (m *merger[K, V]) apply(s *Store[K, V], present func(K) V, join func(a, b V) V) {
	for i, c := range m.changes {
		if c.writers < m.paths {
			m.changes[i].value = join(present(c.key), c.value)
		}
	}
	for _, c := range m.changes {
		s.Set(c.key, c.value)
	}
}
