package main

import (
	"fmt"
	"slices"
)

// A target is a platform, as Go, Node and Python name it.
type target struct {
	system, arch   string
	npmOS, npmCPU  string
	wheelPlatforms string // joined by dots
}

// The programs are static on Linux, so one wheel serves glibc and musl. Go needs macOS 12.
var allTargets = []target{
	{"darwin", "amd64", "darwin", "x64", "macosx_12_0_x86_64"},
	{"darwin", "arm64", "darwin", "arm64", "macosx_12_0_arm64"},
	{"linux", "amd64", "linux", "x64", "manylinux2014_x86_64.manylinux_2_17_x86_64.musllinux_1_1_x86_64"},
	{"linux", "arm64", "linux", "arm64", "manylinux2014_aarch64.manylinux_2_17_aarch64.musllinux_1_1_aarch64"},
	{"windows", "amd64", "win32", "x64", "win_amd64"},
	{"windows", "arm64", "win32", "arm64", "win_arm64"},
}

func (t target) String() string { return t.system + "/" + t.arch }

// id is the target's name in GoReleaser and in the names of files.
func (t target) id() string { return t.system + "_" + t.arch }

// findTargets returns the named targets in a fixed order, or all if none is named.
func findTargets(names []string) ([]target, error) {
	for _, name := range names {
		if !slices.ContainsFunc(allTargets, func(t target) bool { return t.String() == name }) {
			return nil, fmt.Errorf("unknown target %q; the targets are %s", name, allTargets)
		}
	}
	isUnwanted := func(t target) bool { return len(names) > 0 && !slices.Contains(names, t.String()) }
	return slices.DeleteFunc(slices.Clone(allTargets), isUnwanted), nil
}
