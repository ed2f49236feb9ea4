package winsys

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
	"mvdan.cc/sh/v3/pattern"
)

// Property returns a property of a process's Win32_Process instance as text: empty for null, and unknown for what the table lacks.
func Property(view topology.View, p *topology.Process, name string) string {
	switch strings.ToLower(name) {
	case "processid", "handle":
		return strconv.Itoa(p.PID())
	case "parentprocessid":
		return strconv.Itoa(p.PPID())
	case "name", "caption", "description", "processname":
		return p.ImageName()
	case "commandline":
		return Join(p.Argv())
	case "executablepath", "path":
		return ExecutablePath(view.Table, p)
	case "creationdate":
		return p.Started().UTC().Format("20060102150405.000000") + "+000"
	}
	return engine.Unknown
}

// ExecutablePath is the file that a process runs. Its directory is unknown if a snapshot did not record it.
func ExecutablePath(table *topology.Table, p *topology.Process) string {
	if exe := p.Exe(); exe != "" || !table.Recorded() && !p.Planned() {
		return exe
	}
	if argv := p.Argv(); len(argv) > 0 && (strings.Contains(argv[0], `:\`) || strings.HasPrefix(argv[0], "/")) {
		return argv[0]
	}
	if table.OS() != topology.Windows {
		return engine.Unknown + "/" + p.Name()
	}
	return engine.Unknown + `\` + p.ImageName()
}

// A Row is a process that a query may select.
type Row struct {
	topology.Match
	Certain bool
}

// Query selects the Win32_Process instances that may pass a WQL condition. An
// empty condition selects all, and so does one that cannot be read.
func Query(c engine.Context, condition string) []Row {
	view, parsed := c.Processes(), newCondition(condition)
	why := "it passes the filter " + strings.TrimSpace(condition)
	if strings.TrimSpace(condition) == "" {
		why = "no filter narrows the selection"
	}
	var rows []Row
	for _, match := range view.Where(why, func(*topology.Process) bool { return true }) {
		c.SpendOn(condition)
		passes := parsed.test(func(name string) string { return Property(view, match.Process, name) })
		if passes.MaySucceed() {
			rows = append(rows, Row{match, passes == engine.Success})
		}
	}
	return rows
}

// Matches returns the processes of rows.
func Matches(rows []Row) []topology.Match {
	matches := make([]topology.Match, len(rows))
	for i, row := range rows {
		matches[i] = row.Match
	}
	return matches
}

const (
	maxConditionBytes = 8 << 10

	// wqlToken is a string, an operator, a bare word or any other mark. A string may have lost its quotes to a shell.
	wqlToken = `'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[<>!=]+|[^\s()<>!=,'"]+|\S`
)

// A condition is what follows WHERE in WQL. It is evaluated as it is read, once for each instance.
type condition struct {
	tokens   []string
	patterns map[string]*regexp.Regexp

	at       int
	failed   bool
	property func(name string) string
}

func newCondition(text string) condition {
	tokens := regexp.MustCompile(wqlToken).FindAllString(text, -1)
	return condition{tokens: tokens, patterns: map[string]*regexp.Regexp{}, failed: len(text) > maxConditionBytes}
}

// test is undecided if the condition cannot be read.
func (c condition) test(property func(name string) string) engine.Status {
	if len(c.tokens) == 0 {
		return engine.Success
	}
	c.property = property
	holds := c.disjunction()
	if c.failed || c.at < len(c.tokens) {
		return engine.Undecided
	}
	return holds
}

func (c *condition) take(token string) bool {
	found := !c.failed && c.at < len(c.tokens) && strings.EqualFold(c.tokens[c.at], token)
	if found {
		c.at++
	}
	return found
}

// next returns a token without its quotes. Null is empty.
func (c *condition) next() string {
	c.failed = c.failed || c.at == len(c.tokens)
	if c.failed || c.take("null") {
		return ""
	}
	token := c.tokens[c.at]
	c.at++
	if len(token) > 1 && strings.Contains(`'"`, token[:1]) {
		return strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`).Replace(token[1 : len(token)-1])
	}
	return token
}

func (c *condition) disjunction() engine.Status {
	holds := c.factor()
	for c.take("and") || c.take(",") {
		holds = holds.AllOf(c.factor())
	}
	if c.take("or") {
		return holds.AnyOf(c.disjunction())
	}
	return holds
}

func (c *condition) factor() engine.Status {
	switch {
	case c.take("not"):
		return c.factor().Not()
	case c.take("("):
		holds := c.disjunction()
		c.failed = !c.take(")")
		return holds
	}
	return c.comparison(c.property(c.next()))
}

func (c *condition) comparison(value string) engine.Status {
	switch operator := strings.ToLower(c.next()); {
	case operator == "not":
		return c.comparison(value).Not()
	case operator == "is" && c.take("not"):
		return compare(value, "<>", c.next())
	case operator == "is":
		return compare(value, "=", c.next())
	case operator == "like":
		return c.like(value, c.next())
	case engine.IsListed(operator, "=,<,>,<=,>=,<>,!="):
		return compare(value, operator, c.next())
	}
	c.failed = true
	return engine.Undecided
}

func compare(value, operator, operand string) engine.Status {
	if !engine.Known(value + operand) {
		return engine.Undecided
	}
	order := cmp.Compare(strings.ToLower(value), strings.ToLower(operand))
	if a, err := strconv.Atoi(value); err == nil {
		if b, err := strconv.Atoi(operand); err == nil {
			order = cmp.Compare(a, b)
		}
	}
	return engine.StatusOf(engine.Holds(operator, order))
}

func (c *condition) like(value, wildcards string) engine.Status {
	if c.patterns[wildcards] == nil && engine.Known(wildcards) {
		glob := strings.NewReplacer("[%]", "%", "[_]", "_", "%", "*", "_", "?", "*", `\*`, "?", `\?`, `\`, `\\`).Replace(wildcards)
		c.patterns[wildcards], _ = regexp.Compile("(?i)" + GlobRegexp(glob))
	}
	return MatchPartly(c.patterns[wildcards], value, strings.HasPrefix(wildcards, "%"))
}

// GlobRegexp translates a shell's pattern. A malformed one gives an expression that does not compile.
func GlobRegexp(glob string) string {
	expression, err := pattern.Regexp(glob, 0)
	if err != nil {
		return "["
	}
	return "^" + expression + "$"
}

// MatchPartly matches text that may be partly unknown, with a pattern that is nil if it is. If the
// pattern allows anything at the start, a match in the known end of the text settles it.
func MatchPartly(re *regexp.Regexp, text string, openStart bool) engine.Status {
	switch parts := engine.KnownParts(text); {
	case re == nil:
	case len(parts) == 1:
		return engine.StatusOf(re.MatchString(text))
	case openStart && parts[len(parts)-1] != "" && re.MatchString(parts[len(parts)-1]):
		return engine.Success
	}
	return engine.Undecided
}
