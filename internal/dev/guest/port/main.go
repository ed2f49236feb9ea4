//go:build linux

// Port runs commands in a guest that has no network, over its virtio serial ports.
//
//	port serve              in the guest
//	port call DIR COMMAND   on the host, where DIR holds the ports' sockets
package main

import (
	"fmt"
	"log"
	"os"
)

// A request is one line of JSON, and the command's standard input follows it.
type request struct {
	ID        string
	Command   string
	InputSize int64
}

// A reply is one line of JSON. A port may still deliver those of a call that was interrupted, hence the ID.
type reply struct {
	ID             string
	Stdout, Stderr []byte `json:",omitempty"`
	Status         *int   `json:",omitempty"` // in the last one
}

func main() {
	log.SetFlags(0)
	switch args := os.Args[1:]; {
	case len(args) == 1 && args[0] == "serve":
		log.Fatal(serve())
	case len(args) == 3 && args[0] == "call":
		status, err := call(args[1], args[2])
		if err != nil {
			log.Fatal(err)
		}
		os.Exit(status)
	}
	fmt.Fprintln(os.Stderr, "usage: port serve | port call DIR COMMAND")
	os.Exit(2)
}
