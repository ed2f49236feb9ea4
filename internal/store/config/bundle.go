package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"
)

// MaxBundleBytes bounds max_size. Every hook that meets an effect reads the whole of a bundle, so it must be small.
const MaxBundleBytes = 16 << 20

const defaultBundleSize = "4MB"

// A BundleSource is the table [bundle] as it is written: where `policy pull` gets a bundle, and whose it must be.
type BundleSource struct {
	URL       string `toml:"url"`
	KeyFile   string `toml:"key_file"`
	Algorithm string `toml:"algorithm"`
	KeyID     string `toml:"key_id"`
	Scope     string `toml:"scope"`
	TokenFile string `toml:"token_file"`
	CAFile    string `toml:"ca_file"`
	MaxSize   string `toml:"max_size"`
	Timeout   string `toml:"timeout"`
}

// A CheckedSource has its defaults filled in, and its paths made absolute.
type CheckedSource struct {
	BundleSource
	MaxBytes  int64
	TimeLimit time.Duration
}

// Check reports the first bad value. The result has all the paths that are good even then.
func (s BundleSource) Check() (CheckedSource, error) {
	c := CheckedSource{BundleSource: s}
	var keyErr, tokenErr, caErr error
	c.KeyFile, keyErr = absolute("key_file", s.KeyFile)
	c.TokenFile, tokenErr = absolute("token_file", s.TokenFile)
	c.CAFile, caErr = absolute("ca_file", s.CAFile)
	c.Algorithm = cmp.Or(s.Algorithm, "RS256")
	size := parseSize(cmp.Or(s.MaxSize, defaultBundleSize))
	c.MaxBytes = int64(min(size, MaxBundleBytes))
	c.TimeLimit, _ = time.ParseDuration(cmp.Or(s.Timeout, "1m"))

	const algorithms = "RS256 RS384 RS512 PS256 PS384 PS512 ES256 ES384 ES512 HS256 HS384 HS512"
	address, err := url.Parse(s.URL)
	switch {
	case err != nil || address.Scheme != "https" && address.Scheme != "http" || address.Host == "":
		return c, errors.New("url must be an https:// or http:// address")
	case s.KeyFile == "":
		return c, errors.New("key_file is missing, and only a signed bundle is taken")
	case !slices.Contains(strings.Fields(algorithms), c.Algorithm):
		return c, fmt.Errorf("algorithm %q is not one of %s", s.Algorithm, algorithms)
	case size == 0 || size > MaxBundleBytes:
		return c, fmt.Errorf(`max_size %q is not a size from "1MB" to "16MiB"`, s.MaxSize)
	case c.TimeLimit <= 0:
		return c, fmt.Errorf(`timeout %q is not a duration such as "30s"`, s.Timeout)
	}
	return c, cmp.Or(keyErr, tokenErr, caErr)
}

// Address is the URL without its password and query, which may be secret.
func (s BundleSource) Address() string {
	address, err := url.Parse(s.URL)
	if err != nil {
		return "a bad url"
	}
	return (&url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path}).String()
}
