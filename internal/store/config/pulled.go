package config

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/system/regularfile"
)

// MaxPulledBytes bounds the stored form of a bundle, in which text is escaped and YAML has become JSON.
const MaxPulledBytes = 4 * MaxBundleBytes

// A Bundle is what guardctl uses of an OPA bundle. One that was pulled is stored as a single file,
// so that a reader has all of the old one or all of the new.
type Bundle struct {
	Version  int             `json:"version"`
	Revision string          `json:"revision,omitempty"`
	Modules  []Module        `json:"modules"`
	Data     json.RawMessage `json:"data,omitempty"`

	Pulled time.Time `json:"pulled,omitzero"`

	// ETag is the server's tag. It holds only while the address and the key still give the digest in Trust.
	ETag  string `json:"etag,omitempty"`
	Trust string `json:"trust,omitempty"`
}

// A Module is one of a bundle's files of Rego.
type Module struct {
	Name   string `json:"name"`
	Text   string `json:"text"`
	RegoV0 bool   `json:"rego_v0,omitempty"`
}

// Policy returns the bundle's rules and data. Its files are named after where the bundle is.
func (b Bundle) Policy(scope Scope, where string, withTests bool) Policy {
	policy := Policy{Scope: scope, Dir: where, Data: b.Data}
	for _, module := range b.Modules {
		source := Source{Path: where + ":" + module.Name, Text: module.Text, RegoV0: module.RegoV0}
		if withTests || !source.IsTest() {
			policy.Sources = append(policy.Sources, source)
		}
	}
	return policy
}

// PulledDir holds what `policy pull` writes.
func (d Dir) PulledDir() string { return filepath.Join(d.Path, "pulled") }

// BundleFile holds the last good bundle.
func (d Dir) BundleFile() string { return filepath.Join(d.PulledDir(), "bundle.json") }

// PullStatusFile says how the last pulls went.
func (d Dir) PullStatusFile() string { return filepath.Join(d.PulledDir(), "status.json") }

// BundleScope is the scope of the rules in the directory's bundle.
func (d Dir) BundleScope() Scope { return d.Scope + "-bundle" }

// BundleSource returns the directory's [bundle], or nil if it has none. The error is that of a broken config.toml.
func (d Dir) BundleSource() (*BundleSource, error) {
	c := loadFile(d.File())
	if len(c.Errors) > 0 {
		return nil, c.Errors[0]
	}
	return c.Bundle, nil
}

// pulledPolicy reports false unless the directory has a bundle in force. Taking [bundle] out of config.toml ends that.
func pulledPolicy(dir Dir, withTests bool) (Policy, bool) {
	bundle, err := ReadPulled(dir)
	if bundle == nil && err == nil {
		return Policy{}, false
	}
	if source, broken := dir.BundleSource(); source == nil && broken == nil {
		return Policy{}, false
	}
	if err != nil {
		return Policy{Scope: dir.BundleScope(), Dir: dir.BundleFile(), Err: err}, true
	}
	return bundle.Policy(dir.BundleScope(), dir.BundleFile(), withTests), true
}

// decodedBundles has a decodedBundle for each path, so that a process that lasts does not decode one for every verdict.
var decodedBundles sync.Map

type decodedBundle struct {
	*Bundle
	file fs.FileInfo
}

// ReadPulled returns the directory's last good bundle, which the caller must not change, or nil if there is none.
func ReadPulled(dir Dir) (*Bundle, error) {
	path := dir.BundleFile()
	var bundle *Bundle
	err := DespiteSharing(func() (err error) {
		bundle, err = readPulled(path)
		return err
	})
	switch {
	case err == nil:
		return bundle, nil
	case absent(dir.PulledDir(), err):
		return nil, nil
	}
	return nil, fileError(path, err)
}

func readPulled(path string) (*Bundle, error) {
	file, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if known, ok := decodedBundles.Load(path); ok {
		old := known.(decodedBundle)
		if os.SameFile(file, old.file) && file.Size() == old.file.Size() && file.ModTime().Equal(old.file.ModTime()) {
			return old.Bundle, nil
		}
	}
	data, err := regularfile.Read(path, MaxPulledBytes)
	if err != nil {
		return nil, err
	}
	var bundle Bundle
	if json.Unmarshal(data, &bundle) != nil || bundle.Version != model.Version {
		return nil, errors.New("it is damaged; `guardctl policy pull` replaces it")
	}
	decodedBundles.Store(path, decodedBundle{&bundle, file})
	return &bundle, nil
}

// DespiteSharing repeats a step for a moment on Windows, where reading a file and replacing it keep each other out.
func DespiteSharing(step func() error) error {
	const attempts = 20
	err := step()
	for n := 0; n < attempts && runtime.GOOS == "windows" && err != nil && !regularfile.Missing(err); n++ {
		time.Sleep(10 * time.Millisecond)
		err = step()
	}
	return err
}
