// Package core holds the types of the engine that the public API exposes.
// A type's import path is part of that API, so they stay here.
package core

// A FileChange is the state in which a command may leave a path.
type FileChange struct {
	Path       string // absolute; links at its end have been followed, unless it is the link that changed
	Removed    bool   // with everything below it
	Dir        bool
	Executable bool

	Source  string // the path that it is a copy of or a link to, if any
	WasRead bool   // the command read the old content, so unknown new content may be an edit of it

	// Content returns what the file would hold, and whether all of that is known.
	Content func() (text string, known bool)
}

// An Uninstall is a run of `guardctl uninstall` that would change files. What is not known is empty.
type Uninstall struct {
	Runtimes []string // every runtime when empty
	Scope    string
	Dir      string
	Home     string
}
