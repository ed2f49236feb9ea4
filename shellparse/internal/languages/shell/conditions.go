package shell

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardctl/guardctl/internal/text/posixre"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// test evaluates the inside of [[ ]].
func (e *expander) test(expression syntax.TestExpr) engine.Status {
	e.depth++
	defer func() { e.depth-- }()
	if e.depth > maxWordDepth {
		e.c.TooDeep()
		return engine.Undecided
	}
	switch x := expression.(type) {
	case *syntax.Word:
		return nonEmpty(e.literal(x))
	case *syntax.ParenTest:
		return e.test(x.X)
	case *syntax.UnaryTest:
		word, isWord := x.X.(*syntax.Word)
		switch {
		case x.Op == syntax.TsNot || !isWord:
			return e.test(x.X).Not()
		case x.Op == syntax.TsVarSet:
			return engine.StatusOf(e.binding(e.literal(word)).values != nil)
		}
		return unaryTest(e.c, x.Op.String(), e.literal(word))
	case *syntax.BinaryTest:
		return e.binaryTest(x)
	}
	return engine.Undecided
}

func (e *expander) binaryTest(x *syntax.BinaryTest) engine.Status {
	if x.Op == syntax.AndTest || x.Op == syntax.OrTest {
		switch left := e.test(x.X); {
		case left != engine.Undecided && (left == engine.Success) == (x.Op == syntax.OrTest):
			return left
		case x.Op == syntax.OrTest:
			return left.AnyOf(e.test(x.Y))
		default:
			return left.AllOf(e.test(x.Y))
		}
	}
	leftWord, _ := x.X.(*syntax.Word)
	right, _ := x.Y.(*syntax.Word)
	left := e.literal(leftWord)
	switch x.Op {
	case syntax.TsMatch, syntax.TsMatchShort:
		return matches(e.c, e.pattern(right), left)
	case syntax.TsNoMatch:
		return matches(e.c, e.pattern(right), left).Not()
	case syntax.TsReMatch:
		return e.matchRegexp(left, right)
	case syntax.TsEql, syntax.TsNeq, syntax.TsLeq, syntax.TsGeq, syntax.TsLss, syntax.TsGtr:
		return binaryTest(e.evaluateText(left).String(), x.Op.String(), e.evaluateText(e.literal(right)).String())
	}
	return binaryTest(left, x.Op.String(), e.literal(right))
}

func (e *expander) matchRegexp(text string, word *syntax.Word) engine.Status {
	if word == nil {
		return engine.Undecided
	}
	expression := e.unsplit(word.Parts).render(regexp.QuoteMeta)
	e.c.Spend(compileSteps)
	re, err := posixre.Compile(expression, posixre.Extended)
	if err != nil || !engine.Known(text+expression) {
		e.set("BASH_REMATCH", engine.UnknownFrom(text))
		return engine.Undecided
	}
	groups := re.FindStringSubmatch(text)
	e.setList("BASH_REMATCH", groups)
	return engine.StatusOf(groups != nil)
}

func unaryTest(c engine.Context, op, operand string) engine.Status {
	switch op {
	case "-n":
		return nonEmpty(operand)
	case "-z":
		return nonEmpty(operand).Not()
	case "-e", "-a", "-f", "-d", "-s", "-r", "-w", "-x", "-L", "-h", "-p", "-S", "-b", "-c":
		return fileTest(c, op, operand)
	}
	return engine.Undecided
}

func fileTest(c engine.Context, op, name string) engine.Status {
	info := c.Stat(name)
	if info.Exists != engine.Success {
		return c.Presence(name).AnyOf(engine.StatusOf(info.Link && (op == "-L" || op == "-h")))
	}
	switch op {
	case "-f":
		return engine.StatusOf(!info.Dir && !info.Special)
	case "-d":
		return engine.StatusOf(info.Dir)
	case "-L", "-h":
		return engine.StatusOf(info.Link)
	case "-s":
		if info.Size < 0 {
			content, _ := c.ReadFile(name)
			return content.Test(nonEmpty)
		}
		return engine.StatusOf(info.Size > 0 || info.Dir)
	case "-x":
		return engine.StatusOf(info.Executable || info.Dir)
	case "-p", "-S", "-b", "-c":
		return engine.StatusOf(info.Special).AllOf(engine.Undecided)
	case "-w":
		return engine.Undecided
	}
	return engine.Success
}

func binaryTest(left, op, right string) engine.Status {
	if op == "!=" {
		return binaryTest(left, "=", right).Not()
	}
	if op == "=" || op == "==" {
		if !engine.Known(right) {
			left, right = right, left
		}
		if !engine.Known(left) && engine.Known(right) {
			return mayMatch(quoteGlob(right), left)
		}
	}
	if !engine.Known(left + right) {
		return engine.Undecided
	}
	a, errLeft := strconv.ParseInt(strings.TrimSpace(left), 10, 64)
	b, errRight := strconv.ParseInt(strings.TrimSpace(right), 10, 64)
	switch op {
	case "=", "==", "<", ">":
		return engine.StatusOf(engine.Holds(op, cmp.Compare(left, right)))
	case "-eq", "-ne", "-lt", "-le", "-gt", "-ge":
		return engine.StatusOf(errLeft == nil && errRight == nil && engine.Holds(op[1:], cmp.Compare(a, b)))
	}
	return engine.Undecided
}

// testProgram is `test` and `[`.
func testProgram(c engine.Call) engine.Result {
	const longest = 64
	args := c.Args
	if c.Name == "[" && len(args) > 0 {
		args = args[:len(args)-1]
	}
	if len(args) > longest {
		return engine.Exit(engine.Undecided)
	}
	return engine.Exit(testArguments(c.Context, args))
}

func testArguments(c engine.Context, args []string) engine.Status {
	switch n := len(args); {
	case n == 0:
		return engine.Failure
	case n == 1:
		return nonEmpty(args[0])
	case n == 3 && args[1] != "-a" && args[1] != "-o" && (args[0] != "!" && args[0] != "(" || strings.Contains(args[1], "=")):
		return binaryTest(args[0], args[1], args[2])
	}
	for _, op := range []string{"-o", "-a"} {
		depth := 0
		for i, arg := range args[:len(args)-1] {
			switch {
			case arg == "(":
				depth++
			case arg == ")":
				depth--
			case arg == op && i > 0 && depth == 0 && op == "-o":
				return testArguments(c, args[:i]).AnyOf(testArguments(c, args[i+1:]))
			case arg == op && i > 0 && depth == 0:
				return testArguments(c, args[:i]).AllOf(testArguments(c, args[i+1:]))
			}
		}
	}
	switch {
	case args[0] == "!":
		return testArguments(c, args[1:]).Not()
	case args[0] == "(" && args[len(args)-1] == ")":
		return testArguments(c, args[1:len(args)-1])
	case len(args) == 2 && len(args[0]) == 2 && args[0][0] == '-':
		return unaryTest(c, args[0], args[1])
	case engine.AllKnown(args): // a usage error, such as an unquoted list of PIDs
		return engine.Failure
	}
	return engine.Undecided
}
