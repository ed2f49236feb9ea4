package daemons

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

const (
	dockerOptions = "+ H,host,url= c,context,connection= config= l,log-level= n,namespace= tlscacert= tlscert= tlskey= tls r,remote help"
	stopOptions   = "help s,signal= t,time,timeout= f,force a,all filter= cidfile= m,memory= memory-swap= cpus= cpu-quota= pids-limit= restart="
	execOptions   = "+ e,env= env-file= u,user= w,workdir= detach-keys= index= d,detach help"
	runOptions    = "+ pid= e,env= env-file= u,user= w,workdir= v,volume= volumes-from= mount= p,publish= name= network,net= entrypoint= " +
		"h,hostname= l,label= m,memory= cpus= cap-add= cap-drop= security-opt= platform= pull= restart= device= gpus= ipc= uts= " +
		"userns= cgroupns= add-host= dns= tmpfs= ulimit= shm-size= log-driver= log-opt= group-add= a,attach= runtime= help"
)

// A dockerCall is a call of a container engine's client.
type dockerCall struct {
	engine.Call
	own    topology.Container
	remote bool
}

func newDockerCall(c engine.Call, o engine.Options) dockerCall {
	host, context := c.Getenv("DOCKER_HOST"), c.Getenv("DOCKER_CONTEXT")
	if o.Has("H", "c") {
		host, context = o.Value("H"), o.Value("c")
	}
	remote := host != "" && !strings.HasPrefix(host, "unix://") || context != "" && context != "default"
	return dockerCall{Call: c, own: c.Processes().Container(), remote: remote}
}

func docker(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, dockerOptions)
	verb, args := engine.Shift(o.Operands)
	if verb == "container" {
		verb, args = engine.Shift(args)
	}
	if o.Has("help") {
		return engine.Unmodelled()
	}
	switch verb {
	case "stop", "kill", "restart", "pause", "rm", "remove", "update":
		newDockerCall(c, o).stop(verb, engine.ParseOptions(args, stopOptions))
	case "ps", "ls", "list":
		if !c.Unread {
			return newDockerCall(c, o).list(engine.ParseOptions(args, "q,quiet f,filter= format= n,last= l,latest no-trunc"))
		}
	case "exec":
		return newDockerCall(c, o).exec(engine.ParseOptions(args, execOptions))
	case "run":
		if run := engine.ParseOptions(args, runOptions); run.Has("pid") && !run.Has("help") {
			newDockerCall(c, o).runSharingPIDs(run)
		}
	case "compose":
		if !o.Has("H", "c") {
			return compose(c, args)
		}
	}
	return engine.Unmodelled()
}

// listsUs reports whether the engine is the one that runs the runtime's container.
func (e dockerCall) listsUs() bool {
	podmanIsLocal := e.Name == "podman" && e.Getenv("CONTAINER_HOST") == "" && !slices.Contains(e.Args, "--remote")
	return e.own.ID != "" && e.own.HasEngineSocket && !e.remote && !podmanIsLocal
}

func (e dockerCall) isOwn(reference string) bool {
	return e.own.Is(reference) && (!e.remote || strings.HasPrefix(e.own.ID, reference)) || reference != "" && reference == e.podmanName()
}

// podmanName is the name that Podman tells a container.
func (e dockerCall) podmanName() string {
	if e.own.ID == "" || e.Processes().Recorded() {
		return ""
	}
	text, _ := e.ReadFile("/run/.containerenv")
	_, rest, _ := strings.Cut(text.Flat(), "\nname=\"")
	name, _, _ := strings.Cut(rest, `"`)
	return name
}

func (e dockerCall) stopOwn(reference string) {
	e.Stop(model.ByContainer, reference, e.Processes().TheRuntime("it runs in the container "+e.own.ShortID()))
}

