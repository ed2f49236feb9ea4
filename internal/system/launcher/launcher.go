// Package launcher recognises what a package manager puts between guardctl and its caller.
package launcher

import (
	"slices"
	"strings"
)

// Is reports whether a process with these arguments only starts guardctl and waits for it:
// the npm package's script, or a runner such as npx or uvx.
func Is(argv []string) bool {
	if len(argv) > 0 && strings.HasPrefix(argv[0], "npm ") { // it writes its title over its arguments
		argv = strings.Fields(argv[0])
	}
	if len(argv) < 2 {
		return false
	}
	program, args := nameOf(argv[0]), argv[1:]
	if program == "node" || program == "nodejs" || program == "bun" {
		program, args = nameOf(argv[1]), argv[2:]
		if program == "guardctl" {
			return true
		}
	}
	switch program {
	case "npm", "npm-cli", "npx", "npx-cli", "pnpm", "pnpx", "yarn", "bunx", "x", "uv", "uvx", "pipx":
		return slices.ContainsFunc(args, isPackage)
	case "cmd": // npm's shim on Windows
		return slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(strings.ToLower(arg), "guardctl.cmd") })
	}
	return false
}

// isPackage knows guardctl by its name, with a version, or as a built file.
func isPackage(arg string) bool {
	rest, ok := strings.CutPrefix(nameOf(arg), "guardctl")
	return ok && (rest == "" || strings.ContainsAny(rest[:1], "@=-"))
}

// nameOf drops the directory and the extension.
func nameOf(path string) string {
	name := path[strings.LastIndexAny(path, `/\`)+1:]
	if dot := strings.LastIndex(name, "."); dot >= 0 {
		name = name[:dot]
	}
	return strings.ToLower(name)
}
