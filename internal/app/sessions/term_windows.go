package sessions

import "os"

// askToEnd cannot ask: Windows has no such request for a process without a window.
func askToEnd(p *os.Process) error { return p.Kill() }
