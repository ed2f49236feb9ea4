package interp

import "github.com/guardctl/guardctl/shellparse/internal/languages/tree"

// EvalTree evaluates one part of a program, for a language whose library decides when each part runs.
func (m *Machine) EvalTree(n tree.Node, scope *Scope) Value { return m.eval(n, scope) }

// Consumed notes that a library has taken something from its input, so that the loop around it is not idle.
func (m *Machine) Consumed() { m.consumed++ }
