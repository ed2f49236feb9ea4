package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/guardctl/guardctl/internal/store/config"
	"github.com/guardctl/guardctl/internal/system/regularfile"
	"github.com/guardctl/guardctl/rego"
)

func addBundleFlag(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolP("bundle", "b", false, "read the directory as an OPA bundle, with its subdirectories and data")
	return cmd
}

// selectPolicies returns the policies in force, or one made of the given paths. They have their tests.
func selectPolicies(cmd *cobra.Command, paths []string) ([]config.Policy, error) {
	if len(paths) == 0 {
		return append([]config.Policy{rego.Builtin()}, config.Policies(config.Dirs(), true)...), nil
	}
	policy, err := givenPolicy(cmd, paths, true)
	return []config.Policy{policy}, err
}

// givenPolicy makes one policy of files and directories, or of a bundle. A fault in them is the policy's Err.
func givenPolicy(cmd *cobra.Command, paths []string, withTests bool) (config.Policy, error) {
	policy := config.Policy{Scope: config.User, Dir: strings.Join(paths, " ")}
	asBundle, _ := cmd.Flags().GetBool("bundle")
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return policy, withHint(err, "give .rego files, directories that hold them, or a bundle")
		}
		switch {
		case asBundle || strings.HasSuffix(path, ".tar.gz") || strings.HasSuffix(path, ".tgz"):
			if len(paths) > 1 {
				return policy, usageError(cmd, errors.New("a bundle is compiled by itself, so give no other path"))
			}
			return givenBundle(path, info.IsDir(), withTests), nil
		case info.IsDir():
			warnOfBundle(cmd, path)
			dir := config.ReadPolicy(config.User, path, withTests)
			policy.Sources = append(policy.Sources, dir.Sources...)
			policy.Err = errors.Join(policy.Err, dir.Err)
		default:
			source, err := config.ReadSource(path)
			policy.Sources = append(policy.Sources, source)
			policy.Err = errors.Join(policy.Err, err)
		}
	}
	return policy, nil
}

// givenBundle does not verify a signature, so that a bundle can be tried before it has one.
func givenBundle(path string, isDir, withTests bool) config.Policy {
	bundle, err := readBundle(path, isDir)
	policy := bundle.Policy(config.User, path, withTests)
	if err != nil {
		policy.Err = fmt.Errorf("%s: %w", path, err)
	}
	return policy
}

func readBundle(path string, isDir bool) (config.Bundle, error) {
	if isDir {
		return rego.ReadBundleDir(path)
	}
	archive, err := regularfile.Read(path, config.MaxBundleBytes)
	if err != nil {
		return config.Bundle{}, err
	}
	return rego.ReadBundle(archive, config.MaxBundleBytes, nil)
}

func warnOfBundle(cmd *cobra.Command, dir string) {
	isThere := func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	}
	if slices.ContainsFunc([]string{".manifest", "data.json", "data.yaml"}, isThere) {
		printWarnings(cmd, []string{dir + " looks like a bundle; without --bundle its data and subdirectories are not read"})
	}
}
