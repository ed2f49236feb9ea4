package serve

import (
	"os"
	"strconv"
)

// A Caller is what a hook would have inherited, had it been started for this line.
type Caller struct {
	// Dir holds for its own line.
	Dir string `json:"cwd,omitempty"`

	// Env holds until another line has one, since it seldom changes and is slow to send.
	Env map[string]string `json:"env,omitempty"`

	// Hook has the arguments of `guardctl hook`, when the line is a payload of one of guardctl's plugins.
	Hook []string `json:"hook,omitempty"`
}

// enter puts this process in the caller's place. It must not stay in that directory, which could then not be removed or unmounted.
func (c Caller) enter(home string) (leave func()) {
	if c.Env != nil {
		os.Clearenv()
		for name, value := range c.Env {
			_ = os.Setenv(name, value) // no process could have inherited one that this refuses
		}
	}
	if c.Dir == "" {
		return func() {}
	}
	if os.Chdir(c.Dir) != nil {
		// JSON cannot hold a name that is not UTF-8. Only Linux has this other way in.
		_ = os.Chdir("/proc/" + strconv.Itoa(os.Getppid()) + "/cwd")
	}
	return func() { _ = os.Chdir(home) }
}
