package terminate

import "os"

// askToEnd cannot ask: Windows has no such request for a process without a window.
func askToEnd(p *os.Process) error { return p.Kill() }

// suspend leaves the process running. A child keeps its parent's PID here, so the next round finds it all the same.
func suspend(*os.Process) error { return nil }
