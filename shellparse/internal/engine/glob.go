package engine

import (
	"path"
	"strings"
)

// GlobNames expands a pattern with "*", "?" and "[...]" to the paths that exist.
func (c Context) GlobNames(pattern string) []string {
	found := []string{""}
	for part := range strings.SplitAfterSeq(pattern, "/") {
		var next []string
		name, slash := strings.TrimSuffix(part, "/"), part[len(strings.TrimSuffix(part, "/")):]
		for _, dir := range found {
			if !strings.ContainsAny(name, "*?[") {
				next = append(next, dir+part)
				continue
			}
			entries, _ := c.ReadDir(dir + ".")
			for _, entry := range entries {
				if matched, _ := path.Match(name, entry); matched && (entry[0] != '.' || name[0] == '.') && len(next) < maxDirEntries {
					next = append(next, dir+entry+slash)
				}
			}
		}
		found = next
	}
	var existing []string
	for _, file := range found {
		if c.Spend(1); c.Stat(file).Exists.MaySucceed() {
			existing = append(existing, file)
		}
	}
	return existing
}
