package engine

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

// Merge joins paths that all began at the present state, each given by its Changes.
// For a path that left a key alone, present supplies the value.
func (s *Store[K, V]) Merge(paths []map[K]V, present func(K) V, join func(a, b V) V) {
	merged := map[K]V{}
	counts := map[K]int{}
	for _, path := range paths {
		for key, value := range path {
			if counts[key]++; counts[key] > 1 {
				value = join(merged[key], value)
			}
			merged[key] = value
		}
	}
	for key, value := range merged {
		if counts[key] < len(paths) {
			value = join(present(key), value)
		}
		s.Set(key, value)
	}
}
