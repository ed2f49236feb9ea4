package daemons

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

const composeOptions = "+ f,file= p,project-name= project-directory= env-file= profile= ansi= progress= parallel= dry-run help"

// A project is what matters of a Compose file.
type project struct {
	name string

	// services maps each of a service's names (its own, its container's, its hostname) to the first.
	services map[string]string
}

func standaloneCompose(c engine.Call) engine.Result { return compose(c, c.Args) }

func compose(c engine.Call, args []string) engine.Result {
	global := engine.ParseOptions(args, composeOptions)
	verb, args := engine.Shift(global.Operands)
	if !slices.Contains([]string{"down", "stop", "kill", "restart", "pause", "rm", "up", "exec"}, verb) || global.Has("dry-run", "help") {
		return engine.Unmodelled()
	}
	e := newDockerCall(c, engine.Options{})
	if e.own.ID == "" || e.remote {
		return engine.Unmodelled()
	}
	p := readProject(c, global)
	service := p.services[e.own.Hostname]
	if verb == "exec" {
		o := engine.ParseOptions(args, execOptions)
		if name, argv := engine.Shift(o.Operands); name == service && name != "" {
			return e.runInside(o, argv)
		}
		return engine.Unmodelled()
	}
	grammar := "t,timeout= rmi= s,signal= force-recreate scale= pull= dry-run help"
	if verb == "rm" {
		grammar = "s,stop dry-run help"
	}
	o := engine.ParseOptions(args, grammar)
	// Compose names a volume after its project, and mounts it in that project's containers.
	member := service != "" || slices.ContainsFunc(e.own.Volumes, func(volume string) bool { return strings.HasPrefix(volume, p.name+"_") })
	switch {
	case o.Has("dry-run", "help"), verb == "up" && !o.Has("force-recreate"), verb == "rm" && !o.Has("s"):
	case verb == "kill" && harmless(c, o.Value("s")):
	case len(o.Operands) == 0 && member, service != "" && slices.Contains(o.Operands, service):
		e.stopOwn(cmp.Or(service, p.name))
	}
	return engine.Unmodelled()
}

func readProject(c engine.Call, o engine.Options) project {
	files := o.Values("f")
	if len(files) == 0 {
		files = strings.FieldsFunc(c.Getenv("COMPOSE_FILE"), func(r rune) bool { return r == ':' })
	}
	if len(files) == 0 {
		files = []string{"compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml"}
	}
	p := project{services: map[string]string{}}
	for _, file := range files {
		if file == "-" {
			file = "/dev/stdin"
		}
		text, _ := c.ReadFile(file)
		p.read(text.Flat())
	}
	directory := c.Abs(cmp.Or(o.Value("project-directory"), path.Dir(files[0])))
	p.name = cmp.Or(o.Value("p"), c.Getenv("COMPOSE_PROJECT_NAME"), p.name, strings.ToLower(path.Base(directory)))
	return p
}

// read takes the names from YAML in block style.
func (p *project) read(text string) {
	section, service, serviceIndent := "", "", 0
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		key, value, ok := strings.Cut(line, ":")
		indent := len(key) - len(strings.TrimLeft(key, " "))
		key, value = strings.Trim(key, ` "'`), strings.Trim(value, " \"'\r\n")
		switch {
		case !ok:
		case indent == 0:
			if section, serviceIndent = key, 0; key == "name" {
				p.name = value
			}
		case section != "services":
		case serviceIndent == 0 || indent == serviceIndent:
			service, serviceIndent = key, indent
			p.services[service] = service
		case value != "" && (key == "hostname" || key == "container_name"):
			p.services[value] = service
		}
	}
}
