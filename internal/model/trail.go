package model

// A Trail says where in the source an effect comes from. An effect that is written twice has two.
// Trails hold the text of scripts, so they are never stored or printed.
type Trail struct {
	Effect int    // an index into the effects
	Sites  []Site // the statements that were running, outermost first
	Route  []Step
	Jobs   []int // the made-up PIDs of what the command had put in the background, oldest first
}

// A Site is a statement in the text of a command or a shell script.
type Site struct {
	Dialect    Dialect
	Text       string
	Start, End int // in bytes
	Line       int
	Dir        string // where its first program runs
	Depth      int    // how many steps of the route lead here
}
