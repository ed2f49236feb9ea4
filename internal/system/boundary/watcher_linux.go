package boundary

import (
	"os"
	"slices"

	"github.com/guardctl/guardctl/internal/system/procfs"
)

// A whole agent may run inside a Landlock boundary, hooks and all. A watcher that they started could reach no
// other session, and would end with this one. So the keeper starts it, from a thread that is not confined.
// A PID namespace needs none of this: it has a watcher of its own, which is of no use after it.

// watcherSocket is abstract, since an ephemeral boundary has no directory.
func (p process) watcherSocket() string { return "@guardctl-keeper-" + p.identity() }

// AskForWatcher has the watcher started outside the Landlock boundaries round this process, for a hook with the environment env.
// It reports whether there is a keeper that took that on.
func AskForWatcher(env []string) bool {
	var above []process
	for p, ok := findProcess(os.Getppid()); ok; p, ok = findProcess(p.PPID) {
		above = append(above, p)
	}
	for _, p := range slices.Backward(above) { // only the outermost keeper is free of all domains
		if p.Name == roleName && p.askForWatcher(env) {
			return true
		}
	}
	return false
}

func (p process) askForWatcher(env []string) bool {
	c, err := dial(p.watcherSocket())
	if err != nil {
		return false
	}
	defer c.Close()
	peer, err := c.peer()
	if err != nil || int(peer.Pid) != p.pid { // anyone can take an abstract name
		return false
	}
	if c.send(message{kind: kindWatcher, words: env}) != nil {
		return false
	}
	reply, err := readMessage(c)
	return err == nil && reply.kind == kindStarted
}

// offerWatcher serves AskForWatcher. If it cannot, a hook starts the watcher by itself.
func offerWatcher(watcher Watcher) {
	self, _ := findProcess(os.Getpid())
	listener, err := listen(self.watcherSocket())
	if err != nil {
		return
	}
	go accept(listener, func(c conn) {
		request, err := readMessage(c)
		if err != nil || request.kind != kindWatcher || !c.isFromOwnNamespace() {
			return
		}
		watcher.Start(request.words)
		_ = c.send(message{kind: kindStarted})
	})
}

func (c conn) isFromOwnNamespace() bool {
	peer, err := c.peer()
	if err != nil {
		return false
	}
	status, _ := new(procfs.Reader).Status(int(peer.Pid))
	return len(status.PIDs) == 1
}
