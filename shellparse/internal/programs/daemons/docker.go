package daemons

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/system/docker"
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

	// unlistedLine stands for a container that the command makes, which the engine cannot list yet.
	unlistedLine = "container created"
)

// A dockerCall is a call of a container engine's client.
type dockerCall struct {
	engine.Call
	own    topology.Container
	remote bool
	socket string // where the engine can be asked, if anywhere
}

func newDockerCall(c engine.Call, o engine.Options) dockerCall {
	host := c.Getenv("DOCKER_HOST")
	context := c.Getenv("DOCKER_CONTEXT")
	if o.Has("H", "c") {
		host = o.Value("H")
		context = o.Value("c")
	}
	e := dockerCall{Call: c, own: c.Processes().Container()}
	e.remote = host != "" && !strings.HasPrefix(host, "unix://") || context != "" && context != "default"
	if strings.HasPrefix(c.Name, "docker") {
		host = cmp.Or(host, "unix:///var/run/docker.sock")
	} else {
		host = cmp.Or(o.Value("H"), c.Getenv("CONTAINER_HOST"))
	}
	if strings.HasPrefix(host, "unix:///") && !e.remote && engine.Known(host) {
		e.socket = strings.TrimPrefix(host, "unix://")
	}
	return e
}

// asking returns e with what the engine says of the runtime's container. It is for requests that stop something.
func (e dockerCall) asking() dockerCall {
	e.own = e.Processes().ContainerAt(e.socket)
	giveUpIfUnanswered(e.Call)
	return e
}

func dockerClient(c engine.Call) engine.Result {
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
			return newDockerCall(c, o).list(engine.ParseOptions(args, "a,all q,quiet f,filter= format= n,last= l,latest no-trunc"))
		}
	case "exec":
		return newDockerCall(c, o).exec(engine.ParseOptions(args, execOptions))
	case "run", "create":
		c.SetDaemonState(unlistedLine, engine.Unknown+"\n")
		if run := engine.ParseOptions(args, runOptions); verb == "run" && run.Has("pid") && !run.Has("help") {
			newDockerCall(c, o).runSharingPIDs(run)
		}
	case "compose":
		return compose(c, o, args)
	}
	return engine.Unmodelled()
}

// listsUs reports whether the engine is the one that runs the runtime's container.
func (e dockerCall) listsUs() bool {
	podmanIsLocal := e.Name == "podman" && e.socket == "" && e.Getenv("CONTAINER_HOST") == "" && !slices.Contains(e.Args, "--remote")
	return e.own.ID != "" && e.own.HasEngineSocket && !e.remote && !podmanIsLocal
}

func (e dockerCall) isOwn(reference string) bool {
	return e.own.Is(reference) && (!e.remote || strings.HasPrefix(e.own.ID, reference))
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
		e.stopPeers(engine.Unknown)
		if e.asking().listsUs() {
			e.stopOwn("--all")
		}
	default:
		for _, reference := range o.Operands {
			if e.CameFromListing(e.Name, reference) {
				e.stopPeers(reference)
			}
		}
		if at := slices.IndexFunc(o.Operands, e.asking().isOwn); at >= 0 {
			e.stopOwn(o.Operands[at])
		}
	}
}

// stopPeers reports the other agents in a container that was taken from a list. An unknown one may be any.
func (e dockerCall) stopPeers(id string) {
	if !engine.Known(id) {
		id = ""
	}
	if !e.remote {
		e.Stop(model.ByContainer, cmp.Or(id, "all"), e.Processes().PeersInContainers(e.Name, id))
	}
}

// list prints the engine's own answer, or else a guess.
func (e dockerCall) list(o engine.Options) engine.Result {
	query := docker.Query{All: o.Has("a"), Last: o.Value("n"), Filters: o.Values("f")}
	if o.Has("l") {
		query.Last = "1"
	}
	format := docker.Format{Template: o.Value("format"), Quiet: o.Has("q"), NoTrunc: o.Has("no-trunc"), Now: e.Processes().Now()}
	isNarrowed := query.Last != "" || slices.ContainsFunc(query.Filters, e.mayFilterOut)
	unlisted := e.DaemonState(unlistedLine)
	if !isNarrowed && format.PrintsOnlyIDs() { // nothing can pick among bare IDs
		e.NoteListing(e.Name)
	}
	if engine.AllKnown(e.Args) && (unlisted == "" || query.Last == "") {
		containers, asked := e.Processes().ListContainers(e.socket, query)
		giveUpIfUnanswered(e.Call)
		if text, known := format.Print(containers); asked && known {
			return engine.Output(unlisted + text)
		}
	}
	if text, known := format.Guess(e.own.ID, e.own.Hostname); known && e.listsUs() && !isNarrowed {
		return engine.Output(text + engine.Unknown + "\n")
	}
	return engine.Unmodelled()
}

func (e dockerCall) mayFilterOut(filter string) bool {
	key, value, _ := strings.Cut(filter, "=")
	return filter != "status=running" && (key != "id" && key != "name" || !e.isOwn(value))
}

func (e dockerCall) exec(o engine.Options) engine.Result {
	reference, argv := engine.Shift(o.Operands)
	if e.NamesKill(engine.Join(argv)) {
		e = e.asking()
	}
	if e.isOwn(reference) && !o.Has("help") {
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
	onHost := reference == "host" && e.OS() == topology.Linux && !e.remote && e.Processes().SeesHost()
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
