// Package wire is what the suites and the stand-in runtime say to each other: one request and one reply a connection, in JSON.
package wire

// Dir is shared by the guest and its containers, and anyone may write to it.
const Dir = "/srv/guest"

// Socket is where the stand-in listens.
const Socket = Dir + "/standin.sock"

// A Request with nothing set only shows that the stand-in is alive.
type Request struct {
	Judge  string   // a command to ask the installed hook about
	Run    string   // a command to run, whatever the hook would say
	Record []string // commands to analyse, for a snapshot with the daemons' answers
	Hold   int      // MiB for the stand-in itself to occupy
}

// A Reply has what its request asked for.
type Reply struct {
	PID int // as the stand-in sees it

	Denied bool
	Reason string

	Status int // 128 and the signal, if one ended the command
	Output string
	Notes  string // what the hooks had to tell the model

	Snapshot []byte
	Error    string
}
