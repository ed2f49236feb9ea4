package interp

import "github.com/guardctl/guardctl/shellparse/internal/engine"

// A Library lists modelled functions, each with its names between commas.
type Library []struct {
	Names string
	Body  func(*Call) Value
}

// Find returns the body of a function, or nil.
func (l Library) Find(name string) func(*Call) Value {
	for _, entry := range l {
		if engine.IsListed(name, entry.Names) {
			return entry.Body
		}
	}
	return nil
}

// Function is Find, as a value.
func (l Library) Function(name string) Value { return Modelled(l.Find(name)) }
