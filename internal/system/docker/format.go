package docker

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

const shortID, shortCommand = 12, 20

const defaultTemplate = `table {{.ID}}\t{{.Image}}\t{{.Command}}\t{{.RunningFor}}\t{{.Status}}\t{{.Ports}}\t{{.Names}}`

// A Format has the options of `docker ps` that shape its output.
type Format struct {
	Template string
	Quiet    bool
	NoTrunc  bool
	Now      time.Time
}

// Print returns what `docker ps` would. It knows templates of plain fields, and reports false for any other.
func (f Format) Print(containers []Container) (string, bool) {
	template := cmp.Or(f.Template, defaultTemplate)
	if f.Quiet {
		template = "{{.ID}}"
	}
	if template == "json" || template == "table" {
		return "", false
	}
	template, isTable := strings.CutPrefix(template, "table")
	template = strings.NewReplacer(`\t`, "\t", `\n`, "\n").Replace(strings.Trim(template, " "))

	var lines strings.Builder
	if isTable {
		line, _ := expand(template, heading)
		lines.WriteString(line + "\n")
	}
	for _, c := range containers {
		line, known := expand(template, func(name string) (string, bool) { return f.field(c, name) })
		if !known {
			return "", false
		}
		lines.WriteString(line + "\n")
	}
	if !isTable {
		return lines.String(), true
	}
	var table strings.Builder
	columns := tabwriter.NewWriter(&table, 10, 1, 3, ' ', 0)
	fmt.Fprint(columns, lines.String())
	_ = columns.Flush()
	return table.String(), true
}

// PrintsOnlyIDs reports whether the output has nothing else to tell containers apart by.
func (f Format) PrintsOnlyIDs() bool { return f.Quiet || f.compact() == "{{.ID}}" }

// Guess is Print for a running container of which only the ID and the hostname are known.
func (f Format) Guess(id, hostname string) (string, bool) {
	if !f.NoTrunc {
		id = id[:min(len(id), shortID)]
	}
	switch {
	case f.PrintsOnlyIDs(), f.compact() == "{{.Names}}": // the ID stands in for the name
		return id + "\n", true
	case f.Template == "":
		return "CONTAINER ID   IMAGE   COMMAND   CREATED   STATUS   PORTS   NAMES\n" + id + "   -   -   -   Up   -   " + hostname + "\n", true
	}
	return "", false
}

func (f Format) compact() string { return strings.ReplaceAll(f.Template, " ", "") }

func expand(template string, field func(name string) (string, bool)) (string, bool) {
	var line strings.Builder
	for {
		text, rest, found := strings.Cut(template, "{{")
		line.WriteString(text)
		if !found {
			return line.String(), true
		}
		action, rest, closed := strings.Cut(rest, "}}")
		value, known := field(strings.TrimSpace(action))
		if !closed || !known {
			return "", false
		}
		line.WriteString(value)
		template = rest
	}
}

func heading(field string) (string, bool) {
	switch field {
	case ".ID":
		return "CONTAINER ID", true
	case ".RunningFor":
		return "CREATED", true
	}
	return strings.ToUpper(strings.TrimPrefix(field, ".")), true
}

func (f Format) field(c Container, name string) (string, bool) {
	switch name {
	case ".ID":
		if !f.NoTrunc {
			return c.ID[:min(len(c.ID), shortID)], true
		}
		return c.ID, true
	case ".Command":
		if command := []rune(c.Command); len(command) > shortCommand && !f.NoTrunc {
			return `"` + string(command[:shortCommand-1]) + `…"`, true
		}
		return `"` + c.Command + `"`, true
	case ".Names":
		return c.name(), true
	case ".Image":
		return c.Image, true
	case ".State":
		return c.State, true
	case ".Status":
		return c.Status, true
	case ".RunningFor":
		return age(f.Now.Sub(time.Unix(c.Created, 0))) + " ago", true
	case ".Ports":
		return c.ports(), true
	case ".Labels":
		return c.labels(), true
	}
	label, isLabel := strings.CutPrefix(name, ".Label ")
	return c.Labels[strings.Trim(label, ` "`)], isLabel && !strings.Contains(label, "|")
}

// name leaves out the names of links, which have a second slash.
func (c Container) name() string {
	for _, name := range c.Names {
		if strings.LastIndex(name, "/") == 0 {
			return name[1:]
		}
	}
	return ""
}

func (c Container) ports() string {
	var ports []string
	for _, p := range c.Ports {
		published := ""
		if p.PublicPort != 0 {
			published = fmt.Sprintf("%s:%d->", p.IP, p.PublicPort)
		}
		ports = append(ports, fmt.Sprintf("%s%d/%s", published, p.PrivatePort, p.Type))
	}
	return strings.Join(ports, ", ")
}

func (c Container) labels() string {
	var labels []string
	for _, key := range slices.Sorted(maps.Keys(c.Labels)) {
		labels = append(labels, key+"="+c.Labels[key])
	}
	return strings.Join(labels, ",")
}

// age has the client's units, since clean-ups look for "weeks ago".
func age(d time.Duration) string {
	const day = 24 * time.Hour
	for _, unit := range []struct {
		name string
		size time.Duration
	}{{"years", 365 * day}, {"months", 30 * day}, {"weeks", 7 * day}, {"days", day}, {"hours", time.Hour}, {"minutes", time.Minute}} {
		if d >= 2*unit.size {
			return fmt.Sprintf("%d %s", d/unit.size, unit.name)
		}
	}
	return fmt.Sprintf("%d seconds", d/time.Second)
}
