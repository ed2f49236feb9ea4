package inspect

import (
	"bytes"
	"cmp"
	"os"

	"github.com/guardctl/guardctl/internal/app/shield"
	"github.com/guardctl/guardctl/internal/app/summon"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
	"github.com/guardctl/guardctl/topology"
)

func (in *Inspector) table(request model.Request, settings config.Config) (*topology.Table, error) {
	options := topology.Options{
		RuntimePID:      request.RuntimePID,
		ShellPID:        request.ShellPID,
		CalledByRuntime: in.options.Caller == Hook,
		Stays:           in.options.Caller == Server,
		Runtime:         request.Runtime,
		Profiles:        in.options.Profiles,
		Declared:        settings.Protect,
		Conversation:    request.Session,
		Dir:             request.Dir,
		Boundary:        boundaryFor(request),
		BeforeSweep:     in.options.BeforeSweep,
	}
	if in.options.Snapshot != nil {
		return topology.Load(bytes.NewReader(in.options.Snapshot), options)
	}
	options.Ledger = in.ledger().Reader()
	options.Guards = func() []int { return []int{summon.WatcherPID(), shield.ServicePID()} }
	if in.options.Caller == InProcess {
		options.RuntimePID = cmp.Or(options.RuntimePID, os.Getpid())
	}
	return topology.Live(options), nil
}
