package model

// A ShellCall is a command for a runtime's own shell tool, and the surroundings by which the runtime chooses its shell.
type ShellCall struct {
	Tool, Text, Dir string

	OS     string
	Getenv func(name string) string // reads the runtime's environment, as a hook inherits it
}

// A Shell is one way in which a runtime may run a command.
type Shell struct {
	Dialect Dialect

	// Argv is what the process table will show, but for boilerplate that no pattern is meant for.
	// When nil it is DIALECT -c TEXT.
	Argv []string

	// Stays says that the shell has more to run after the command, so the last program never replaces it.
	Stays bool
}
