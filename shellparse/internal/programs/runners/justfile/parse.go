package justfile

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

// A justfile is a module: one file with its imports. Expressions are kept as tokens.
type justfile struct {
	file      string
	settings  map[string][]string
	variables map[string]variable
	order     []string // of the variables
	aliases   map[string]string
	modules   map[string]string
	recipes   map[string]*recipe
	first     *recipe
	imported  map[string]bool
}

type variable struct {
	tokens   []string
	exported bool
	home     engine.Home
}

type recipe struct {
	name          string
	attributes    map[string][]string
	parameters    []parameter
	before, after []dependency
	body          []string
	line          int // of the body's first line
	home          engine.Home
}

type parameter struct {
	name               string
	fallback           []string
	variadic, exported bool
}

type dependency struct {
	name      string
	arguments []string
}

func (r *recipe) has(attribute string) bool {
	_, ok := r.attributes[attribute]
	return ok
}

func newJustfile(file string) *justfile {
	return &justfile{
		file: file, settings: map[string][]string{}, variables: map[string]variable{}, aliases: map[string]string{},
		modules: map[string]string{}, recipes: map[string]*recipe{}, imported: map[string]bool{},
	}
}

func (j *justfile) read(c engine.Context, file string, depth int) {
	if j.imported[file] || depth >= maxDepth {
		return
	}
	j.imported[file] = true
	c.IncludeRecipes(file, func(text string, home engine.Home) engine.Result {
		text = strings.ReplaceAll(text, "\r\n", "\n")
		attributes := map[string][]string{}
		for line := 1; text != ""; {
			tokens, rest := tokenize(text)
			line, text = line+strings.Count(text[:len(text)-len(rest)], "\n"), rest
			switch {
			case len(tokens) == 0:
				continue
			case tokens[0] == "[":
				readAttributes(attributes, tokens[1:])
				continue
			case !j.declaration(c, tokens, home, depth):
				r := parseHeader(tokens)
				r.attributes, r.home, r.line = attributes, home, line
				r.body, text = readBody(text)
				line += len(r.body)
				j.add(c, r, depth)
			}
			attributes = map[string][]string{}
		}
		return engine.Result{}
	})
}

// declaration handles a line that is no recipe's header.
func (j *justfile) declaration(c engine.Context, tokens []string, home engine.Home, depth int) bool {
	assigns := slices.Index(tokens, ":=")
	if assigns < 0 && slices.Contains(tokens, ":") {
		return false
	}
	c.Dir = path.Dir(cmp.Or(home.File(), j.file))
	tokens = append(slices.DeleteFunc(tokens, func(token string) bool { return token == "?" }), "", "", "")
	switch value, file := tokens[min(assigns+1, len(tokens)-3):len(tokens)-3], strings.Join(stringsIn(tokens), ""); {
	case assigns == 1 || assigns == 2 && tokens[0] == "export":
		name := tokens[assigns-1]
		j.variables[name], j.order = variable{value, assigns == 2, home}, append(j.order, name)
	case tokens[0] == "set":
		j.settings[tokens[1]] = value
	case tokens[0] == "alias":
		j.aliases[tokens[1]] = tokens[3]
	case tokens[0] == "import":
		j.read(c, c.Abs(file), depth+1)
	case tokens[0] == "mod":
		for _, name := range []string{file, tokens[1] + ".just", tokens[1] + "/mod.just", tokens[1] + "/justfile"} {
			if info := c.Stat(name); j.modules[tokens[1]] == "" && info.Exists.MaySucceed() && !info.Dir {
				j.modules[tokens[1]] = c.Abs(name)
			}
		}
	}
	return true
}

func (j *justfile) add(c engine.Context, r *recipe, depth int) {
	restricted := slices.ContainsFunc([]string{"linux", "macos", "unix", "windows", "openbsd"}, r.has)
	if restricted && !r.has(systemName(c)) && (!r.has("unix") || c.OS() == topology.Windows) {
		return
	}
	if j.recipes[r.name] = r; j.first == nil && depth == 0 || r.has("default") {
		j.first = r
	}
}

func systemName(c engine.Context) string {
	if c.OS() == topology.Darwin {
		return "macos"
	}
	return c.OS()
}

func readAttributes(attributes map[string][]string, tokens []string) {
	name := ""
	for _, token := range tokens {
		if isName(token) {
			name, attributes[token] = token, nil
		} else {
			attributes[name] = append(attributes[name], token)
		}
	}
}

func parseHeader(tokens []string) *recipe {
	if tokens[0] == "@" && len(tokens) > 1 {
		tokens = tokens[1:]
	}
	r, next := &recipe{name: tokens[0]}, parameter{}
	for tokens = tokens[1:]; len(tokens) > 0 && tokens[0] != ":"; {
		length := 1
		switch token := tokens[0]; {
		case token == "+" || token == "*":
			next.variadic = true
		case token == "$":
			next.exported = true
		case token == "=" && len(r.parameters) > 0:
			length += valueLength(tokens[1:])
			r.parameters[len(r.parameters)-1].fallback = tokens[1:length]
		default:
			next.name = token
			r.parameters, next = append(r.parameters, next), parameter{}
		}
		tokens = tokens[length:]
	}
	for list := &r.before; len(tokens) > 0; {
		length := 1
		switch {
		case tokens[0] == "&&":
			list = &r.after
		case tokens[0] == "(":
			if length = valueLength(tokens); length > 2 {
				*list = append(*list, dependency{tokens[1], tokens[2 : length-1]})
			}
		case isName(tokens[0]):
			*list = append(*list, dependency{name: tokens[0]})
		}
		tokens = tokens[length:]
	}
	return r
}

// valueLength counts the tokens of a literal, a name, a call or a group.
func valueLength(tokens []string) int {
	depth := 0
	for i, token := range tokens {
		switch token {
		case "(":
			depth++
		case ")":
			depth--
		}
		if calls := i == 0 && isName(token) && len(tokens) > 1 && tokens[1] == "("; depth <= 0 && !calls {
			return i + 1
		}
	}
	return len(tokens)
}

// readBody takes the indented lines at the start of text, without their common indentation.
func readBody(text string) (body []string, rest string) {
	indent := ""
	for text != "" && strings.ContainsRune(" \t\n", rune(text[0])) {
		var line string
		if line, text, _ = strings.Cut(text, "\n"); indent == "" {
			indent = line[:len(line)-len(strings.TrimLeft(line, " \t"))]
		}
		body = append(body, strings.TrimPrefix(line, indent))
	}
	return body, text
}
