package pull

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/guardctl/guardctl/internal/store/config"
	"github.com/guardctl/guardctl/internal/system/identity"
	"github.com/guardctl/guardctl/internal/system/regularfile"
)

const maxRedirects = 10

// A reply is what a bundle server sent.
type reply struct {
	archive     []byte
	etag        string
	notModified bool
}

// fetch downloads a bundle, unless the server's still has that tag.
func fetch(ctx context.Context, source config.CheckedSource, etag string) (reply, error) {
	ctx, cancel := context.WithTimeout(ctx, source.TimeLimit)
	defer cancel()
	request, err := newRequest(ctx, source, etag)
	if err != nil {
		return reply{}, err
	}
	client, err := newClient(source)
	if err != nil {
		return reply{}, err
	}
	defer client.CloseIdleConnections()

	r, err := download(client, request, source.MaxBytes)
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err // the whole URL may hold a secret
	}
	switch {
	case err == nil:
		return r, nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return reply{}, fmt.Errorf("%s: it took more than the timeout of %s", source.Address(), source.TimeLimit)
	}
	return reply{}, fmt.Errorf("%s: %w", source.Address(), err)
}

func download(client *http.Client, request *http.Request, limit int64) (reply, error) {
	response, err := client.Do(request)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNotModified && request.Header.Get("If-None-Match") != "" {
		return reply{notModified: true}, nil
	}
	if response.StatusCode != http.StatusOK {
		return reply{}, fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	archive, err := io.ReadAll(io.LimitReader(response.Body, limit+1))
	if err != nil {
		return reply{}, fmt.Errorf("the download is cut short: %w", err)
	}
	if int64(len(archive)) > limit {
		return reply{}, fmt.Errorf("the bundle is larger than max_size, %d bytes", limit)
	}
	return reply{archive: archive, etag: response.Header.Get("ETag")}, nil
}

func newRequest(ctx context.Context, source config.CheckedSource, etag string) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, source.URL, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "guardctl/"+identity.Version())
	if etag != "" {
		request.Header.Set("If-None-Match", etag)
	}
	if source.TokenFile == "" {
		return request, nil
	}
	if !isPrivate(request.URL) {
		return nil, errors.New("token_file needs an https:// url, or the token would travel in the clear")
	}
	content, err := regularfile.Read(source.TokenFile, maxKeyBytes)
	if err != nil {
		return nil, fmt.Errorf("token_file: %w", err)
	}
	token := strings.TrimSpace(strings.TrimPrefix(string(content), "\ufeff"))
	if token == "" || strings.ContainsAny(token, "\r\n\x00") {
		return nil, fmt.Errorf("token_file: %s must hold one line of text", source.TokenFile)
	}
	request.Header.Set("Authorization", "Bearer "+token)
	return request, nil
}

// isPrivate reports whether the network cannot read a request to that address.
func isPrivate(address *url.URL) bool {
	ip, _ := netip.ParseAddr(address.Hostname())
	return address.Scheme == "https" || ip.IsLoopback() || address.Hostname() == "localhost"
}

func newClient(source config.CheckedSource) (*http.Client, error) {
	// A store may label a .tar.gz as compressed for the journey, and it must not be unzipped for that.
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableCompression: true, ForceAttemptHTTP2: true}
	if source.CAFile != "" {
		certificates, err := regularfile.Read(source.CAFile, maxKeyBytes)
		if err != nil {
			return nil, fmt.Errorf("ca_file: %w", err)
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
		if !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(certificates) {
			return nil, fmt.Errorf("ca_file: %s has no certificate in PEM form", source.CAFile)
		}
	}
	return &http.Client{Transport: transport, CheckRedirect: checkRedirect}, nil
}

// checkRedirect keeps the token, and the first URL, from every other server.
func checkRedirect(next *http.Request, earlier []*http.Request) error {
	first := earlier[0].URL
	if len(earlier) >= maxRedirects {
		return errors.New("too many redirects")
	}
	if first.Scheme == "https" && next.URL.Scheme != "https" {
		return errors.New("it redirects from https to http")
	}
	next.Header.Del("Referer")
	if next.URL.Host != first.Host {
		next.Header.Del("Authorization")
	}
	return nil
}
