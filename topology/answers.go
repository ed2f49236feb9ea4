package topology

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/guardctl/guardctl/internal/system/docker"
	"github.com/guardctl/guardctl/internal/system/systemd"
)

// daemonTimeout is far more than a working daemon takes, so that load changes no verdict,
// and less than the 25 s after which systemctl gives up with an ordinary error.
var daemonTimeout = 10 * time.Second

var errNotAsked = errors.New("the daemon was not asked")

// answers are what systemd and the container engine have told a table. A snapshot keeps them, and never asks for more.
type answers struct {
	Units      map[string]systemd.Unit       `json:"units,omitempty"`      // by the manager's user ID, a slash and the name
	Containers map[string][]docker.Container `json:"containers,omitempty"` // by the socket, a question mark and the query
}

// questions is the state of a table's asking.
type questions struct {
	answers
	unanswered error // once a daemon has been too slow, none is asked again

	// A list of containers is asked for only once the command is known to stop one.
	stopsContainer, listingGuessed bool
}

// Unanswered reports a daemon that was asked and did not answer in time. What it would have said was guessed.
func (t *Table) Unanswered() error { return t.asked.unanswered }

// CanImprove reports, once, that a list of containers was guessed before the command turned out to stop one.
// Another analysis with this table gets the engine's own list.
func (t *Table) CanImprove() bool {
	improves := t.asked.listingGuessed && t.asked.stopsContainer
	t.asked.listingGuessed = false
	return improves
}

func (t *Table) mayAsk() bool { return !t.Recorded() && t.asked.unanswered == nil }

func (t *Table) noteSilence(daemon string, err error) {
	if errors.Is(err, os.ErrDeadlineExceeded) {
		t.asked.unanswered = fmt.Errorf("%s did not answer within %v", daemon, daemonTimeout)
	}
}

// manager is the systemd of the user with a numeric ID, or for "" the system's.
func (t *Table) manager(uid string) systemd.Manager {
	isKnown := func(name string) bool { return t.asked.Units[uid+"/"+name].Names != nil }
	return func(names []string) ([]systemd.Unit, error) {
		if err := t.askSystemd(uid, slices.DeleteFunc(slices.Clone(names), isKnown)); err != nil {
			return nil, err
		}
		units := make([]systemd.Unit, len(names))
		for i, name := range names {
			units[i] = t.asked.Units[uid+"/"+name]
		}
		return units, nil
	}
}

func (t *Table) askSystemd(uid string, names []string) error {
	if len(names) == 0 {
		return nil
	}
	if !t.mayAsk() {
		return errNotAsked
	}
	units, err := systemd.Show(uid, names, daemonTimeout)
	t.noteSilence("systemd", err)
	if t.asked.Units == nil {
		t.asked.Units = map[string]systemd.Unit{}
	}
	for i, unit := range units {
		t.asked.Units[uid+"/"+names[i]] = unit
	}
	return err
}

// askEngine returns the list of the engine at a socket, if it can be had.
func (t *Table) askEngine(socket string, query docker.Query) ([]docker.Container, bool) {
	key := socket + "?" + query.String()
	containers, known := t.asked.Containers[key]
	if known || socket == "" || !t.mayAsk() {
		return containers, known
	}
	containers, err := docker.List(socket, query, daemonTimeout)
	if err != nil {
		t.noteSilence("the container engine", err)
		return nil, false
	}
	if t.asked.Containers == nil {
		t.asked.Containers = map[string][]docker.Container{}
	}
	t.asked.Containers[key] = containers
	return containers, true
}
