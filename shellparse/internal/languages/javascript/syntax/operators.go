package syntax

import (
	"strings"

	"github.com/tdewolff/parse/v2/js"

	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// target lowers the left side of an assignment.
func (l *lowerer) target(expression js.IExpr) tree.Node {
	switch e := expression.(type) {
	case *js.Var:
		if l.assigned == nil {
			l.assigned = map[string]int{}
		}
		l.assigned[string(e.Data)]++
	case *js.ArrayExpr:
		return l.array(e, l.target)
	case *js.ObjectExpr:
		return l.object(e, l.target)
	case *js.BinaryExpr:
		return &tree.Default{Target: l.target(e.X), Value: l.expression(e.Y)}
	}
	return l.expression(expression)
}

func arithmetic(op string, x tree.Node, y float64) tree.Node {
	return &tree.Binary{Op: op, X: x, Y: tree.Value(y)}
}

func (l *lowerer) unary(e *js.UnaryExpr) tree.Node {
	switch e.Op {
	case js.PreIncrToken, js.PreDecrToken, js.PostIncrToken, js.PostDecrToken:
		target, step := l.target(e.X), 1.0
		if e.Op == js.PreDecrToken || e.Op == js.PostDecrToken {
			step = -1
		}
		changed := assign(target, arithmetic("-", target, -step))
		if e.Op == js.PostIncrToken || e.Op == js.PostDecrToken {
			return arithmetic("-", changed, step)
		}
		return changed
	}
	operand := l.expression(e.X)
	switch e.Op {
	case js.NotToken:
		return &tree.Not{X: operand}
	case js.NegToken:
		return &tree.Binary{Op: "-", X: tree.Value(0.0), Y: operand}
	case js.BitNotToken:
		return &tree.Binary{Op: "-", X: tree.Value(-1.0), Y: operand}
	case js.PosToken:
		return arithmetic("-", operand, 0)
	case js.AwaitToken:
		return tree.Intrinsic("await", 0, operand)
	case js.TypeofToken:
		return tree.Intrinsic("typeof", 0, operand)
	case js.DeleteToken:
		if attr, ok := operand.(*tree.Attr); ok {
			return tree.Intrinsic("delete", 0, attr.X, tree.Value(attr.Name))
		} else if index, ok := operand.(*tree.Index); ok {
			return tree.Intrinsic("delete", 0, index.X, index.Key)
		}
	}
	return tree.Sequence(operand, tree.None())
}

func (l *lowerer) binary(e *js.BinaryExpr) tree.Node {
	switch op := string(e.Op.Bytes()); op {
	case "=":
		return assign(l.target(e.X), l.expression(e.Y))
	case "!=", "!==":
		return &tree.Not{X: operation("="+op[1:], l.expression(e.X), l.expression(e.Y))}
	case "==", "===", "<=", ">=":
		return operation(op, l.expression(e.X), l.expression(e.Y))
	default:
		if op, compound := strings.CutSuffix(op, "="); compound {
			target := l.target(e.X)
			return assign(target, operation(op, target, l.expression(e.Y)))
		}
		return operation(op, l.expression(e.X), l.expression(e.Y))
	}
}

func operation(op string, x, y tree.Node) tree.Node {
	switch op {
	case "&&":
		return &tree.Logical{Op: "and", X: x, Y: y}
	case "||":
		return &tree.Logical{Op: "or", X: x, Y: y}
	case "??":
		return &tree.Logical{Op: op, X: x, Y: y}
	}
	return &tree.Binary{Op: op, X: x, Y: y}
}
