// Package runners models programs that run a project's own commands: package
// managers' scripts, make and just, and the launchers of development environments.
//
// No runner is ever started to find out what it would do. Its files are read, and count as files on disk.
package runners

import (
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/programs/runners/justfile"
	"github.com/guardctl/guardctl/shellparse/internal/programs/runners/makefile"
)

// Lookup returns the model of a program, or nil.
func Lookup(name string) engine.Program {
	switch strings.TrimSuffix(name, ".cmd") { // the Windows launchers of npm's programs
	case "npm":
		return npm
	case "pnpm":
		return pnpm
	case "yarn", "yarnpkg":
		return yarn
	case "npx", "pnpx", "bunx":
		return func(c engine.Call) engine.Result {
			return execPackage(c.Context, engine.ParseOptions(c.Args, "+ "+npxOptions))
		}
	case "bun run": // the interpreters' models hand these two subcommands over, with all their arguments
		return bunRun
	case "deno task":
		return denoTask
	case "corepack":
		return corepack
	case "npm-run-all", "npm-run-all2", "run-s", "run-p":
		return runAll
	case "concurrently", "conc":
		return concurrently
	case "cross-env", "cross-env-shell":
		return crossEnv
	case "dotenv", "dotenvx", "env-cmd", "godotenv":
		return dotenv
	case "nodemon":
		return nodemon
	case "turbo", "lerna":
		return acrossWorkspaces
	case "make", "gmake", "mingw32-make":
		return makefile.Run
	case "just":
		return justfile.Run
	}
	return environmentLauncher(name)
}

// withArguments appends arguments to a command line.
func withArguments(command string, args []string) string {
	if len(args) == 0 {
		return command
	}
	return command + " " + engine.Join(args)
}

// afterDashes drops the "--" that may start a list of arguments.
func afterDashes(args []string) []string {
	if first, rest := engine.Shift(args); first == "--" {
		return rest
	}
	return args
}

// runOrOpaque runs an argument list. Without one a runner does something of its own.
func runOrOpaque(c engine.Context, argv []string) engine.Result {
	if len(argv) == 0 {
		return engine.Unmodelled()
	}
	return c.Run(argv)
}
