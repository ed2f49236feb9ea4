package retry

import (
	"encoding/json"
	"os"
	pathpkg "path"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/system/regularfile"
	"github.com/guardctl/guardctl/internal/text/shellword"
	"github.com/guardctl/guardctl/topology"
)

const maxFileBytes = 1 << 20

// A packageRun is a call that runs scripts of a package.json.
type packageRun struct {
	scripts    map[string]string
	names      []string // in the order of running
	arguments  string   // for the last of them
	runner     string   // how to run one by name
	start, end int
	plain      bool // no wrapper or assignment comes first
}

// packageScript rewrites a statement that runs package scripts, by writing out those that lead to a refused kill.
func (w *rewriter) packageScript(s statement, file string) ([]edit, bool) {
	run, ok := readPackageRun(s, file)
	if !ok {
		return nil, false
	}
	byScript := map[string][]path{}
	for _, p := range s.paths {
		step, _ := p.firstFile()
		name := strings.TrimPrefix(step.Via, "script ")
		byScript[name] = append(byScript[name], p)
	}
	var commands []string
	killsOnly := true
	for _, name := range run.names {
		steps := []string{"pre" + name, name, "post" + name}
		if !slices.ContainsFunc(steps, func(step string) bool { return slices.ContainsFunc(byScript[step], isRefused) }) {
			commands = append(commands, run.runner+" "+name+run.argumentsOf(name, " --"))
			killsOnly = false
			continue
		}
		for _, step := range steps {
			command, exists := run.scripts[step]
			if !exists {
				continue
			}
			command += run.argumentsOf(step, "")
			var edits []edit
			if paths := byScript[step]; slices.ContainsFunc(paths, isRefused) {
				command = paths[0].next().text
				edits, ok = w.rewriteNext(paths)
			}
			if !ok {
				return nil, false
			}
			killsOnly = killsOnly && onlyKills(command, edits)
			commands = append(commands, apply(command, edits))
		}
	}
	if killsOnly && w.canStandFor(s) {
		return w.replace(s)
	}
	text, ok := w.inPackage(s, run, pathpkg.Dir(file), joinSteps(commands))
	return []edit{{start: run.start, end: run.end, text: text}}, ok
}

func (r packageRun) argumentsOf(name, separator string) string {
	if r.arguments == "" || name != r.names[len(r.names)-1] {
		return ""
	}
	return separator + " " + r.arguments
}

// readPackageRun understands the plain ways to run scripts of one package.
func readPackageRun(s statement, file string) (run packageRun, ok bool) {
	var manifest struct{ Scripts map[string]string }
	data, err := regularfile.Read(file, maxFileBytes)
	if err != nil || json.Unmarshal(data, &manifest) != nil {
		return run, false
	}
	words := s.words()
	at := slices.IndexFunc(words, func(w word) bool {
		return slices.Contains([]string{"npm", "pnpm", "yarn", "bun", "run-s", "npm-run-all"}, strings.TrimSuffix(w.base(), ".cmd"))
	})
	if at < 0 {
		return run, false
	}
	program := strings.TrimSuffix(words[at].base(), ".cmd")
	run = packageRun{scripts: manifest.Scripts, runner: program + " run", start: words[at].start, end: words[len(words)-1].end, plain: at == 0}
	runsSeveral := strings.Contains(program, "run-")
	if runsSeveral {
		run.runner = "npm run"
	}
	for rest := words[at+1:]; len(rest) > 0; rest = rest[1:] {
		text := rest[0].bare()
		if program == "npm" && text == "t" {
			text = "test"
		}
		_, isScript := run.scripts[text]
		switch {
		case slices.Contains([]string{"-s", "--silent", "--if-present"}, text):
		case slices.Contains([]string{"--prefix", "-C", "--dir", "--cwd"}, text) && len(rest) > 1:
			rest = rest[1:]
		case len(run.names) == 0 && (text == "run" || text == "run-script"):
		case len(run.names) == 0 && text == "restart" && !isScript:
			run.names = slices.DeleteFunc([]string{"prerestart", "stop", "start", "postrestart"}, func(name string) bool {
				return name != "start" && run.scripts[name] == ""
			})
		case isScript && (len(run.names) == 0 || runsSeveral):
			run.names = append(run.names, text)
		case len(run.names) == 0 || runsSeveral || program == "npm" && text != "--" && strings.HasPrefix(text, "-"):
			return run, false
		default:
			run.arguments = strings.TrimSpace(strings.TrimPrefix(s.text[rest[0].start:run.end]+" ", "-- "))
			return run, !strings.ContainsAny(run.arguments, "$`%")
		}
	}
	return run, len(run.names) > 0
}

