package justfile

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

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
	name       string
	attributes map[string][]string
	header     []string // the tokens of its parameters and dependencies
	body       []string
	line       int // of the body's first line
	home       engine.Home
}

func (r *recipe) has(attribute string) bool {
	_, ok := r.attributes[attribute]
	return ok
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
			tokens, rest := tokenize(c, text)
			line, text = line+strings.Count(text[:len(text)-len(rest)], "\n"), rest
			switch {
			case len(tokens) == 0:
				continue
			case tokens[0] == "[":
				readAttributes(attributes, tokens[1:])
				continue
			case !j.declaration(c, tokens, home, depth):
				name, header := engine.Shift(tokens)
				r := &recipe{name: name, header: header, attributes: attributes, home: home, line: line}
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
	tokens = append(tokens, "", "", "")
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

func systemName(c engine.Context) string { return strings.Replace(c.OS(), topology.Darwin, "macos", 1) }

func readAttributes(attributes map[string][]string, tokens []string) {
	name := ""
	for _, token := range tokens {
		if unicode.IsLetter(rune(token[0])) {
			name, attributes[token] = token, nil
		} else {
			attributes[name] = append(attributes[name], token)
		}
	}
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

// tokenPattern has a group for the text of each form of string and command.
const tokenPattern = `(?s)^(?:"""(.*?)"""|"((?:\\.|[^"\\])*)"|'''(.*?)'''|'([^']*)'|` + "```(.*?)```|`([^`]*)`|" +
	`#[^\n]*|\\.|[A-Za-z_][\w-]*|[:=!]=|[=!]~|&&|\|\||.)`

// tokenize reads one line, and those that brackets or a backslash join to it.
// A string becomes its value after a `"`, and a command its text after a backtick.
func tokenize(c engine.Context, text string) (tokens []string, rest string) {
	pattern := engine.Once(c, tokenPattern, func() *regexp.Regexp { return regexp.MustCompile(tokenPattern) })
	for depth := 0; text != "" && (text[0] != '\n' || depth > 0); {
		match := pattern.FindStringSubmatch(text)
		text = text[len(match[0]):]
		switch quoted := strings.Join(match[1:], ""); match[0][0] {
		case ' ', '\t', '\n', '\\', '#', '@', '?': // the last two only make a recipe quiet, or an import optional
		case '"':
			tokens = append(tokens, `"`+engine.Unescape(quoted))
		case '\'':
			tokens = append(tokens, `"`+quoted)
		case '`':
			tokens = append(tokens, "`"+quoted)
		default:
			depth += strings.Count("([{", match[0]) - strings.Count(")]}", match[0])
			tokens = append(tokens, match[0])
		}
	}
	return tokens, strings.TrimPrefix(text, "\n")
}

// stringsIn returns the values of the string literals among tokens.
func stringsIn(tokens []string) (values []string) {
	for _, token := range tokens {
		if value, ok := strings.CutPrefix(token, `"`); ok {
			values = append(values, value)
		}
	}
	return values
}
