package engine

// An Uninstall is a run of `guardctl uninstall` that would change files. What is not known is empty.
type Uninstall struct {
	Runtimes []string // every runtime when empty
	Scope    string
	Dir      string
	Home     string
}

// Uninstalls says why u would remove the running agent's guard, or returns "".
func (c Context) Uninstalls(u Uninstall) (why string) {
	if c.m.Uninstalls == nil {
		return ""
	}
	return c.m.Uninstalls(u)
}