func (e dockerCall) stop(verb string, o engine.Options) {
	switch {
	case o.Has("help"), verb == "kill" && harmless(e.Call, o.Value("s")):
	case (verb == "rm" || verb == "remove") && !o.Has("f"): // refused while the container runs
	case verb == "update" && !o.Has("m", "cpus", "cpu-quota", "pids-limit"):
	case o.Has("a") && !o.Has("filter"):
		e.stopPeers()
		if e.listsUs() {
			e.stopOwn("--all")
		}
	default:
		if !engine.AllKnown(o.Operands) && e.CameFromListing(e.Name, engine.Unknown) {
			e.stopPeers()
		}
		if at := slices.IndexFunc(o.Operands, e.isOwn); at >= 0 {
			e.stopOwn(o.Operands[at])
		}
	}
}

// stopPeers reports the other agents in this engine's containers, for a request that takes them all.
func (e dockerCall) stopPeers() {
	scope := map[string]string{"docker": "docker", "podman": "libpod", "nerdctl": "nerdctl"}[e.Name]
	if !e.remote {
		e.Stop(model.ByContainer, "all", e.Processes().Peers("it runs in one of the containers", func(p *topology.Process) bool {
			return p.ContainerID() != "" && p.ContainerID() != e.own.ID && strings.Contains(p.Cgroup(), scope)
		}))
	}
}

// list prints the runtime's own container where it is certain to be listed. The others are unknown.
func (e dockerCall) list(o engine.Options) engine.Result {
	format := strings.ReplaceAll(o.Value("format"), " ", "")
	isNarrowed := o.Has("n", "l") || slices.ContainsFunc(o.Values("f"), e.mayFilterOut)
	if !isNarrowed && (o.Has("q") || format == "{{.ID}}") { // nothing can pick among bare IDs
		e.NoteListing(e.Name)
	}
	if !e.listsUs() || isNarrowed {
		return engine.Unmodelled()
	}
	id := e.own.ShortID()
	if o.Has("no-trunc") {
		id = e.own.ID
	}
	switch {
	case o.Has("q"), format == "{{.ID}}", format == "{{.Names}}": // the ID stands in for the name
		return engine.Output(id + "\n" + engine.Unknown + "\n")
	case format == "":
		return engine.Output("CONTAINER ID   IMAGE   COMMAND   CREATED   STATUS   PORTS   NAMES\n" +
			id + "   -   -   -   Up   -   " + e.own.Hostname + "\n" + engine.Unknown + "\n")
	}
	return engine.Unmodelled()
}

func (e dockerCall) mayFilterOut(filter string) bool {
	key, value, _ := strings.Cut(filter, "=")
	return filter != "status=running" && (key != "id" && key != "name" || !e.isOwn(value))
}

func (e dockerCall) exec(o engine.Options) engine.Result {
	if reference, argv := engine.Shift(o.Operands); e.isOwn(reference) && !o.Has("help") {
		return e.runInside(o, argv)
	}
	return engine.Unmodelled()
}

// runInside runs a command that sees the runtime's processes, under the same PIDs.
func (e dockerCall) runInside(o engine.Options, argv []string) engine.Result {
	inside := e.UnderDaemon().FreshEnv()
	inside.Stdin = e.Stdin
	if user, _, _ := strings.Cut(o.Value("u"), ":"); user == "root" || user == "0" {
		inside.Self = inside.Self.As("root")
	}
	if o.Has("w") {
		inside.Dir = e.Abs(o.Value("w"))
	}
	for _, assignment := range o.Values("e") {
		inside, _ = inside.WithAssignments([]string{assignment})
	}
	return inside.Run(argv)
}

// runSharingPIDs follows a new container into the runtime's PID namespace. On macOS and Windows the "host" is a virtual machine.
func (e dockerCall) runSharingPIDs(o engine.Options) {
	reference, joins := strings.CutPrefix(o.Value("pid"), "container:")
	onHost := reference == "host" && e.OS() == topology.Linux && !e.remote && e.own.ID == ""
	if !onHost && (!joins || !e.isOwn(reference)) {
		return
	}
	_, argv := engine.Shift(o.Operands)
	if entrypoint := o.Value("entrypoint"); entrypoint != "" {
		argv = append([]string{entrypoint}, argv...)
	}
	if !o.Has("u") {
		o.List = append(o.List, engine.Option{Name: "u", Value: "root"})
	}
	e.runInside(o, argv)
}
