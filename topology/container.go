package topology

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/system/docker"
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

	name string // where Podman tells it

	// The rest is known only from ContainerAt.
	asked  bool
	member docker.Member
	listed []docker.Container // all of the engine's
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
	if own.ID != "" && !t.Recorded() {
		own.name = podmanName()
	}
	return own
}

func podmanName() string {
	text, _ := os.ReadFile("/run/.containerenv")
	_, rest, _ := strings.Cut(string(text), "\nname=\"")
	name, _, _ := strings.Cut(rest, `"`)
	return name
}

// ContainerAt is Container for a command that stops one, with what the engine at a socket says, if that can be asked.
func (t *Table) ContainerAt(socket string) Container {
	own := t.Container()
	if own.ID == "" {
		return own
	}
	t.asked.stopsContainer = true
	own.listed, own.asked = t.askEngine(socket, docker.Query{All: true})
	if !own.asked {
		return own
	}
	at := slices.IndexFunc(own.listed, func(c docker.Container) bool { return strings.HasPrefix(c.ID, own.ID) })
	own.HasEngineSocket = at >= 0
	if at >= 0 {
		own.member = own.listed[at].Member()
	}
	return own
}

// ListContainers asks the engine at a socket, but only for a runtime in a container and a command that stops one. See CanImprove.
func (t *Table) ListContainers(socket string, query docker.Query) ([]docker.Container, bool) {
	if !t.asked.stopsContainer {
		t.asked.listingGuessed = true
		return nil, false
	}
	return t.askEngine(socket, query)
}

// PeersInContainers selects the other agents in the containers of the engine that a client program talks to,
// whose IDs have a prefix.
func (v View) PeersInContainers(client, prefix string) []Match {
	scope := client
	if client == "podman" {
		scope = "libpod"
	}
	own := v.Container().ID
	return v.Peers("it runs in one of the containers", func(p *Process) bool {
		id := p.ContainerID()
		return id != "" && id != own && strings.HasPrefix(id, prefix) && strings.Contains(p.Cgroup(), scope)
	})
}

// SeesHost reports whether the runtime has the machine's own PIDs: it is in no container, or in one that shares them.
func (t *Table) SeesHost() bool { return t.Container().ID == "" || t.containerShim() != nil }

// containerShim returns the engine's process above the runtime, which only the host's PID namespace shows.
func (t *Table) containerShim() *Process {
	for _, p := range t.Runtime().Ancestors() {
		if strings.HasPrefix(p.Name(), "containerd-shim") || p.Name() == "conmon" {
			return p
		}
	}
	return nil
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
	if c.asked {
		found, ok := docker.Resolve(c.listed, reference)
		return ok && strings.HasPrefix(found.ID, c.ID)
	}
	// A name wins over a prefix, and "db" is likelier a name.
	const shortestPrefix = 3
	return reference == c.Hostname || reference == c.name || len(reference) >= shortestPrefix && strings.HasPrefix(c.ID, reference) ||
		len(reference) == containerIDLength && strings.HasPrefix(reference, c.ID)
}

// MemberOf returns the container's place in Compose. Without the engine's word, it guesses whether that is in this project.
func (c Container) MemberOf(project docker.Project) docker.Member {
	if c.asked && c.member.Project == project.Name {
		return c.member
	}
	service := project.Services[c.Hostname]
	// Compose names a volume after its project, and mounts it in that project's containers.
	hasVolume := slices.ContainsFunc(c.Volumes, func(volume string) bool { return strings.HasPrefix(volume, project.Name+"_") })
	if c.asked || service == "" && !hasVolume {
		return docker.Member{}
	}
	return docker.Member{Project: project.Name, Service: service}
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
