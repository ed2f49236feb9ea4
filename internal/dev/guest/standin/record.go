//go:build linux

package main

import (
	"context"
	"encoding/json"
	"os"

	"github.com/guardctl/guardctl/hooks"
	"github.com/guardctl/guardctl/internal/dev/guest/standin/wire"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse"
	"github.com/guardctl/guardctl/topology"
)

// record returns a snapshot that has all that the daemons answered while some commands were analysed.
func record(commands []string) (wire.Reply, error) {
	table := topology.Live(topology.Options{RuntimePID: os.Getpid(), Runtime: "claude-code", Profiles: hooks.Profiles()})
	for _, command := range commands {
		request := model.Request{Kind: model.KindShell, Text: command, OwnGroup: true}
		shellparse.Analyze(context.Background(), request, shellparse.Options{Processes: table})
	}
	if err := table.Unanswered(); err != nil {
		return wire.Reply{}, err
	}
	snapshot, err := json.Marshal(table.Snapshot())
	return wire.Reply{Snapshot: snapshot}, err
}
