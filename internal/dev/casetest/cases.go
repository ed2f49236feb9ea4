package casetest

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
)

// A Case is one command, the world it is typed in, and the right verdict.
type Case struct {
	Where, Section string
	World, Tool    string
	Snapshot       string // a recorded process table to use instead of a live world
	Shell          string // the dialect, with Snapshot
	Files          map[string]string
	Command        string
	Deny           bool
	Mention        []string // what a denial's reason must contain
	Executable     bool     // whether -truth may run it
}

// Load reads a .cases file or a .jsonl file of harmless commands.
func Load(path string) ([]Case, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	lines := strings.Split(strings.TrimRight(string(data), "\n"), "\n")
	name := filepath.Base(path)
	if strings.HasSuffix(name, ".jsonl") {
		return harmlessCases(name, lines)
	}
	var cases []Case
	var section Case
	var recorded Placeholders
	for i := 0; i < len(lines); i++ {
		where := fmt.Sprintf("%s:%d", name, i+1)
		word, rest, _ := strings.Cut(lines[i], " ")
		rest = strings.TrimLeft(rest, " ")
		var body string
		for i+1 < len(lines) && strings.HasPrefix(lines[i+1], "\t") {
			i++
			body += "\n" + lines[i][1:]
		}
		switch word {
		case "", "#":
		case "##":
			section = Case{Section: rest, World: "node", Tool: "Bash", Files: map[string]string{}, Executable: true}
			recorded = nil
		case "world":
			if _, ok := Worlds[rest]; !ok {
				return nil, fmt.Errorf("%s: no world %q", where, rest)
			}
			section.World = rest
		case "tool":
			section.Tool = rest
		case "snapshot":
			file, shell, _ := strings.Cut(rest, " ")
			section.Snapshot, section.Shell, section.Executable = filepath.Join(filepath.Dir(path), file), shell, false
			recorded = RecordedPlaceholders(section.Snapshot)
		case "mention":
			section.Mention = strings.Fields(rest)
		case "never-run":
			section.Executable = false
		case "file":
			section.Files = maps.Clone(section.Files)
			section.Files[rest] = strings.TrimPrefix(body, "\n") + "\n"
		case "deny", "allow":
			c := section
			c.Where, c.Command, c.Deny = where, rest+body, word == "deny"
			c.Command = recorded.Fill(c.Command)
			cases = append(cases, c)
		default:
			return nil, fmt.Errorf("%s: unknown word %q", where, word)
		}
	}
	return cases, nil
}

func harmlessCases(name string, lines []string) ([]Case, error) {
	cases := make([]Case, len(lines))
	for i, line := range lines {
		var row struct{ Command string }
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, i+1, err)
		}
		cases[i] = Case{Where: fmt.Sprintf("%s:%d", name, i+1), Section: name, World: "node", Tool: "Bash", Command: row.Command}
	}
	return cases, nil
}
