// Package justfile evaluates justfiles as just would, and hands their recipes to the shell.
package justfile

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

const (
	options = "+ f,justfile= d,working-directory= !n,dry-run no-deps shell= shell-arg= color= E,dotenv-path= dotenv-filename= no-dotenv " +
		"c,command !l,list,s,show,e,edit,h,help,V,version,summary,dump,evaluate,variables,choose,fmt,init,groups,completions,usage"

	// maxDepth bounds expressions, imports and runs of one recipe inside one another.
	maxDepth = 64
)

// A session is one run of just on one module.
type session struct {
	engine.Context // in the recipes' working directory
	justfile
	options engine.Options
	called  string // the directory that just was started in
	values  map[string]string
	done    map[string]bool
	depth   int
}

// Run models just.
func Run(c engine.Call) engine.Result {
	args, overrides := slices.Clone(c.Args), map[string]string{}
	for at := slices.Index(args, "--set"); at >= 0 && at+2 < len(args); at = slices.Index(args, "--set") {
		overrides[args[at+1]], args = args[at+2], slices.Concat(args[:at], args[at+3:])
	}
	o := engine.ParseOptions(args, options)
	if o.Has("c") {
		return c.Run(o.Operands)
	}
	if o.Inert {
		return engine.Unmodelled()
	}
	words := slices.Clone(o.Operands)
	for ; len(words) > 0 && strings.Contains(words[0], "="); words = words[1:] {
		name, value, _ := strings.Cut(words[0], "=")
		overrides[name] = value
	}
	search := c.Context
	if len(words) > 0 && strings.Contains(words[0], "/") {
		dir, name := path.Split(words[0])
		if search.Dir, words[0] = c.Abs(dir), name; name == "" {
			words = words[1:]
		}
	}
	file := c.Abs(o.Value("f"))
	if !o.Has("f") {
		file = search.FindUpward("justfile", "Justfile", ".justfile", "JUSTFILE")
	}
	open(c.Context, o, file, overrides).invoke(words)
	return engine.Unmodelled()
}

func open(c engine.Context, o engine.Options, file string, overrides map[string]string) *session {
	s := &session{Context: c, options: o, called: c.Dir, values: overrides, done: map[string]bool{}}
	s.justfile = justfile{
		file: file, settings: map[string][]string{}, variables: map[string]variable{}, aliases: map[string]string{},
		modules: map[string]string{}, recipes: map[string]*recipe{}, imported: map[string]bool{},
	}
	s.read(c, file, 0)
	s.Dir = path.Dir(file)
	if s.Dir = s.Abs(s.setting("working-directory")); o.Has("d") {
		s.Dir = c.Abs(o.Value("d"))
	}
	s.Context = s.LoadDotenv(s.dotenvFile(), s.enabled("dotenv-override"))
	for _, name := range s.order { // backticks run whether or not a recipe uses them
		if value := s.variable(name); s.variables[name].exported || s.enabled("export") {
			s.Context = s.Setenv(name, engine.Text(value))
		}
	}
	return s
}

// dotenvFile returns the file of variables to load, or "".
func (s *session) dotenvFile() string {
	file := cmp.Or(s.options.Value("E"), s.setting("dotenv-path"))
	name := cmp.Or(s.options.Value("dotenv-filename"), s.setting("dotenv-filename"))
	switch {
	case s.options.Has("no-dotenv"):
		return ""
	case file == "" && (name != "" || s.enabled("dotenv-load") || s.enabled("dotenv-required") || s.enabled("dotenv-override")):
		return s.FindUpward(cmp.Or(name, ".env"))
	}
	return file
}

func (s *session) setting(name string) string { return s.evaluate(s.settings[name], nil) }

func (s *session) enabled(name string) bool {
	value, set := s.settings[name]
	return set && !slices.Contains(value, "false")
}

// invoke runs recipes from the command line, each of which takes as many arguments as it can.
func (s *session) invoke(words []string) {
	if len(words) == 0 && s.first != nil {
		words = []string{s.first.name}
	}
	for ok := true; ok && len(words) > 0; {
		name, inner, _ := strings.Cut(words[0], "::")
		if file := s.modules[name]; file != "" && s.depth < maxDepth {
			module := open(s.Context, engine.Options{}, file, map[string]string{})
			module.depth = s.depth + 1
			module.invoke(append(strings.Fields(inner), words[1:]...))
			return
		}
		r := s.recipes[cmp.Or(s.aliases[name], name)]
		if r == nil {
			return
		}
		words, ok = s.run(r, words[1:])
	}
}

