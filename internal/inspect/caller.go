// Package inspect holds the type of app/inspect that the public API exposes.
// A type's import path is part of that API, so it stays here.
package inspect

// Caller says which process is the runtime when a request names none.
type Caller int
