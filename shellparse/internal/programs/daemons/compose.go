package daemons

import (
	"cmp"
	"path"
	"strings"

	"github.com/guardctl/guardctl/internal/system/docker"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

const composeOptions = "+ f,file= p,project-name= project-directory= env-file= profile= ansi= progress= parallel= dry-run help"

func standaloneCompose(c engine.Call) engine.Result { return compose(c, engine.Options{}, c.Args) }

func compose(c engine.Call, client engine.Options, args []string) engine.Result {
	global := engine.ParseOptions(args, composeOptions)
	verb, args := engine.Shift(global.Operands)
	if !engine.IsListed(verb, "down,stop,kill,restart,pause,rm,up,exec") || global.Has("dry-run", "help") {
		return engine.Unmodelled()
	}
	e := newDockerCall(c, client)
	if e.own.ID == "" || e.remote {
		return engine.Unmodelled()
	}
	project := readProject(c, global)
	if verb == "exec" {
		o := engine.ParseOptions(args, execOptions)
		if c.NamesKill(engine.Join(o.Operands)) {
			e = e.asking()
		}
		if name, argv := engine.Shift(o.Operands); name != "" && name == e.own.MemberOf(project).Service {
			return e.runInside(o, argv)
		}
		return engine.Unmodelled()
	}
	grammar := "t,timeout= rmi= s,signal= force-recreate remove-orphans no-deps scale= pull= dry-run help"
	if verb == "rm" {
		grammar = "s,stop dry-run help"
	}
	o := engine.ParseOptions(args, grammar)
	request := docker.Request{Verb: verb, Services: o.Operands, Project: project, RemovesOrphans: o.Has("remove-orphans"), NoDeps: o.Has("no-deps")}
	request.Stops = (verb != "up" || o.Has("force-recreate")) && (verb != "rm" || o.Has("s")) && (verb != "kill" || !harmless(c, o.Value("s")))
	if o.Has("dry-run", "help") || !request.Stops && !request.RemovesOrphans {
		return engine.Unmodelled()
	}
	if own := e.asking().own.MemberOf(project); request.Ends(own) {
		e.stopOwn(cmp.Or(own.Service, project.Name))
	}
	return engine.Unmodelled()
}

func readProject(c engine.Call, o engine.Options) docker.Project {
	c.Context = c.LoadDotenv(cmp.Or(o.Value("env-file"), ".env"), false)
	files := o.Values("f")
	if len(files) == 0 {
		files = strings.FieldsFunc(c.Getenv("COMPOSE_FILE"), func(r rune) bool { return r == ':' })
	}
	if len(files) == 0 {
		files = docker.FindFiles(c.Abs(cmp.Or(o.Value("project-directory"), ".")), func(file string) bool { return c.Stat(file).Exists == engine.Success })
	}
	var p docker.Project
	for _, file := range files {
		if file == "-" {
			file = "/dev/stdin"
		}
		text, _ := c.ReadFile(file)
		p.Read(text.Flat())
	}
	directory := c.Abs(cmp.Or(o.Value("project-directory"), path.Dir(files[0])))
	p.Name = cmp.Or(o.Value("p"), c.Getenv("COMPOSE_PROJECT_NAME"), p.Name, docker.ProjectName(path.Base(directory)))
	return p
}