// run runs a recipe between its dependencies. It returns the words that are not its arguments, and whether it may succeed.
func (s *session) run(r *recipe, words []string) (rest []string, ok bool) {
	outer := s.Context
	s.depth++
	defer func() {
		s.Context = outer
		s.depth--
	}()
	s.Context = s.Visit(r).Enter("recipe "+r.name, r.home)
	s.Spend(1)
	body := s.Context
	header := &expression{session: s, tokens: r.header, locals: map[string]string{}}
	var args []string
	for len(header.tokens) > 0 && !header.accept(":") {
		variadic := header.accept("+") || header.accept("*")
		exported := header.accept("$") || s.enabled("export")
		name := header.take()
		given := words
		if !variadic {
			given = words[:min(1, len(words))]
		}
		words = words[len(given):]
		if header.accept("=") {
			fallback := header.branch(len(given) == 0)
			if len(given) == 0 {
				given = []string{fallback}
			}
		}
		if len(given) == 0 && !variadic {
			return nil, false
		}
		args = append(args, given...)
		header.locals[name] = strings.Join(given, " ")
		if exported {
			body = body.Setenv(name, engine.Text(header.locals[name]))
		}
	}
	key := r.name + "\x00" + strings.Join(args, "\x00")
	if s.done[key] {
		return words, true
	}
	if (s.Exhausted() || s.depth >= maxDepth) && s.done[r.name] {
		s.GiveUp(model.GapBudget, "the recipe "+r.name+" is run too often", strings.Join(slices.Concat(args, r.body), "\n"))
		return words, true
	}
	s.done[key] = true
	s.done[r.name] = true
	return words, header.runDependencies() && s.runBody(body, r, header.locals, args) && header.runDependencies()
}

// runDependencies consumes those before or after the "&&".
func (e *expression) runDependencies() bool {
	for len(e.tokens) > 0 && !e.accept("&&") {
		hasArguments := e.accept("(")
		r := e.recipes[e.take()]
		var args []string
		if hasArguments {
			args = e.arguments()
		}
		if r == nil || e.options.Has("no-deps") {
			continue
		}
		if _, ok := e.run(r, args); !ok {
			return false
		}
	}
	return true
}

func (s *session) runBody(c engine.Context, r *recipe, locals map[string]string, positional []string) bool {
	if dir, ok := r.attributes["working-directory"]; ok {
		c.Dir = c.Abs(strings.Join(stringsIn(dir), ""))
	} else if r.has("no-cd") {
		c.Dir = s.called
	}
	if !s.enabled("positional-arguments") && !r.has("positional-arguments") {
		positional = nil
	}
	if len(r.body) > 0 && strings.HasPrefix(r.body[0], "#!") || r.has("script") {
		return s.runScript(c, r, s.interpolate(strings.Join(r.body, "\n"), locals), positional)
	}
	for i := 0; i < len(r.body); i++ {
		line, number := r.body[i], r.line+i
		for ; strings.HasSuffix(line, `\`) && i+1 < len(r.body); i++ {
			line = strings.TrimSuffix(line, `\`) + strings.TrimLeft(r.body[i+1], " \t")
		}
		command := strings.TrimLeft(line, "@-")
		if command == "" || command[0] == '#' {
			continue
		}
		argv := slices.Concat(s.shell(), []string{s.interpolate(command, locals)})
		if positional != nil {
			argv = slices.Concat(argv, []string{r.name}, positional)
		}
		status := c.AtLine(number).Run(argv).Status
		if strings.Contains(line[:len(line)-len(command)], "-") {
			continue
		}
		c.StopOnFailure()
		if !status.MaySucceed() {
			return false
		}
	}
	return true
}

// runScript runs a body as one file.
func (s *session) runScript(c engine.Context, r *recipe, text string, args []string) bool {
	interpreter := stringsIn(r.attributes["script"])
	if line, ok := strings.CutPrefix(text, "#!"); ok && len(interpreter) == 0 {
		line, _, _ = strings.Cut(line, "\n")
		interpreter = strings.Fields(line)
	}
	if len(interpreter) == 0 {
		interpreter = []string{"sh", "-eu"}
	}
	return c.Run(slices.Concat(interpreter, []string{c.Pipe(engine.Text(text + "\n"))}, args)).Status.MaySucceed()
}

func (s *session) shell() []string {
	if s.options.Has("shell") {
		return []string{s.options.Value("shell"), "-c"}
	}
	for _, name := range []string{s.OS() + "-shell", "shell"} {
		if shell := stringsIn(s.settings[name]); len(shell) > 0 {
			return shell
		}
	}
	return []string{"sh", "-cu"}
}
