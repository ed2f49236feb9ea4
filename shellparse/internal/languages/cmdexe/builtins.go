package cmdexe

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/engine/winsys"
)

// command runs one command whose variables have all been replaced.
func (f frame) command(text string, called bool) engine.Status {
	if text = strings.TrimLeft(text, separators); text == "" {
		return engine.Success
	}
	// An internal command's name ends at more characters than a program's: echo. cd.. goto:eof
	name, rest := cutWord(text, separators+`/\.:(+[`)
	if word, _ := cutWord(text, separators); word != name && f.findBatch(word) != "" {
		return f.external(text, called)
	}
	switch name = strings.ToLower(name); name {
	case "echo":
		f.echo(rest)
	case "set":
		f.setCommand(strings.TrimLeft(rest, " \t"))
	case "call":
		return f.call(strings.TrimLeft(rest, separators))
	case "start":
		f.start(rest)
	case "goto":
		f.goTo(rest)
	case "exit":
		f.exit(fields(strings.ToLower(rest)))
	case "shift":
		if f.shifted() >= 0 {
			f.setCounter(shiftedKey, f.shifted()+1)
		}
	case "setlocal":
		f.setLocal()
		if option := strings.ToLower(rest); strings.Contains(option, "enabledelayed") {
			f.set(delayedKey, engine.Text("on"))
		} else if strings.Contains(option, "disabledelayed") {
			f.set(delayedKey, engine.Value{})
		}
	case "endlocal":
		f.endLocal(max(f.level()-1, f.run.level))
	case "cd", "chdir", "pushd", "popd":
		return f.changeDirectory(name, strings.TrimSpace(rest))
	case "type", "del", "erase", "rd", "rmdir", "md", "mkdir", "copy", "move", "ren", "rename":
		return f.onFiles(name, fields(rest))
	case "title", "cls", "color", "prompt", "pause", "break", "rem":
	case "dir", "ver", "vol", "date", "time", "path", "assoc", "ftype", "mklink", "help":
		f.print(engine.Unknown + "\n")
		f.status = engine.Undecided
		return engine.Undecided
	default:
		if name == "timeout" && len(fields(rest)) <= len([]string{"/t", "5", "/nobreak"}) && strings.Contains(rest, "/") {
			return engine.Undecided // a pause is no work that the end of this shell would lose
		}
		return f.external(text, called)
	}
	return engine.Success
}

func (f frame) echo(rest string) {
	switch strings.ToLower(strings.TrimSpace(rest)) {
	case "on", "off":
	case "":
		f.print("ECHO is on.\n")
	default:
		f.print(rest[1:] + "\n")
	}
}

func (f frame) setCommand(text string) {
	mode := ""
	if len(text) > 1 && text[0] == '/' {
		mode, text = strings.ToLower(text[1:2]), strings.TrimLeft(text[2:], " \t")
	}
	if mode == "a" {
		f.arithmetic(strings.ReplaceAll(text, `"`, ""))
		return
	}
	if last := strings.LastIndexByte(text, '"'); strings.HasPrefix(text, `"`) && last > 0 {
		text = text[1:last]
	}
	switch name, value, assigns := strings.Cut(text, "="); {
	case !assigns:
		f.print(engine.Unknown + "\n")
	case mode != "p":
		f.set(name, engine.Text(value))
	case f.c.Stdin == nil:
		f.set(name, engine.Text(engine.Unknown))
	default:
		if line, _ := f.c.Stdin.ReadUntil("\n"); line != "" {
			f.set(name, engine.Text(strings.TrimRight(line, "\r")))
		}
	}
}

// arithmetic is set /a.
func (f frame) arithmetic(text string) {
	for assignment := range strings.SplitSeq(strings.Join(strings.Fields(text), ""), ",") {
		name, expression, assigns := strings.Cut(assignment, "=")
		if plain := strings.TrimRight(name, "+-*/%&|^<>"); plain != name {
			if !strings.HasSuffix(name, "+") && strings.ContainsAny(expression, "+-") {
				expression = "(" + expression + ")"
			}
			expression = name + expression
			name = plain
		}
		if assigns {
			forAlternatives(f, func(p *picker) string { return p.sum(expression) }, func(sum string) { f.set(name, engine.Text(sum)) })
		}
	}
}

