package core

// An Uninstall is a run of `guardctl uninstall` that would change files.
type Uninstall struct {
	Runtimes []string // every runtime when empty
	Scope    string   // empty if none was given, or it is not known
	Dir      string
	Home     string // empty if it is not known
}
