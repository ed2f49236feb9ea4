package docker

import (
	"path"
	"slices"
	"strings"
)

// A Project is what matters of Compose files.
type Project struct {
	Name string

	// Services maps each of a service's names (its own, its container's, its hostname) to the first.
	Services map[string]string

	Includes bool // other files, which may have more services
}

// Read adds the names in a file, which is YAML in block style.
func (p *Project) Read(text string) {
	if p.Services == nil {
		p.Services = map[string]string{}
	}
	var section, service string
	serviceIndent := 0
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		key, value, ok := strings.Cut(line, ":")
		indent := len(key) - len(strings.TrimLeft(key, " "))
		key = strings.Trim(key, ` "'`)
		value = strings.Trim(value, " \"'\r\n")
		switch {
		case !ok:
		case indent == 0:
			section = key
			serviceIndent = 0
			p.Includes = p.Includes || key == "include"
			if key == "name" && !strings.Contains(value, "$") {
				p.Name = value
			}
		case section != "services":
		case serviceIndent == 0 || indent == serviceIndent:
			service = key
			serviceIndent = indent
			p.Services[service] = service
		case value != "" && (key == "hostname" || key == "container_name"):
			p.Services[value] = service
		}
	}
}

// FindFiles returns the files that Compose reads by default: those of the nearest directory that has any, or else of dir itself.
func FindFiles(dir string, exists func(file string) bool) []string {
	in := func(dir string) []string {
		var files []string
		for _, stem := range []string{"compose", "docker-compose", "compose.override", "docker-compose.override"} {
			files = append(files, path.Join(dir, stem+".yaml"), path.Join(dir, stem+".yml"))
		}
		return files
	}
	for above := dir; above != path.Dir(above); above = path.Dir(above) {
		if slices.ContainsFunc(in(above), exists) {
			return in(above)
		}
	}
	return in(dir)
}

// ProjectName is the name that Compose gives the project in a directory of this name.
func ProjectName(directory string) string {
	name := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' || r == '_' || r == '-' {
			return r
		}
		return -1
	}, strings.ToLower(directory))
	return strings.TrimLeft(name, "_-")
}

// A Member is a container's place in a Compose project. It is zero for any other container.
type Member struct {
	Project, Service string
	IsOneOff         bool     // made by `compose run`
	RestartsWith     []string // the services that it depends on with `restart: true`
}

// Member reads the labels that Compose gives a container.
func (c Container) Member() Member {
	const prefix = "com.docker.compose."
	m := Member{Project: c.Labels[prefix+"project"], Service: c.Labels[prefix+"service"], IsOneOff: c.Labels[prefix+"oneoff"] == "True"}
	for dependency := range strings.SplitSeq(c.Labels[prefix+"depends_on"], ",") {
		service, rest, _ := strings.Cut(dependency, ":")
		if strings.HasSuffix(rest, ":true") {
			m.RestartsWith = append(m.RestartsWith, service)
		}
	}
	return m
}

// A Request is a Compose command that may end containers.
type Request struct {
	Project        Project
	Verb           string
	Services       []string // none means all
	Stops          bool     // it ends the containers of those services
	RemovesOrphans bool
	NoDeps         bool
}

// Ends reports whether the request ends a container. Its service may be unknown.
func (r Request) Ends(m Member) bool {
	if m.Project == "" || m.Project != r.Project.Name {
		return false
	}
	filesAreWhole := len(r.Project.Services) > 0 && !r.Project.Includes
	isOrphan := m.Service != "" && filesAreWhole && r.Project.Services[m.Service] != m.Service
	isNamed := len(r.Services) == 0 || m.Service != "" && slices.Contains(r.Services, m.Service)
	switch {
	case isOrphan:
		return r.RemovesOrphans
	case m.IsOneOff:
		return isNamed && (r.Verb == "kill" && r.Stops || r.Verb == "down" && r.RemovesOrphans)
	case isNamed:
		return r.Stops
	}
	followsRestart := slices.ContainsFunc(m.RestartsWith, func(service string) bool { return slices.Contains(r.Services, service) })
	return r.Verb == "restart" && followsRestart && !r.NoDeps
}
