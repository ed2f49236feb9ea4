package config

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
)

// Digest identifies added policies by their scopes, file names and contents. It leaves out where they are kept,
// so it is the same on all machines that have the same policy.
func Digest(policies []Policy) string {
	hash := sha256.New()
	put := func(label, text string) { fmt.Fprintf(hash, "%s %d\n%s", label, len(text), text) }
	for _, policy := range policies {
		put("scope", string(policy.Scope))
		if policy.Err != nil {
			put("unreadable", "")
		}
		for _, source := range policy.Sources {
			put("name", filepath.ToSlash(strings.TrimPrefix(source.Path, policy.Dir)))
			put("text", source.Text)
		}
		if len(policy.Data) > 0 {
			put("data", string(policy.Data))
		}
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}
