package config

import (
	"os"
	"path/filepath"

	exposed "github.com/guardctl/guardctl/internal/config"
	"github.com/guardctl/guardctl/internal/system/regularfile"
)

// A Source is one file of Rego.
type Source = exposed.Source

// A Policy is the added Rego of one directory.
type Policy = exposed.Policy

// Policies reads the added policy of each directory that has some, and its bundle.
func Policies(dirs []Dir, withTests bool) []Policy {
	var policies []Policy
	for _, dir := range dirs {
		if p := ReadPolicy(dir.Scope, dir.PolicyDir(), withTests); len(p.Sources) > 0 || p.Err != nil {
			policies = append(policies, p)
		}
		if p, inForce := pulledPolicy(dir, withTests); inForce {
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
		if filepath.Ext(name) != ".rego" || name[0] == '.' || (Source{Path: name}).IsTest() && !withTests {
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
	return Source{Path: path, Text: text}, err
}