// sum knows + - and *, which is what counters and ports need. Anything else gives an unknown number.
func (p *picker) sum(expression string) string {
	var total int32
	for term := range strings.SplitSeq(strings.TrimPrefix(strings.ReplaceAll(expression, "-", "+-1*"), "+"), "+") {
		product := int32(1)
		for factor := range strings.SplitSeq(term, "*") {
			if factor != "" && !isDigit(factor[0]) && engine.Known(factor) && !strings.ContainsAny(factor, "-/%()&|^<>!~=") {
				factor = cmp.Or(strings.TrimSpace(p.read(factor)), "0")
			}
			n, err := strconv.ParseInt(factor, 0, 32)
			if err != nil {
				return engine.UnknownFrom(expression, factor)
			}
			product *= int32(n)
		}
		total += product
	}
	return strconv.Itoa(int(total))
}

// call replaces %variables% a second time.
func (f frame) call(text string) engine.Status {
	inner, ok := f.c.Nested()
	if !ok {
		return engine.Undecided
	}
	forAlternatives(f, func(p *picker) string { return p.percents(text) }, func(text string) {
		if strings.HasPrefix(text, ":") {
			f.callLabel(text)
		} else {
			f.in(inner).command(text, true)
		}
	})
	return f.status
}

// start takes the first quoted word for the window's title.
func (f frame) start(rest string) {
	directory := ""
	for titled := false; ; {
		word, after := cutWord(strings.TrimLeft(rest, " \t"), " \t")
		switch option := strings.ToLower(strings.TrimLeft(word, "/")); {
		case strings.HasPrefix(word, `"`) && !titled:
			titled = true
		case !strings.HasPrefix(word, "/"):
			inner, ok := f.c.Via("start").Nested()
			if !ok {
				return
			}
			f.c, f.out = inner.Background().Exec(), &strings.Builder{}
			f.apart(func(f frame) {
				f.changeDirectory("cd", directory)
				f.command(rest, true)
			})
			return
		case option == "d":
			directory, after = cutWord(strings.TrimLeft(after, " \t"), " \t")
		case option == "affinity" || option == "node":
			_, after = cutWord(strings.TrimLeft(after, " \t"), " \t")
		}
		rest = after
	}
}

func (f frame) exit(args []string) {
	if len(args) > 0 && args[len(args)-1] != "/b" {
		code, err := strconv.Atoi(args[len(args)-1])
		if f.status = engine.Status(code); err != nil || code < 0 {
			f.status = engine.Undecided
		}
	}
	if f.exits == f.processEnd && (!slices.Contains(args, "/b") || !f.inBatch()) {
		f.c.EndShell(engine.ByExit, "exit")
	}
	if slices.Contains(args, "/b") {
		f.continueAt(len(f.run.script.lines))
	} else {
		f.jump(f.exits)
	}
}

func (f frame) changeDirectory(name, target string) engine.Status {
	if len(target) > 2 && strings.EqualFold(target[:3], "/d ") {
		target = strings.TrimSpace(target[3:])
	}
	c, pushed := f.context(), f.variable(dirsKey).Flat()
	switch {
	case name == "popd" && pushed != "":
		latest, earlier, _ := strings.Cut(pushed, "\n")
		f.set(dirKey, engine.Text(latest))
		f.set(dirsKey, engine.Text(earlier))
	case target == "":
		f.print(c.Dir + "\n")
	case c.Presence(slashed(target)) == engine.Failure:
		return engine.Undecided // a snapshot's machine may have it
	default:
		if name == "pushd" {
			f.set(dirsKey, engine.Text(c.Dir+"\n"+pushed))
		}
		f.set(dirKey, engine.Text(c.Abs(slashed(target))))
	}
	return engine.Success
}

func (f frame) onFiles(name string, args []string) engine.Status {
	c, status := f.context(), engine.Undecided
	var files []string
	for _, arg := range args {
		if !strings.HasPrefix(arg, "/") || len(arg) > len("/a:-h") {
			files = append(files, winsys.Glob(c, slashed(arg))...)
		}
	}
	if name != "type" {
		c.Work()
	}
	for i, file := range files {
		switch name {
		case "type":
			var content engine.Value
			content, status = c.ReadFile(file)
			f.print(strings.Join(content.Alternatives(), ""))
		case "md", "mkdir":
			c.MakeDir(file)
		case "del", "erase", "rd", "rmdir":
			c.Remove(file)
		default:
			if to := files[len(files)-1]; strings.EqualFold(file, "nul") {
				c.WriteFile(to, engine.Value{})
			} else if i < len(files)-1 {
				winsys.Transfer(c, name, file, to)
			}
		}
	}
	return status
}
