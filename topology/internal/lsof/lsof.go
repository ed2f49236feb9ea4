// Package lsof lists sockets on macOS, whose kernel tells their owners only through an undocumented library.
package lsof

import (
	"context"
	"net"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// deadline is only for an lsof that hangs. It is later than a hook's own, so a slow one changes no verdict.
const deadline = time.Minute

// A Socket is a TCP or UDP socket, and the descriptor by which a process holds it.
type Socket struct {
	Proto, State          string
	LocalAddr, RemoteAddr string
	LocalPort, RemotePort int
	FD                    int
}

// Sockets runs the lsof at a path once, and returns the sockets by PID.
func Sockets(program string) (map[int][]Socket, error) {
	ctx, cancel := context.WithTimeout(context.Background(), deadline)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "-n", "-P", "-w", "-i", "-F", "pfPnT")
	cmd.Env, cmd.Dir, cmd.WaitDelay = []string{"LC_ALL=C"}, "/", deadline/10
	output, err := cmd.Output()
	if cmd.ProcessState != nil && cmd.ProcessState.ExitCode() == 1 { // it found none, or could not see them all
		err = nil
	}
	return parse(string(output)), err
}

// parse reads lsof's field output: a letter and a value on each line.
func parse(output string) map[int][]Socket {
	sockets := map[int][]Socket{}
	pid, s := 0, &Socket{}
	for line := range strings.Lines(output) {
		switch value := strings.TrimSuffix(line[1:], "\n"); line[0] {
		case 'p':
			pid, _ = strconv.Atoi(value)
		case 'f':
			sockets[pid] = append(sockets[pid], Socket{})
			s = &sockets[pid][len(sockets[pid])-1]
			s.FD, _ = strconv.Atoi(value)
		case 'P':
			s.Proto = strings.ToLower(value)
		case 'n':
			local, remote, _ := strings.Cut(value, "->")
			s.LocalAddr, s.LocalPort = endpoint(local)
			s.RemoteAddr, s.RemotePort = endpoint(remote)
		case 'T':
			if state, ok := strings.CutPrefix(value, "ST="); ok {
				s.State = strings.ToLower(state)
			}
		}
	}
	return sockets
}

func endpoint(text string) (address string, port int) {
	address, service, _ := net.SplitHostPort(text)
	if port, _ = strconv.Atoi(service); address == "*" {
		address = "0.0.0.0"
	}
	return address, port
}
