// Package config holds the types of store/config that the public API exposes.
// A type's import path is part of that API, so they stay here.
package config

import "strings"

// Scope says whose configuration a directory holds.
type Scope string

// A Policy is the added Rego of one directory or bundle. Its files are compiled together, and apart from all others.
type Policy struct {
	Scope   Scope
	Dir     string
	Sources []Source
	Data    []byte // a bundle's documents, as one JSON object
	Err     error  // why the files could not all be read
}

// A Source is one file of Rego.
type Source struct {
	Path string
	Text string

	RegoV0 bool // a bundle says that it is in the syntax of before OPA 1.0
}

// IsTest reports whether the file holds tests, which take no part in decisions.
func (s Source) IsTest() bool { return strings.HasSuffix(s.Path, "_test.rego") }

// IsBlank reports whether the file has nothing but comments and white space. OPA refuses such a file,
// but emptying one or commenting it out is how people switch a rule off.
func (s Source) IsBlank() bool {
	for line := range strings.Lines(s.Text) {
		if code := strings.TrimSpace(line); code != "" && code[0] != '#' {
			return false
		}
	}
	return true
}
