package daemons

import (
	"slices"
	"strings"
	"unicode"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// osascript reads AppleScript, and JavaScript for Automation, a statement at a time and at token level.
func osascript(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, "+ e= l= s= i")
	evaluate := func(inner engine.Context, source engine.Source) engine.Result {
		script := appleScript{Call: engine.Call{Context: inner, Name: c.Name, Args: c.Args}, variables: map[string]string{}}
		for _, statement := range tokenizeAppleScript(source.Text, strings.EqualFold(o.Value("l"), "JavaScript")) {
			script.run(statement)
		}
		return engine.Unmodelled()
	}
	switch file, _ := engine.Shift(o.Operands); {
	case o.Has("e"):
		return c.Inline(engine.Source{Text: strings.Join(o.Values("e"), "\n")}, evaluate)
	case file != "" && file != "-":
		return c.Include(engine.Source{}, file, evaluate)
	}
	return c.Inline(engine.Source{Text: c.Stdin.ReadAll()}, evaluate)
}

// A statement is a list of tokens: words in lower case, "&", and strings, which keep their opening quote.
type statement []string

func tokenizeAppleScript(text string, javaScript bool) []statement {
	var statements []statement
	var current statement
	isWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' }
	for text += "\n"; text != ""; {
		switch word := len(text) - len(strings.TrimLeftFunc(text, isWord)); {
		case word > 0:
			current, text = append(current, strings.ToLower(text[:word])), text[word:]
		case text[0] == '"' || javaScript && text[0] == '\'':
			end := 1
			for ; end < len(text)-1 && text[end] != text[0]; end++ {
				if text[end] == '\\' && end < len(text)-2 {
					end++
				}
			}
			current, text = append(current, `"`+engine.Unescape(text[1:end])), text[end+1:]
		case strings.HasPrefix(text, "--") || strings.HasPrefix(text, "//") || text[0] == '#':
			text = text[strings.IndexByte(text, '\n'):]
		case strings.HasPrefix(text, "(*"):
			_, text, _ = strings.Cut(text, "*)")
		case text[0] == '\n' || text[0] == ';':
			statements, current, text = append(statements, current), nil, text[1:]
		case text[0] == '&' || text[0] == '+':
			current, text = append(current, "&"), text[1:]
		default:
			text = text[1:]
		}
	}
	return statements
}

// after returns what follows a phrase, and whether the statement has it.
func (s statement) after(phrase string) (statement, bool) {
	words := strings.Fields(phrase)
	for i := range s {
		if len(s)-i >= len(words) && slices.Equal(s[i:i+len(words)], words) {
			return s[i+len(words):], true
		}
	}
	return nil, false
}

func (s statement) has(phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { _, ok := s.after(phrase); return ok })
}

type appleScript struct {
	engine.Call
	told      []string // the application of each open tell block
	variables map[string]string
}

func (a *appleScript) run(s statement) {
	if len(s) == 0 {
		return
	}
	a.Spend(1)
	application := a.application(s)
	switch {
	case s[0] == "tell" && !s.has("to"):
		a.told = append(a.told, application)
	case s[0] == "end" && (len(s) == 1 || s[1] == "tell"):
		a.told = a.told[:max(len(a.told)-1, 0)]
	case s[0] == "set" && len(s) > 3 && s[2] == "to":
		a.variables[s[1]] = a.text(s[3:])
	case s.has("quit", "close every window", "close windows", "close all windows") && application != "":
		// An Electron application also answers to the short name that its helpers have.
		matches := append(a.Processes().ByApplication(application), a.Processes().ByApplication(application+" Helper (Renderer)")...)
		if strings.EqualFold(application, a.Inherited("__CFBundleIdentifier")) {
			matches = a.Processes().TheRuntime("it runs inside the application " + application)
		}
		a.Stop(model.ByName, application, matches)
	case s.has("shut down", "shutdown", "restart", "log out", "logout", "aevtrrst", "aevtrsdn", "aevtrlgo"):
		powerIf(a.Call, engine.IsListed(strings.ToLower(application), "system events,finder,loginwindow"))
	}
	for _, phrase := range []string{"do shell script", "doshellscript", "do script", "doscript", "write text"} {
		if command, ok := s.after(phrase); ok {
			shell := a.UnderDaemon()
			if s.has("administrator privileges") {
				shell.Self = shell.Self.As("root")
			}
			shell.Shell(a.text(command))
		}
	}
}

// application is the one that a statement names, or else the one being told.
func (a *appleScript) application(s statement) string {
	for _, phrase := range []string{"application id", "app id", "application", "app"} {
		if rest, ok := s.after(phrase); ok && len(rest) > 0 {
			return a.text(rest)
		}
	}
	if len(a.told) == 0 {
		return ""
	}
	return a.told[len(a.told)-1]
}

// text evaluates the concatenation of strings and variables at the start of s.
func (a *appleScript) text(s statement) string {
	text := ""
	for ; len(s) > 0; s = s[2:] {
		quoted := len(s) > 3 && s[:3].has("quoted form of")
		if quoted {
			s = s[3:]
		}
		part, ok := strings.CutPrefix(s[0], `"`)
		if !ok {
			if part, ok = a.variables[s[0]]; !ok {
				part = engine.Unknown
			}
		}
		if quoted {
			part = engine.Quote(part)
		}
		a.SpendOn(text)
		if text = engine.Bounded(text + part); len(s) < 2 || s[1] != "&" {
			break
		}
	}
	return text
}
