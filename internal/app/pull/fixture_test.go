package pull

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/guardctl/guardctl/guard"
	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/store/config"
)

// rule denies the signals that the bundle's data lists.
const rule = `package site
deny contains "not that signal" if input.effects[_].signal in data.limits.signals
`

// A fleet is a bundle server on loopback, and a user's directory and a lasting guard that depend on it.
type fleet struct {
	t      *testing.T
	dir    config.Dir
	source config.BundleSource
	guard  *guard.Guard

	served    atomic.Pointer[[]byte]
	downloads atomic.Int32
}

func newFleet(t *testing.T) *fleet {
	testenv.Slow(t)
	testenv.Need(t, "opa")
	f := &fleet{t: t, dir: config.Dir{Scope: config.User, Path: t.TempDir()}}
	f.source = config.BundleSource{URL: f.listen(f.serve), KeyFile: f.newKey("key", "ES256"), Algorithm: "ES256"}
	f.write("config.toml", fmt.Sprintf("[bundle]\nurl = '%s'\nkey_file = '%s'\n", f.source.URL, f.source.KeyFile))
	snapshot, err := os.ReadFile("../../../guard/testdata/linux.json")
	testenv.Must(t, err)
	f.guard = guard.New(guard.Options{ConfigDir: f.dir.Path, NoLog: true, Snapshot: snapshot})
	return f
}

func (f *fleet) listen(handler http.HandlerFunc) (url string) {
	server := httptest.NewServer(handler)
	f.t.Cleanup(server.Close)
	return server.URL + "/bundle.tar.gz"
}

func (f *fleet) serve(w http.ResponseWriter, r *http.Request) {
	archive := *f.served.Load()
	etag := fmt.Sprintf(`"%x"`, sha256.Sum256(archive))
	w.Header().Set("ETag", etag)
	if r.Header.Get("If-None-Match") == etag {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	f.downloads.Add(1)
	_, _ = w.Write(archive)
}

func (f *fleet) write(name, text string) string {
	path := filepath.Join(f.dir.Path, name)
	testenv.Must(f.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// newKey writes NAME.pem, and returns the path of its public half.
func (f *fleet) newKey(name, algorithm string) string {
	var private, public any
	if algorithm == "ES256" {
		key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		testenv.Must(f.t, err)
		private, public = key, key.Public()
	} else {
		key, err := rsa.GenerateKey(rand.Reader, 2048)
		testenv.Must(f.t, err)
		private, public = key, key.Public()
	}
	encoded, err := x509.MarshalPKCS8PrivateKey(private)
	testenv.Must(f.t, err)
	f.write(name+".pem", inPEM("PRIVATE KEY", encoded))
	encoded, err = x509.MarshalPKIXPublicKey(public)
	testenv.Must(f.t, err)
	return f.write(name+".pub", inPEM("PUBLIC KEY", encoded))
}

func inPEM(kind string, content []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content}))
}

// signedBy gives opa's flags for an ES256 key.
func (f *fleet) signedBy(name string) []string {
	return []string{"--signing-alg", "ES256", "--signing-key", filepath.Join(f.dir.Path, name+".pem")}
}

// build has opa make a bundle that denies a signal, which is also its revision. The files are added to it.
func (f *fleet) build(signal string, files map[string]string, flags ...string) []byte {
	f.t.Helper()
	all := map[string]string{"rules/site.rego": rule, "limits/data.json": `{"signals": ["` + signal + `"]}`}
	maps.Copy(all, files)
	dir := f.t.TempDir()
	for name, text := range all {
		path := filepath.Join(dir, name)
		testenv.Must(f.t, os.MkdirAll(filepath.Dir(path), 0o700))
		testenv.Must(f.t, os.WriteFile(path, []byte(text), 0o600))
	}
	output := filepath.Join(f.t.TempDir(), "bundle.tar.gz")
	opa := exec.Command("opa", append([]string{"build", "--bundle", ".", "--revision", signal, "--output", output}, flags...)...)
	opa.Dir = dir
	if said, err := opa.CombinedOutput(); err != nil {
		f.t.Fatalf("opa build: %v\n%s", err, said)
	}
	archive, err := os.ReadFile(output)
	testenv.Must(f.t, err)
	return archive
}

// repack changes the files in an archive.
func (f *fleet) repack(archive []byte, change func(files map[string]string)) []byte {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	testenv.Must(f.t, err)
	files := map[string]string{}
	reader := tar.NewReader(unzipped)
	for header, err := reader.Next(); err == nil; header, err = reader.Next() {
		text, _ := io.ReadAll(reader)
		files[strings.TrimPrefix(header.Name, "/")] = string(text)
	}
	change(files)

	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	writer := tar.NewWriter(zipped)
	for name, text := range files {
		testenv.Must(f.t, writer.WriteHeader(&tar.Header{Name: "/" + name, Size: int64(len(text))}))
		_, _ = io.WriteString(writer, text)
	}
	testenv.Must(f.t, writer.Close())
	testenv.Must(f.t, zipped.Close())
	return packed.Bytes()
}

func (f *fleet) pull(archive []byte) (changed bool, err error) {
	f.served.Store(&archive)
	return Pull(f.t.Context(), f.dir, f.source)
}

func (f *fleet) mustPull(archive []byte) {
	f.t.Helper()
	_, err := f.pull(archive)
	testenv.Must(f.t, err)
}

// objectors lists the rules that deny a command.
func (f *fleet) objectors(command string) string {
	var rules []string
	for _, denial := range f.guard.Check(f.t.Context(), guard.Request{Text: command, OwnGroup: true}).Denials {
		rules = append(rules, denial.Rule)
	}
	return strings.Join(rules, " ")
}

// expectDenied checks that the bundle in force keeps just that signal from a task.
func (f *fleet) expectDenied(t *testing.T, denied string) {
	t.Helper()
	for _, signal := range []string{"HUP", "INT", "TERM"} {
		want := ""
		if signal == denied {
			want = "user-bundle/site"
		}
		if got := f.objectors("kill -" + signal + " 4377"); got != want {
			t.Errorf("%s is denied by %q, want %q", signal, got, want)
		}
	}
}
