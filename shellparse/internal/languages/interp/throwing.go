package interp

import "github.com/guardctl/guardctl/shellparse/internal/engine"

// ThrowUnless is Require for an exception whose value a handler may read, such as a failed command's output.
func (m *Machine) ThrowUnless(holds engine.Status, exception Value) {
	switch {
	case holds == engine.Success:
	case holds != engine.Undecided:
		m.throw(exception)
	case m.catcher == m.end || IsUnknown(exception):
		m.Risk()
	default:
		m.perhaps(func() { m.throw(exception) })
	}
}
