package rego

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/bundle"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
)

// A Signer is who must have signed a bundle.
type Signer struct {
	Key       string // a public key in PEM, or the secret of an HS algorithm
	Algorithm string
	KeyID     string // if set, a signature that names its key must name this one
	Scope     string
}

// ReadBundle unpacks an OPA bundle of at most limit bytes, and has OPA verify every file in it.
// With a nil signer it verifies nothing, which is for trying a bundle out.
func ReadBundle(archive []byte, limit int64, signer *Signer) (config.Bundle, error) {
	if err := checkArchive(archive, limit); err != nil {
		return config.Bundle{}, fmt.Errorf("the bundle cannot be unpacked: %w", err)
	}
	return readBundle(bundle.NewTarballLoaderWithBaseURL(bytes.NewReader(archive), ""), signer)
}

// ReadBundleDir reads a directory as `opa build --bundle` does.
func ReadBundleDir(dir string) (config.Bundle, error) {
	return readBundle(bundle.NewDirectoryLoader(dir), nil)
}

// checkArchive does what OPA's reader does not: it bounds all the files together, and reads on to gzip's checksum.
func checkArchive(archive []byte, limit int64) error {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return errors.New("it is not a .tar.gz file")
	}
	tooLarge := fmt.Errorf("it holds more than %d bytes", limit)
	stream := &io.LimitedReader{R: unzipped, N: limit + 1}
	files := tar.NewReader(stream)
	room := limit // a sparse file is larger than its part of the stream
	for err == nil {
		var header *tar.Header
		header, err = files.Next()
		if err == nil {
			room -= header.Size
		}
		if room < 0 {
			return tooLarge
		}
	}
	if errors.Is(err, io.EOF) {
		_, err = io.Copy(io.Discard, stream)
	}
	switch {
	case stream.N == 0:
		return tooLarge
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("it is cut short")
	}
	return err
}

func readBundle(files bundle.DirectoryLoader, signer *Signer) (config.Bundle, error) {
	reader := bundle.NewCustomReader(files).WithCapabilities(offline()).WithSkipBundleVerification(signer == nil)
	if signer != nil {
		id := cmp.Or(signer.KeyID, "default")
		keys := map[string]*bundle.KeyConfig{id: {Key: signer.Key, Algorithm: signer.Algorithm}}
		reader = reader.WithBundleVerificationConfig(bundle.NewVerificationConfig(keys, id, signer.Scope, nil))
	}
	read, err := reader.Read()
	if err != nil {
		return config.Bundle{}, fmt.Errorf("the bundle is refused: %w", firstFault(err))
	}
	if signer != nil && signer.KeyID != "" {
		if named := keyIDOf(read.Signatures); named != "" && named != signer.KeyID {
			return config.Bundle{}, fmt.Errorf("the bundle is refused: its signature names the key %q, not %q", named, signer.KeyID)
		}
	}
	if len(read.Modules) == 0 && len(read.WasmModules)+len(read.PlanModules) > 0 || read.Type() != bundle.SnapshotBundleType {
		return config.Bundle{}, errors.New("the bundle has no Rego; build it with the target rego, and not as a delta")
	}
	return contentOf(read)
}

// firstFault keeps a syntax error to one line.
func firstFault(err error) error {
	if _, isSyntax := errors.AsType[ast.Errors](err); isSyntax {
		return locate(err, "")
	}
	return err
}

// keyIDOf returns the key that a verified signature names, in its header or else in its claims.
func keyIDOf(signatures bundle.SignaturesConfig) string {
	var names struct {
		Header string `json:"kid"`
		Claim  string `json:"keyid"`
	}
	for _, part := range strings.Split(signatures.Signatures[0], ".")[:2] {
		decoded, _ := base64.RawURLEncoding.DecodeString(part)
		_ = json.Unmarshal(decoded, &names)
	}
	return cmp.Or(names.Header, names.Claim)
}

func contentOf(read bundle.Bundle) (config.Bundle, error) {
	content := config.Bundle{Version: model.Version, Revision: read.Manifest.Revision}
	for _, file := range read.Modules {
		name := strings.TrimPrefix(filepath.ToSlash(file.Path), "/")
		// `opa build` needs a copy of the library, but the one that matches this guardctl is used.
		if path.Base(name) == path.Base(libPath) && file.Parsed.Package.Path.String() == "data.guardctl.lib" {
			continue
		}
		module := config.Module{Name: name, Text: string(file.Raw), RegoV0: file.Parsed.RegoVersionSpan().Min() == ast.RegoV0}
		content.Modules = append(content.Modules, module)
	}
	slices.SortFunc(content.Modules, func(a, b config.Module) int { return strings.Compare(a.Name, b.Name) })
	if len(read.Data) == 0 {
		return content, nil
	}
	var err error
	content.Data, err = json.Marshal(read.Data)
	return content, err
}
