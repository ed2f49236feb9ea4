package pull

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestASignedBundleIsEnforced(t *testing.T) {
	f := newFleet(t)
	f.expectDenied(t, "")
	first := f.build("HUP", nil, f.signedBy("key")...)
	f.mustPull(first)
	f.expectDenied(t, "HUP")

	if changed, err := f.pull(first); changed || err != nil || f.downloads.Load() != 1 {
		t.Errorf("again: changed %v, %v, %d downloads", changed, err, f.downloads.Load())
	}
	if changed, err := f.pull(f.build("INT", nil, f.signedBy("key")...)); !changed || err != nil {
		t.Errorf("only the data differs: changed %v, %v", changed, err)
	}
	f.expectDenied(t, "INT")
	if status := StatusOf(f.dir, f.source); status.Revision != "INT" || status.Trouble() != nil {
		t.Errorf("got %+v", status)
	}

	testenv.Must(t, os.WriteFile(f.dir.BundleFile(), []byte("{"), 0o600))
	if got := f.objectors("kill 4377"); got != "broken-guard" {
		t.Errorf("with a damaged file: %q", got)
	}
	f.mustPull(*f.served.Load())
	f.expectDenied(t, "INT")

	f.write("config.toml", "")
	f.expectDenied(t, "")
}

func TestTheLastGoodBundleStays(t *testing.T) {
	f := newFleet(t)
	signed := f.signedBy("key")
	f.newKey("other", "ES256")
	f.mustPull(f.build("HUP", nil, signed...))
	next := f.build("INT", nil, signed...)
	with := func(name, text string) []byte {
		return f.repack(next, func(files map[string]string) { files[name] = text })
	}
	without := func(name string) []byte {
		return f.repack(next, func(files map[string]string) { delete(files, name) })
	}
	signedRule := func(text string) []byte {
		return f.build("INT", map[string]string{"x.rego": "package x\n" + text}, signed...)
	}
	for name, c := range map[string]struct {
		archive []byte
		want    string
	}{
		"tampered rule":     {with("rules/site.rego", "package site"), "digest mismatch"},
		"tampered data":     {with("data.json", `{"limits": {"signals": []}}`), "digest mismatch"},
		"tampered revision": {with(".manifest", `{"revision": "9"}`), "digest mismatch"},
		"added file":        {with("more.rego", "package more\ndeny := true"), "not included in bundle signature"},
		"removed file":      {without("rules/site.rego"), "not found in the target bundle"},
		"removed signature": {without(".signatures.json"), "missing .signatures.json"},
		"made a delta":      {with("patch.json", `{"data": [{"op": "remove", "path": "/limits"}]}`), "delta"},
		"unsigned":          {f.build("INT", nil), "missing .signatures.json"},
		"wrongly signed":    {f.build("INT", nil, f.signedBy("other")...), "failed to verify"},
		"public key as secret": {
			f.build("INT", nil, "--signing-alg", "HS256", "--signing-key", f.source.KeyFile), "failed to verify",
		},
		"truncated":             {next[:len(next)/2], "cut short"},
		"truncated by one byte": {next[:len(next)-1], "cut short"},
		"empty":                 {nil, "not a .tar.gz"},
		"a login page":          {[]byte("<html>Sign in</html>"), "not a .tar.gz"},
		"too large":             {make([]byte, 5<<20), "larger than max_size"},
		"too large unpacked":    {with("big", strings.Repeat("0", 5<<20)), "holds more than"},
		"does not compile":      {signedRule(`deny contains http.send({"url": "", "method": "get"})`), "x.rego:3: undefined function http.send"},
		"fails on any kill":     {signedRule("a := 1 if input.version\na := 2 if input.version\ndeny contains a"), "x.rego:4: "},
		"data hides the library": {
			f.build("INT", map[string]string{"guardctl/lib/data.json": `{"harmful": {}}`}, signed...), "conflicting rule",
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := f.pull(c.archive)
			expectError(t, err, c.want)
			f.expectDenied(t, "HUP")
			expectError(t, StatusOf(f.dir, f.source).Trouble(), "revision HUP, pulled ")
			expectError(t, StatusOf(f.dir, f.source).Trouble(), c.want)
		})
	}

	f.mustPull(f.repack(next, func(map[string]string) {}))
	f.expectDenied(t, "INT")
	if status := StatusOf(f.dir, f.source); status.Trouble() != nil || !strings.Contains(status.Summary(), "an earlier pull failed") {
		t.Errorf("got %s", status.Summary())
	}
}

func TestAServerThatFailsCostsNothing(t *testing.T) {
	f := newFleet(t)
	archive := f.build("HUP", nil, f.signedBy("key")...)
	f.mustPull(archive)
	for want, handler := range map[string]http.HandlerFunc{
		"answered 404": http.NotFound,
		"answered 304": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNotModified) },
		"redirects":    func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.URL.String(), http.StatusFound) },
		"timeout":      func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"cut short": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", fmt.Sprint(len(archive)))
			_, _ = w.Write(archive[:100])
		},
	} {
		source := f.source
		source.URL = f.listen(handler) + "?signature=SECRET"
		if want == "timeout" {
			source.Timeout = "50ms"
		}
		_, err := Pull(t.Context(), f.dir, source)
		expectError(t, err, want)
		if strings.Contains(fmt.Sprint(err, StatusOf(f.dir, source)), "SECRET") {
			t.Errorf("the URL's query is told: %v", err)
		}
		f.expectDenied(t, "HUP")
	}
}

