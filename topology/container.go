package topology

import (
	"path"
	"slices"
	"strings"
)

const (
	containerIDLength = 64
	shortIDLength     = 12
)

// A Container is what the runtime can tell, from inside, of the container that it runs in.
type Container struct {
	ID       string // full or short; empty if the runtime is not known to be in one
	Hostname string

	// Volumes name the engine's volumes that are mounted in it.
	Volumes []string

	// HasEngineSocket says that an engine's socket is mounted from outside, so that the engine's lists include this container.
	HasEngineSocket bool
}

// Container identifies the runtime's container by its cgroup, its mounts or its hostname.
func (t *Table) Container() Container {
	if t.os != Linux {
		return Container{}
	}
	own := Container{ID: containerID(t.Runtime().Cgroup()), Hostname: t.Hostname()}
	for line := range strings.Lines(t.Runtime().mountinfo()) {
		if fields := strings.Fields(line); len(fields) > 4 {
			own.noteMount(fields[3], fields[4])
		}
	}
	if own.ID == "" && len(own.Hostname) == shortIDLength && isHex(own.Hostname) {
		own.ID = own.Hostname
	}
	return own
}

// noteMount goes by where a thing is mounted, since a host's own mounts name its containers too.
func (c *Container) noteMount(source, point string) {
	switch name := path.Base(source); {
	case point == "/etc/hostname" || point == "/etc/hosts" || point == "/etc/resolv.conf":
		if c.ID == "" && strings.Contains(source, "containers/") {
			c.ID = containerID(source)
		}
	case name == "_data" && strings.Contains(source, "/volumes/"):
		c.Volumes = append(c.Volumes, path.Base(path.Dir(source)))
	case strings.HasSuffix(name, ".sock") && (strings.HasPrefix(name, "docker") || strings.HasPrefix(name, "podman")):
		c.HasEngineSocket = true
	}
}

// Is reports whether an engine would take a reference for this container.
func (c Container) Is(reference string) bool {
	reference = strings.TrimPrefix(reference, "/")
	if c.ID == "" || reference == "" {
		return false
	}
	// A name wins over a prefix, and "db" is likelier a name.
	const shortestPrefix = 3
	return reference == c.Hostname || len(reference) >= shortestPrefix && strings.HasPrefix(c.ID, reference) ||
		len(reference) == containerIDLength && strings.HasPrefix(reference, c.ID)
}

// ShortID is the ID as engines list it.
func (c Container) ShortID() string { return c.ID[:min(len(c.ID), shortIDLength)] }

// ContainerID names the container that the process's cgroup shows, or is empty.
func (p *Process) ContainerID() string { return containerID(p.Cgroup()) }

// containerID finds the innermost ID in cgroup or file paths.
func containerID(text string) (id string) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("/-.:\n", r) }) {
		if len(word) == containerIDLength && isHex(word) {
			id = word
		}
	}
	return id
}

func isHex(text string) bool { return strings.Trim(text, "0123456789abcdef") == "" }

// keepsContainerAlive reports whether a container's first process ends when p does:
// p is the command of a minimal init, or what a shell there idles in.
func (t *Table) keepsContainerAlive(p *Process) bool {
	if t.os != Linux {
		return false
	}
	parent := p.Parent()
	if parent == nil {
		return false
	}
	// The first process also adopts orphans, which stay in the session of the command that left them.
	adopted := p.Session() != parent.Session() && p.Session() != p.PID()
	switch name := programName(parent); {
	case adopted:
		return false
	case isOneOf(name, "tini tini-static docker-init dumb-init catatonit podman-init"):
		return parent.PID() == 1 && t.isCommandOf(parent, p)
	case isShell(name):
		return t.idlesIn(parent, p) && (parent.PID() == 1 || t.keepsContainerAlive(parent))
	}
	return false
}

// isCommandOf takes an init's oldest child for its command, whose arguments an entry script may have changed.
func (t *Table) isCommandOf(init, p *Process) bool {
	if p.Started().After(t.Runtime().Started()) {
		return false
	}
	return !slices.ContainsFunc(t.All(), func(other *Process) bool {
		return other.PPID() == init.PID() && other.Started().Before(p.Started())
	})
}

// idlesIn reports whether a shell's script ends when its child p does.
func (t *Table) idlesIn(shell, p *Process) bool {
	if !isOneOf(p.Name(), "sleep tail") {
		return false
	}
	if !hasInlineScript(shell) {
		runsFile := len(shell.Argv()) > 1
		return runsFile && !p.Started().After(t.Runtime().Started())
	}
	before, _, named := strings.Cut(shell.CommandLine(), p.CommandLine())
	inLoopBody := strings.Count(before, " do ")+strings.Count(before, ";do ") > strings.Count(before, "done")
	return named && (!inLoopBody || strings.Contains(before, " -e"))
}
