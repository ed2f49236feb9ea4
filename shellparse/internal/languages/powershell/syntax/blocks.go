package syntax

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

func (p *parser) block() *Block {
	defer p.restore(p.descend())
	defer p.allowCommas(p.allowCommas(true))
	p.expect("{")
	block := p.blockUntil('}')
	p.expect("}")
	return block
}

func (p *parser) blockUntil(closer rune) *Block {
	start, block := p.at, &Block{}
	p.skipSeparators()
	for p.keyword() == "using" {
		p.statement()
		p.skipSeparators()
	}
	if p.takeParamKeyword() {
		block.Params = p.params()
	}
	if !p.namedBlocks(block) {
		block.End = p.statements(closer)
	} else if p.peek() != closer {
		p.unexpected("a named block")
	}
	block.Text = p.text[start:p.at]
	return block
}

// takeParamKeyword consumes "param", and attributes such as [CmdletBinding()] before it.
func (p *parser) takeParamKeyword() bool {
	start := p.at
	for p.startsAttribute() {
		p.bracketed()
		p.skipLines()
	}
	if !p.takeKeyword("param") {
		p.at = start
		return false
	}
	return true
}

func (p *parser) startsAttribute() bool {
	start := p.at
	defer func() { p.at = start }()
	if !p.take("[") {
		return false
	}
	p.takeWhile(func(r rune) bool { return isNameRune(r) || r == '.' })
	// A script block inside would be read twice at each level of nesting.
	end := strings.Index(p.text[p.at:min(len(p.text), p.at+1024)], ")]")
	return p.peek() == '(' && end >= 0 && !strings.Contains(p.text[p.at:p.at+end], "{")
}

func (p *parser) namedBlocks(block *Block) (found bool) {
	parts := map[string]*Node{"begin": &block.Begin, "dynamicparam": &block.Begin, "process": &block.Process, "end": &block.End, "clean": &block.End}
	for p.skipSeparators(); ; p.skipSeparators() {
		start, keyword := p.at, p.keyword()
		p.at += len(keyword)
		if p.skipLines(); parts[keyword] == nil || p.peek() != '{' {
			p.at = start
			return found
		}
		*parts[keyword] = tree.Sequence(*parts[keyword], p.body())
		found = true
	}
}

func (p *parser) params() []Param {
	var params []Param
	p.expect("(")
	for p.skipLines(); !p.take(")"); p.skipLines() {
		if len(params) > 0 {
			p.expect(",")
		}
		var param Param
		for p.skipLines(); p.peek() == '['; p.skipLines() {
			param.annotate(strings.ToLower(p.bracketed()))
		}
		if p.peek() != '$' {
			p.unexpected("a parameter")
		}
		param.Name = strings.ToLower(p.variable().Name)
		if p.skipLines(); p.take("=") {
			p.skipLines()
			param.Default = p.item()
		}
		params = append(params, param)
	}
	return params
}

func (param *Param) annotate(attribute string) {
	name, arguments, isAttribute := strings.Cut(attribute, "(")
	words := strings.FieldsFunc(arguments, func(r rune) bool { return !isNameRune(r) })
	switch {
	case !isAttribute:
		param.Type = name
	case name == "alias":
		param.Aliases = words
	case name == "parameter":
		isSet := func(option string) bool {
			at := slices.Index(words, option)
			return at >= 0 && (at+1 == len(words) || words[at+1] != "false")
		}
		param.FromPipeline = isSet("valuefrompipeline")
		param.FromProperty = isSet("valuefrompipelinebypropertyname")
		param.Remaining = isSet("valuefromremainingarguments")
	}
}

// function lowers a function, filter or method to the assignment of its body to a variable in a drive.
func (p *parser) function(prefix, kind string) Node {
	p.skipLines()
	name := p.takeWhile(func(r rune) bool { return !endsWord(r) })
	var params []Param
	header := ""
	p.skipLines()
	if start := p.at; p.peek() == '(' {
		params = p.params()
		header = "param" + p.text[start:p.at] + "\n"
	}
	if p.skipLines(); kind == "method" && p.take(":") { // the base's constructor
		p.takeWhile(func(r rune) bool { return r != '{' })
	}
	body := p.block()
	body.Params = append(params, body.Params...)
	if kind == "filter" && body.Process == nil {
		body.Text = "process {" + body.Text + "}"
		body.Process, body.End = body.End, nil
	}
	body.Text = header + body.Text
	scope := strings.IndexByte(name, ':') + 1
	return &Assign{Target: &Variable{Name: name[:scope] + prefix + name[scope:]}, Value: body}
}

// class keeps only the methods, by their names alone.
func (p *parser) class() Node {
	methods := &tree.Block{}
	p.takeWhile(func(r rune) bool { return r != '{' })
	p.expect("{")
	for p.skipSeparators(); !p.take("}"); p.skipSeparators() {
		switch {
		case p.takeKeyword("static"), p.takeKeyword("hidden"):
		case p.peek() == '[':
			p.bracketed()
		case p.peek() == '$':
			p.statement()
		default:
			methods.List = append(methods.List, p.function("global:method:", "method"))
		}
	}
	return methods
}
