// Package systemd asks a service manager about its units, and works out which of them a request would stop.
// It only reads, and only from this machine.
package systemd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/guardctl/guardctl/internal/system/systool"
)

const properties = "Id,Names,ActiveState,CanStop,CanReload,AllowIsolate,IgnoreOnIsolate,KillMode,MainPID," +
	"Requires,Requisite,BindsTo,PartOf,StopPropagatedFrom,Wants,Upholds,Conflicts,ConflictedBy,TriggeredBy"

// A Unit is what decides whether one unit stops with another.
type Unit struct {
	Names           []string `json:"names"` // its own, and then its aliases
	Active          bool     `json:"active,omitempty"`
	CanStop         bool     `json:"can_stop,omitempty"`
	CanReload       bool     `json:"can_reload,omitempty"`
	AllowIsolate    bool     `json:"allow_isolate,omitempty"`
	IgnoreOnIsolate bool     `json:"ignore_on_isolate,omitempty"`
	KillMode        string   `json:"kill_mode,omitempty"`
	MainPID         int      `json:"main_pid,omitempty"`

	StopsWith   []string `json:"stops_with,omitempty"` // the units whose stop or restart it follows
	BindsTo     []string `json:"binds_to,omitempty"`   // those of them whose crash it follows too
	PullsIn     []string `json:"pulls_in,omitempty"`   // the units that start with it
	Conflicts   []string `json:"conflicts,omitempty"`
	TriggeredBy []string `json:"triggered_by,omitempty"`
}

// Show describes units of the manager of the user with a numeric ID, or for "" of the system's.
// If that does not answer in time, the error is os.ErrDeadlineExceeded.
func Show(uid string, names []string, timeout time.Duration) ([]Unit, error) {
	if _, err := os.Stat("/run/systemd/system"); err != nil {
		return nil, errors.New("systemd does not run this machine")
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	args := []string{"show", "--property=" + properties}
	var env []string
	if uid != "" {
		args = append(args, "--user")
		env = []string{"XDG_RUNTIME_DIR=/run/user/" + uid}
	}
	output, err := systool.Output(ctx, env, "systemctl", slices.Concat(args, []string{"--"}, names)...)
	if ctx.Err() != nil {
		return nil, os.ErrDeadlineExceeded
	}
	if err != nil {
		return nil, err
	}
	units := parse(output)
	if len(units) != len(names) {
		return nil, fmt.Errorf("systemctl described %d of %d units", len(units), len(names))
	}
	return units, nil
}

func parse(output string) []Unit {
	var units []Unit
	for block := range strings.SplitSeq(output, "\n\n") {
		values := map[string]string{}
		for line := range strings.SplitSeq(block, "\n") {
			name, value, _ := strings.Cut(line, "=")
			values[name] = value
		}
		if values["Id"] != "" {
			units = append(units, unitOf(values))
		}
	}
	return units
}

func unitOf(values map[string]string) Unit {
	// A name with a backslash is quoted in a list.
	list := func(properties ...string) []string {
		var names []string
		for _, property := range properties {
			for name := range strings.FieldsSeq(values[property]) {
				names = append(names, strings.ReplaceAll(strings.Trim(name, `"`), `\\`, `\`))
			}
		}
		slices.Sort(names)
		return slices.Compact(names)
	}
	aliases := slices.DeleteFunc(list("Names"), func(name string) bool { return name == values["Id"] })
	mainPID, _ := strconv.Atoi(values["MainPID"])
	return Unit{
		Names:           append([]string{values["Id"]}, aliases...),
		Active:          values["ActiveState"] != "inactive" && values["ActiveState"] != "failed",
		CanStop:         values["CanStop"] == "yes",
		CanReload:       values["CanReload"] == "yes",
		AllowIsolate:    values["AllowIsolate"] == "yes",
		IgnoreOnIsolate: values["IgnoreOnIsolate"] == "yes",
		KillMode:        values["KillMode"],
		MainPID:         mainPID,
		StopsWith:       list("Requires", "Requisite", "BindsTo", "PartOf", "StopPropagatedFrom"),
		BindsTo:         list("BindsTo"),
		PullsIn:         list("Requires", "BindsTo", "Wants", "Upholds"),
		Conflicts:       list("Conflicts", "ConflictedBy"),
		TriggeredBy:     list("TriggeredBy"),
	}
}
