package resume

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
)

// An argument is an option with its values, or an operand.
type argument struct {
	option         string // empty for an operand
	words          []string
	isFirstOperand bool
}

func (a argument) chooses(form model.ResumeForm) bool {
	if a.option != "" {
		return has(form.When, a.option)
	}
	return has(form.When, "PROMPT") || a.isFirstOperand && has(form.When, a.words[0])
}

// split tells the options from the operands, as the runtime would.
func split(args []string, how model.Resume) []argument {
	var arguments []argument
	hasOperand := false
	args = slices.Clone(args)
	for len(args) > 0 {
		if args[0] == "--" { // all the rest is a prompt
			if len(args) > 1 {
				arguments = append(arguments, argument{words: args})
			}
			break
		}
		if !isOption(args[0]) {
			arguments = append(arguments, argument{words: args[:1], isFirstOperand: !hasOperand})
			hasOperand = true
			args = args[1:]
			continue
		}
		if isCluster(args[0], how) {
			args = slices.Concat([]string{args[0][:2], "-" + args[0][2:]}, args[1:])
		}
		option, hasValue := optionName(args[0], how)
		size := 1
		if !hasValue {
			size += countValues(option, args[1:], how)
		}
		arguments = append(arguments, argument{option: option, words: args[:size]})
		args = args[size:]
	}
	return arguments
}

// isOption leaves out "-", which stands for standard input, and a prompt that begins with a dash.
func isOption(word string) bool {
	name, _, _ := strings.Cut(word, "=")
	return len(name) > 1 && name[0] == '-' && !strings.ContainsAny(name, " \t\n")
}

// isCluster recognises -cp, where -c is a switch.
func isCluster(word string, how model.Resume) bool {
	return isShortWithMore(word, how) && has(how.Switches, word[:2])
}

func isShortWithMore(word string, how model.Resume) bool {
	return len(word) > 2 && word[1] != '-' && word[2] != '=' && !isListed(word, how)
}

// optionName also says whether the value is in the same word, as in --resume=ID and -rID.
func optionName(word string, how model.Resume) (name string, hasValue bool) {
	if isShortWithMore(word, how) && isListed(word[:2], how) {
		return word[:2], true
	}
	name, _, hasValue = strings.Cut(word, "=")
	return name, hasValue
}

func isListed(option string, how model.Resume) bool {
	choosesForm := slices.ContainsFunc(how.Forms, func(form model.ResumeForm) bool { return has(form.When, option) })
	return choosesForm || has(how.Switches+" "+how.Lists+" "+how.Drops+" "+how.Moves, option)
}

// countValues says how many of the words after an option belong to it.
func countValues(option string, rest []string, how model.Resume) int {
	count := slices.IndexFunc(rest, isOption)
	if count < 0 {
		count = len(rest)
	}
	switch {
	case count == 0, has(how.Lists, option):
		return count
	case has(how.Switches+" "+how.Unsaved, option) && rest[0] != "true" && rest[0] != "false": // `--yolo false` must stay so
		return 0
	}
	return 1
}
