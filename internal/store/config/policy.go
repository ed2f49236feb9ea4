package config

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/guardctl/guardctl/internal/system/regularfile"
)

// A Source is one file of Rego.
type Source struct {
	Path string
	Text string
}

// IsTest reports whether the file holds tests, which take no part in decisions.
func (s Source) IsTest() bool { return isTest(s.Path) }

// IsBlank reports whether the file has nothing but comments and white space. OPA refuses such a file,
// but emptying one or commenting it out is how people switch a rule off.
func (s Source) IsBlank() bool {
	for line := range strings.Lines(s.Text) {
		if code := strings.TrimSpace(line); code != "" && code[0] != '#' {
			return false
		}
	}
	return true
}

func isTest(path string) bool { return strings.HasSuffix(path, "_test.rego") }

// A Policy is the added Rego of one directory. Its files are compiled together, and apart from all others.
type Policy struct {
	Scope   Scope
	Dir     string
	Sources []Source
	Err     error // why the files could not all be read
}

// Policies reads the added policy of each directory that has some.
func Policies(dirs []Dir, withTests bool) []Policy {
	var policies []Policy
	for _, dir := range dirs {
		if p := ReadPolicy(dir.Scope, dir.PolicyDir(), withTests); len(p.Sources) > 0 || p.Err != nil {
			policies = append(policies, p)
		}
	}
	return policies
}

// ReadPolicy reads the *.rego files in dir, apart from hidden ones such as editors leave.
func ReadPolicy(scope Scope, dir string, withTests bool) Policy {
	policy := Policy{Scope: scope, Dir: dir}
	entries, err := os.ReadDir(dir)
	if err != nil && !absent(dir, err) {
		policy.Err = fileError(dir, err)
	}
	for _, entry := range entries {
		name := entry.Name()
		if filepath.Ext(name) != ".rego" || name[0] == '.' || isTest(name) && !withTests {
			continue
		}
		source, err := ReadSource(filepath.Join(dir, name))
		if err != nil {
			policy.Err = err
			break
		}
		policy.Sources = append(policy.Sources, source)
	}
	return policy
}

// ReadSource reads one file of Rego.
func ReadSource(path string) (Source, error) {
	data, err := regularfile.Read(path, maxFileBytes)
	if err != nil {
		return Source{Path: path}, fileError(path, err)
	}
	text, err := decodeText(path, data)
	return Source{path, text}, err
}
