package engine

import (
	"cmp"
	"slices"
)

// Holds reports whether a comparison is true of two things in an order, as cmp.Compare gives it.
// The operator may be a symbol, or letters such as "le".
func Holds(operator string, order int) bool {
	return IsListed(operator, [...]string{"lt,<,le,leq,<=,ne,neq,!=,<>", "eq,=,==,le,leq,<=,ge,geq,>=", "gt,>,ge,geq,>=,ne,neq,!=,<>"}[order+1])
}

// Calculate applies one of C's binary operators to whole numbers. It fails for another, and for a division by zero.
func Calculate(a int64, operator string, b int64) (result int64, ok bool) {
	results := [...]int64{a + b, a - b, a * b, a / cmp.Or(b, 1), a % cmp.Or(b, 1), a & b, a | b, a ^ b, a << (b & 63), a >> (b & 63)}
	at := slices.Index([]string{"+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"}, operator)
	return results[max(at, 0)], at >= 0 && (b != 0 || operator != "/" && operator != "%")
}