// joinSteps runs each script only if those before it succeed, and keeps what one changes from the next.
func joinSteps(commands []string) string {
	if len(commands) == 1 {
		return commands[0]
	}
	for i, command := range commands {
		commands[i] = grouped(command)
	}
	return strings.Join(commands, " && ")
}

func grouped(text string) string {
	if isChain(text) {
		return text
	}
	return "(" + text + ")"
}

// isChain reports whether a text is only programs with && between them, which every shell reads alike.
func isChain(text string) bool {
	for command := range strings.SplitSeq(text, "&&") {
		command = strings.TrimSpace(command)
		if kill, found := strings.CutPrefix(command, "{ kill "); found {
			command = strings.TrimSuffix(kill, " || true; }")
		}
		program, _, _ := strings.Cut(command, " ")
		changesShell := slices.Contains([]string{"cd", "export", "set", "exit", "exec", ".", "trap", "umask"}, program)
		if changesShell || strings.Contains(program, "=") || strings.ContainsAny(command, ";&|$`*?[{(#\n") {
			return false
		}
	}
	return true
}

// inPackage returns a call that runs text as a script of the package in dir would be run.
func (w *rewriter) inPackage(s statement, run packageRun, dir, text string) (string, bool) {
	dialect, shell := model.Sh, "sh -c "
	if w.Table.OS() == topology.Windows {
		dialect, shell = model.Cmd, "cmd /c "
		if model.IsPOSIX(s.dialect) {
			shell = "cmd //c "
		}
	}
	if !fitsInline(text) {
		return "", false
	}
	if needsPackageEnvironment(dir, text) {
		if dir == s.dir {
			quoted, ok := quote(s.dialect, text)
			return "npx -c " + quoted, ok
		}
		quoted, ok := quote(dialect, text)
		if !ok {
			return "", false
		}
		text = "npx -c " + quoted
	}
	if dir != s.dir {
		text = "cd " + shellword.Quote(relative(s.dir, dir)) + " && " + grouped(text)
	}
	sameFamily := s.dialect == dialect || model.IsPOSIX(s.dialect) && model.IsPOSIX(dialect)
	if sameFamily && run.plain && isChain(text) && s.takesList() {
		return text, true
	}
	quoted, ok := quote(s.dialect, text)
	return shell + quoted, ok
}

// needsPackageEnvironment reports whether text may use the programs or variables that only a package's scripts have.
func needsPackageEnvironment(dir, text string) bool {
	if strings.Contains(text, "npm_") {
		return true
	}
	const global = " kill taskkill npm pnpm yarn bun sleep echo true rm "
	runsOthers := false
	for command := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(";&|(){}", r) }) {
		words := strings.Fields(command)
		runsOthers = runsOthers || len(words) > 0 && !strings.Contains(global, " "+words[0]+" ")
	}
	for ; runsOthers && dir != pathpkg.Dir(dir); dir = pathpkg.Dir(dir) {
		if _, err := os.Stat(dir + "/node_modules/.bin"); err == nil {
			return true
		}
	}
	return false
}

// relative shortens a path that is below dir.
func relative(dir, path string) string {
	if below, found := strings.CutPrefix(path, dir+"/"); found && dir != "" && !strings.HasPrefix(below, "-") {
		return below
	}
	return path
}
