package filters

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/text/posixre"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

var errSedScript = errors.New("not a sed script that is modelled")

// An address selects lines. Its kind is '1' for a number, '$', '/', '+' for an offset, or zero if absent.
type address struct {
	kind byte
	line int
	re   *regexp.Regexp
}

type sedCommand struct {
	from, to address
	negated  bool
	name     byte
	text     string // a label, file, command or replacement, or text to add
	target   int    // where a branch, or a block that is not selected, goes on

	re                       *regexp.Regexp
	pattern, file            string
	global, prints, executes bool
	number                   int // which match to replace, or the exit status
}

type sedParser struct {
	rest     string
	flags    posixre.Flags
	commands []sedCommand
	last     *regexp.Regexp // what an empty pattern stands for
	err      error
}

func parseSed(script string, flags posixre.Flags) ([]sedCommand, error) {
	p := sedParser{rest: script, flags: flags}
	var blocks []int
	labels := map[string]int{}
	for p.skip(" \t\n;"); p.rest != "" && p.err == nil; p.skip(" \t\n;") {
		command := p.command()
		switch command.name {
		case '{':
			blocks = append(blocks, len(p.commands))
		case '}':
			if len(blocks) == 0 {
				return nil, errSedScript
			}
			p.commands[blocks[len(blocks)-1]].target, blocks = len(p.commands), blocks[:len(blocks)-1]
		case ':':
			labels[command.text] = len(p.commands)
		}
		p.commands = append(p.commands, command)
	}
	labels[""] = len(p.commands)
	for i, command := range p.commands {
		if strings.IndexByte("btT", command.name) >= 0 {
			target, found := labels[command.text]
			if p.commands[i].target = target; !found {
				return nil, errSedScript
			}
		}
	}
	if len(blocks) > 0 {
		return nil, errSedScript
	}
	return p.commands, p.err
}

func (p *sedParser) skip(set string) { p.rest = strings.TrimLeft(p.rest, set) }

func (p *sedParser) accept(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *sedParser) take() byte {
	if p.rest == "" {
		p.err = errSedScript
		return 0
	}
	b := p.rest[0]
	p.rest = p.rest[1:]
	return b
}

func (p *sedParser) until(set string) string {
	end := strings.IndexAny(p.rest, set)
	if end < 0 {
		end = len(p.rest)
	}
	text := p.rest[:end]
	p.rest = p.rest[end:]
	return text
}

func (p *sedParser) atDigit() bool { return p.rest != "" && engine.IsDigits(p.rest[:1]) }

func (p *sedParser) number() int {
	start := p.rest
	p.skip("0123456789")
	n, _ := strconv.Atoi(start[:len(start)-len(p.rest)])
	return n
}

func (p *sedParser) command() sedCommand {
	command := sedCommand{from: p.address()}
	if p.skip(" "); p.accept(",") {
		p.skip(" ")
		command.to = p.address()
	}
	p.skip(" \t")
	command.negated = p.accept("!")
	p.skip(" \t")
	switch command.name = p.take(); command.name {
	case '{':
		return command
	case '#', 'e', 'r':
		command.text = p.until("\n")
	case 'w':
		command.file = strings.TrimSpace(p.until("\n"))
	case 'a', 'i', 'c':
		command.text = p.addedText()
	case ':', 'b', 't', 'T':
		command.text = strings.TrimSpace(p.until(";\n}"))
	case 'q', 'Q':
		p.skip(" ")
		command.number = p.number()
	case 's':
		p.substitution(&command)
	case '}', '=', 'd', 'D', 'g', 'G', 'h', 'H', 'n', 'N', 'p', 'P', 'x', 'z':
	default:
		p.err = errSedScript
	}
	if p.skip(" \t"); p.rest != "" && !strings.ContainsAny(p.rest[:1], ";\n}#") {
		p.err = errSedScript
	}
	return command
}

func (p *sedParser) address() address {
	switch {
	case p.accept("$"):
		return address{kind: '$'}
	case p.accept("+"):
		return address{kind: '+', line: p.number()}
	case p.atDigit():
		return address{kind: '1', line: p.number()}
	case p.accept(`\`) || strings.HasPrefix(p.rest, "/"):
		pattern := p.delimited(p.take(), true)
		return address{kind: '/', re: p.compile(pattern, p.accept("I"))}
	}
	return address{}
}

// delimited reads up to an unescaped delimiter. In a pattern, one inside brackets does not count.
func (p *sedParser) delimited(delimiter byte, pattern bool) string {
	var out []byte
	for class := -1; p.err == nil; { // where the open bracket's content starts
		switch b := p.take(); {
		case b == delimiter && class < 0:
			return string(out)
		case b == '\\' && (class < 0 || strings.HasPrefix(p.rest, "n") || strings.HasPrefix(p.rest, "t")):
			next := p.take()
			if at := strings.IndexByte("ntr", next); at >= 0 {
				out = append(out, "\n\t\r"[at])
			} else if code, err := strconv.ParseUint(p.rest[:min(2, len(p.rest))], 16, 8); next == 'x' && err == nil {
				out, p.rest = append(out, byte(code)), p.rest[min(2, len(p.rest)):]
			} else if next == delimiter && next != '&' {
				out = append(out, next)
			} else {
				out = append(out, b, next)
			}
		case b == '[' && class >= 0 && strings.HasPrefix(p.rest, ":"):
			out = append(out, "["+p.until("]")...)
			out = append(out, p.take())
		case b == '[' && class < 0 && pattern:
			if out = append(out, b); p.accept("^") {
				out = append(out, '^')
			}
			class = len(out)
		default:
			if b == ']' && len(out) > class {
				class = -1
			}
			out = append(out, b)
		}
	}
	return ""
}

func (p *sedParser) compile(pattern string, fold bool) *regexp.Regexp {
	if pattern == "" && p.last != nil {
		return p.last
	}
	flags := p.flags
	if fold {
		flags |= posixre.IgnoreCase
	}
	re, err := posixre.Compile(pattern, flags)
	if err != nil || pattern == "" || !engine.Known(pattern) {
		p.err = errSedScript
	}
	p.last = re
	return re
}

func (p *sedParser) substitution(command *sedCommand) {
	delimiter, fold := p.take(), false
	command.pattern = p.delimited(delimiter, true)
	command.text = p.delimited(delimiter, false)
	for {
		switch {
		case p.accept("g"):
			command.global = true
		case p.accept("p"):
			command.prints = true
		case p.accept("e"):
			command.executes = true
		case p.accept("i") || p.accept("I"):
			fold = true
		case p.accept("w"):
			command.file = strings.TrimSpace(p.until("\n"))
		case p.atDigit():
			command.number = p.number()
		default:
			command.re = p.compile(command.pattern, fold)
			return
		}
	}
}

func (p *sedParser) addedText() string {
	if p.skip(" \t"); p.accept(`\`) {
		p.accept("\n")
	}
	text := p.until("\n")
	for strings.HasSuffix(text, `\`) && p.accept("\n") {
		text += "\n" + p.until("\n")
	}
	return strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\t`, "\t", `\`, "").Replace(text) + "\n"
}
