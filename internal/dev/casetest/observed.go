package casetest

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
)

// An Observation is what a command did to a runtime in a guest.
type Observation struct {
	Situation string
	Command   string
	Fatal     bool
	Misjudged bool // the guard is known to get it wrong
}

// LoadObserved reads a table with a heading and the columns debian, situation, "died" or "alive", command
// and, on some rows, "misjudged".
func LoadObserved(path string) ([]Observation, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var rows []Observation
	for i, line := range strings.Split(strings.TrimSpace(string(data)), "\n")[1:] {
		columns := strings.Split(line, "\t")
		if len(columns) < 4 || columns[2] != "died" && columns[2] != "alive" {
			return nil, fmt.Errorf("%s:%d: not an observation", path, i+2)
		}
		row := Observation{Situation: columns[1], Fatal: columns[2] == "died", Command: columns[3], Misjudged: len(columns) > 4}
		if columns[0] == "bookworm" && row.Situation == "ssh-tmux" {
			row.Situation = "ssh-tmux-unscoped" // Debian 12's tmux gives a pane no scope of its own
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// Placeholders stand for what differs each time that a situation is set up, such as "@id@" for the container's ID.
type Placeholders map[string]string

// RecordedPlaceholders returns those that the guest stored in a snapshot, if any.
func RecordedPlaceholders(snapshotPath string) Placeholders {
	var snapshot struct{ Placeholders Placeholders }
	data, _ := os.ReadFile(snapshotPath)
	_ = json.Unmarshal(data, &snapshot) // whoever loads the snapshot reports its faults
	return snapshot.Placeholders
}

// Fill replaces them in a command.
func (p Placeholders) Fill(command string) string {
	for name, value := range p {
		command = strings.ReplaceAll(command, name, value)
	}
	return command
}