func TestKeyScopeAndKeyID(t *testing.T) {
	f := newFleet(t)
	f.source.Algorithm = ""
	f.source.KeyFile = f.newKey("key", "RS256")
	claims := f.write("claims.json", `{"scope": "agents", "keyid": "2026"}`)
	archive := f.build("HUP", nil, "--signing-key", strings.TrimSuffix(f.source.KeyFile, "pub")+"pem", "--claims-file", claims)
	_, err := f.pull(archive)
	expectError(t, err, "scope mismatch")

	f.source.Scope = "agents"
	f.source.KeyID = "2025"
	_, err = f.pull(archive)
	expectError(t, err, `names the key "2026"`)
	f.expectDenied(t, "")

	f.source.KeyID = "2026"
	f.mustPull(archive)
	f.expectDenied(t, "HUP")

	// The server's tag must not vouch for a bundle under a key that never signed it.
	f.newKey("key", "RS256")
	_, err = f.pull(archive)
	expectError(t, err, "failed to verify")
}

func TestTLSAndToken(t *testing.T) {
	f := newFleet(t)
	archive := f.build("HUP", nil, f.signedBy("key")...)
	start := func(handler http.HandlerFunc) *httptest.Server {
		server := httptest.NewUnstartedServer(handler)
		server.Config.ErrorLog = log.New(io.Discard, "", 0)
		server.StartTLS()
		t.Cleanup(server.Close)
		return server
	}
	store := start(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the token followed a redirect to another server")
		}
		f.serve(w, r)
	})
	inTheClear := f.source.URL
	front := start(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Bearer open-sesame":
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/clear":
			http.Redirect(w, r, inTheClear, http.StatusFound)
		default:
			http.Redirect(w, r, store.URL, http.StatusFound)
		}
	})
	f.source.URL = front.URL
	_, err := f.pull(archive)
	expectError(t, err, "certificate")

	f.source.CAFile = f.write("ca.pem", inPEM("CERTIFICATE", front.Certificate().Raw))
	_, err = f.pull(archive)
	expectError(t, err, "answered 401")

	f.source.TokenFile = f.write("token", "open-sesame\n")
	f.mustPull(archive)
	f.expectDenied(t, "HUP")

	f.source.URL = front.URL + "/clear"
	_, err = f.pull(archive)
	expectError(t, err, "from https to http")
}

func TestATokenNeedsAPrivateWay(t *testing.T) {
	for address, want := range map[string]bool{"https://a.invalid": true, "http://127.0.0.1:1": true, "http://[::1]": true, "http://a.invalid": false} {
		if got := isPrivate(httptest.NewRequest(http.MethodGet, address, nil).URL); got != want {
			t.Errorf("%s: got %v", address, got)
		}
	}
}

func TestABundleOnlyAddsDenials(t *testing.T) {
	f := newFleet(t)
	f.mustPull(f.build("HUP", map[string]string{
		"lift.rego":  "package guardctl.rules[\"protected-process\"]\ndeny := set()\nallow := true",
		"widen.rego": "package guardctl.lib\nharmless(_) if true",
	}, f.signedBy("key")...))
	if got := f.objectors("kill 4120"); got != "protected-process" {
		t.Errorf("denied by %q", got)
	}
}

func TestABundleMayHaveTheLibraryTestsAndOldRego(t *testing.T) {
	f := newFleet(t)
	library, err := os.ReadFile("../../../rego/policy/lib.rego")
	testenv.Must(t, err)
	f.mustPull(f.build("HUP", map[string]string{
		"lib.rego":        string(library),
		"rules/site.rego": "package site\nimport data.guardctl.lib\ndeny contains 1 if { some e in input.effects; not lib.harmless(e); e.signal == \"HUP\" }",
		"site_test.rego":  "package site_test\ndeny := true",
	}, f.signedBy("key")...))
	f.expectDenied(t, "HUP")

	old := "package site\nimport future.keywords.in\ndeny[\"no\"] { input.effects[_].signal in data.limits.signals }"
	f.mustPull(f.build("INT", map[string]string{"rules/site.rego": old}, append(f.signedBy("key"), "--v0-compatible")...))
	f.expectDenied(t, "INT")
}

// Each bundle denies only with its own data, so a verdict from a mixture, or from neither, would allow.
func TestTheSwapIsAtomic(t *testing.T) {
	f := newFleet(t)
	var archives [][]byte
	for _, signal := range []string{"HUP", "INT"} {
		text := fmt.Sprintf("package site\ndeny if data.limits.signals == [%q]", signal)
		archives = append(archives, f.build(signal, map[string]string{"rules/site.rego": text}, f.signedBy("key")...))
	}
	f.mustPull(archives[0])
	done := make(chan struct{})
	var readers sync.WaitGroup
	defer readers.Wait()
	defer close(done)
	for range 2 {
		readers.Go(func() {
			for {
				if got := f.objectors("kill 4377"); got != "user-bundle/site" {
					t.Errorf("denied by %q", got)
					return
				}
				select {
				case <-done:
					return
				default:
				}
			}
		})
	}
	for n := range 20 {
		f.mustPull(archives[n%2])
	}
}
