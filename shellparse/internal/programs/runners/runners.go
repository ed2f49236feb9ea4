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

var programs = []engine.Entry{
	{Names: "npm", Run: npm},
	{Names: "pnpm", Run: pnpm},
	{Names: "yarn,yarnpkg", Run: yarn},
	{Names: "npx,pnpx,bunx", Run: npx},
	{Names: "corepack", Run: corepack},
	{Names: "bun run", Run: bunRun}, // the interpreters' models hand these two subcommands over, with all their arguments
	{Names: "deno task", Run: denoTask},
	{Names: "npm-run-all,npm-run-all2,run-s,run-p", Run: runAll},
	{Names: "concurrently,conc", Given: concurrently, Grammar: concurrentlyOptions},
	{Names: "cross-env,cross-env-shell", Run: crossEnv},
	{Names: "dotenv,dotenvx,env-cmd,godotenv", Run: dotenv},
	{Names: "nodemon", Given: nodemon, Grammar: "x,exec= w,watch= e,ext= i,ignore= d,delay= s,signal= config= cwd= r,require= !h,help !v,version"},
	{Names: "turbo,lerna", Given: acrossWorkspaces, Grammar: "F,filter,scope= cwd= concurrency= cache-dir= output-logs= log-order= env-mode= ui= !dry,dry-run=? !h,help"},
	{Names: "make,gmake,mingw32-make", Run: makefile.Run},
	{Names: "just", Run: justfile.Run},
	{Names: "uv,uvx", Run: uv},
	{Names: "mise,rtx", Run: mise},
	{Names: "nix-shell,nix", Run: nix},
}

// Lookup returns the model of a program, or nil.
func Lookup(name string) engine.Program {
	for i := range launchers {
		if engine.IsListed(name, launchers[i].names) {
			return launchers[i].run
		}
	}
	return engine.FindEntry(programs, strings.TrimSuffix(name, ".cmd")).Run // the Windows launchers of npm's programs
}

// parseAroundVerb reads the options before and after a subcommand. If the first operand is none of the verbs between commas, the verb is empty.
func parseAroundVerb(args []string, grammar, verbs string) (verb string, o engine.Options) {
	o = engine.ParseOptions(args, grammar)
	verb, rest := engine.Shift(o.Operands)
	if !engine.IsListed(verb, verbs) {
		return "", o
	}
	return verb, o.Then(rest, grammar)
}

// withArguments appends arguments to a command line.
func withArguments(command string, args []string) string {
	return strings.TrimSuffix(command+" "+engine.Join(args), " ")
}

// afterDashes drops the "--" that may start a list of arguments.
func afterDashes(args []string) []string {
	if first, rest := engine.Shift(args); first == "--" {
		return rest
	}
	return args
}
