// Package boundary holds the type of system/boundary that the public API exposes.
// A type's import path is part of that API, so it stays here.
package boundary

// A Mechanism is a way to keep signals inside a boundary.
type Mechanism string
