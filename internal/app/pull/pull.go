// Package pull fetches a signed OPA bundle into a configuration directory. No hook waits for it, and whatever
// goes wrong, the last good bundle stays in force.
package pull

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"time"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
	"github.com/guardctl/guardctl/internal/system/regularfile"
	"github.com/guardctl/guardctl/rego"
)

const maxKeyBytes = 1 << 20

// ErrNotWritable means that the directory is not the caller's to pull into.
var ErrNotWritable = errors.New("cannot write")

// Pull brings a directory's bundle up to date, and notes how that went. It reports whether the rules or data changed.
func Pull(ctx context.Context, dir config.Dir, source config.BundleSource) (changed bool, err error) {
	unlock, err := lock(dir)
	if err != nil {
		return false, err
	}
	defer unlock()
	changed, err = update(ctx, dir, source)
	return changed, errors.Join(err, noteAttempt(dir, err))
}

func update(ctx context.Context, dir config.Dir, written config.BundleSource) (changed bool, err error) {
	source, err := written.Check()
	if err != nil {
		return false, fmt.Errorf("%s: [bundle]: %w", dir.File(), err)
	}
	key, err := regularfile.Read(source.KeyFile, maxKeyBytes)
	if err != nil {
		return false, fmt.Errorf("key_file: %w", err)
	}
	signer := rego.Signer{Key: string(key), Algorithm: source.Algorithm, KeyID: source.KeyID, Scope: source.Scope}
	trust := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q", source.URL, signer)))

	old, _ := config.ReadPulled(dir) // a damaged one is replaced
	etag := ""
	if old != nil && old.Trust == trust {
		etag = old.ETag
	}
	reply, err := fetch(ctx, source, etag)
	if err != nil || reply.notModified {
		return false, err
	}
	next, err := rego.ReadBundle(reply.archive, source.MaxBytes, &signer)
	if err != nil {
		return false, err
	}
	if err := try(ctx, next.Policy(dir.BundleScope(), "bundle", false)); err != nil {
		return false, fmt.Errorf("the bundle is refused: %w", err)
	}

	next.ETag = reply.etag
	next.Trust = trust
	next.Pulled = time.Now().UTC()
	changed = old == nil || !sameContent(*old, next)
	if !changed {
		next.Pulled = old.Pulled
	}
	return changed, store(dir, next)
}

func sameContent(a, b config.Bundle) bool {
	return a.Revision == b.Revision && reflect.DeepEqual(a.Modules, b.Modules) && string(a.Data) == string(b.Data)
}

// try compiles a policy and has it judge an everyday kill. One that failed there would refuse every kill on the machine.
func try(ctx context.Context, policy config.Policy) error {
	task := model.Target{PID: os.Getpid(), Name: "sleep", Argv: []string{"sleep", "60"}, Role: model.RoleTask, Owner: model.OwnerThis}
	words := fmt.Sprint("kill ", task.PID)
	kill := rego.Input{
		Request: model.Request{Version: model.Version, Kind: model.KindShell, Dialect: model.Bash, Text: words},
		Effects: []model.Effect{{
			Action: model.ActionSignal, Signal: "TERM", Words: words, Origin: model.Typed, Resolved: true,
			Selector: model.Selector{Kind: model.ByPID, Value: fmt.Sprint(task.PID)},
			Targets:  []model.Target{task},
		}},
	}
	if failures := rego.New([]config.Policy{policy}).Judge(ctx, kill).Failures; len(failures) > 0 {
		return errors.New(failures[0].Message)
	}
	return nil
}

func store(dir config.Dir, bundle config.Bundle) error {
	data, err := json.Marshal(bundle)
	if err != nil {
		return err
	}
	if len(data) > config.MaxPulledBytes {
		return fmt.Errorf("the bundle is refused: stored, it would take %d bytes", len(data))
	}
	return replace(dir, dir.BundleFile(), data)
}
