package shell

import (
	"regexp"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardctl/guardctl/internal/posixre"
	"github.com/guardctl/guardctl/shellparse/internal/core"
)

// test evaluates the inside of [[ ]].
func (e *expander) test(expression syntax.TestExpr) core.Status {
	e.depth++
	defer func() { e.depth-- }()
	if e.depth > maxWordDepth {
		e.c.TooDeep()
		return core.Undecided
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
			return core.StatusOf(e.binding(e.literal(word)).values != nil)
		}
		return unaryTest(e.c, x.Op.String(), e.literal(word))
	case *syntax.BinaryTest:
		return e.binaryTest(x)
	}
	return core.Undecided
}

func (e *expander) binaryTest(x *syntax.BinaryTest) core.Status {
	if x.Op == syntax.AndTest || x.Op == syntax.OrTest {
		switch left := e.test(x.X); {
		case left != core.Undecided && (left == core.Success) == (x.Op == syntax.OrTest):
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

func (e *expander) matchRegexp(text string, word *syntax.Word) core.Status {
	if word == nil {
		return core.Undecided
	}
	expression := e.unsplit(word.Parts).render(regexp.QuoteMeta)
	e.c.Spend(compileSteps)
	re, err := posixre.Compile(expression, posixre.Extended)
	if err != nil || !core.Known(text+expression) {
		e.set("BASH_REMATCH", core.UnknownFrom(text))
		return core.Undecided
	}
	groups := re.FindStringSubmatch(text)
	e.setList("BASH_REMATCH", groups)
	return core.StatusOf(groups != nil)
}

func unaryTest(c core.Context, op, operand string) core.Status {
	switch op {
	case "-n":
		return nonEmpty(operand)
	case "-z":
		return nonEmpty(operand).Not()
	case "-e", "-a", "-f", "-d", "-s", "-r", "-w", "-x", "-L", "-h", "-p", "-S", "-b", "-c":
		return fileTest(c, op, operand)
	}
	return core.Undecided
}

func fileTest(c core.Context, op, name string) core.Status {
	info := c.Stat(name)
	if info.Exists != core.Success {
		return c.Presence(name).AnyOf(core.StatusOf(info.Link && (op == "-L" || op == "-h")))
	}
	switch op {
	case "-f":
		return core.StatusOf(!info.Dir && !info.Special)
	case "-d":
		return core.StatusOf(info.Dir)
	case "-L", "-h":
		return core.StatusOf(info.Link)
	case "-s":
		if info.Size < 0 {
			content, _ := c.ReadFile(name)
			return content.Test(nonEmpty)
		}
		return core.StatusOf(info.Size > 0 || info.Dir)
	case "-x":
		return core.StatusOf(info.Executable || info.Dir)
	case "-p", "-S", "-b", "-c":
		return core.StatusOf(info.Special).AllOf(core.Undecided)
	case "-w":
		return core.Undecided
	}
	return core.Success
}

func binaryTest(left, op, right string) core.Status {
	if op == "!=" {
		return binaryTest(left, "=", right).Not()
	}
	if op == "=" || op == "==" {
		if !core.Known(right) {
			left, right = right, left
		}
		if !core.Known(left) && core.Known(right) {
			return mayMatch(quoteGlob(right), left)
		}
	}
	if !core.Known(left + right) {
		return core.Undecided
	}
	a, errLeft := strconv.ParseInt(strings.TrimSpace(left), 10, 64)
	b, errRight := strconv.ParseInt(strings.TrimSpace(right), 10, 64)
	numeric := func(truth bool) core.Status { return core.StatusOf(truth && errLeft == nil && errRight == nil) }
	switch op {
	case "=", "==":
		return core.StatusOf(left == right)
	case "<":
		return core.StatusOf(left < right)
	case ">":
		return core.StatusOf(left > right)
	case "-eq":
		return numeric(a == b)
	case "-ne":
		return numeric(a != b)
	case "-lt":
		return numeric(a < b)
	case "-le":
		return numeric(a <= b)
	case "-gt":
		return numeric(a > b)
	case "-ge":
		return numeric(a >= b)
	}
	return core.Undecided
}

// testProgram is `test` and `[`.
func testProgram(c core.Call) core.Result {
	const longest = 64
	args := c.Args
	if c.Name == "[" && len(args) > 0 {
		args = args[:len(args)-1]
	}
	if len(args) > longest {
		return core.Exit(core.Undecided)
	}
	return core.Exit(testArguments(c.Context, args))
}

func testArguments(c core.Context, args []string) core.Status {
	switch n := len(args); {
	case n == 0:
		return core.Failure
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
	case core.AllKnown(args): // a usage error, such as an unquoted list of PIDs
		return core.Failure
	}
	return core.Undecided
}
