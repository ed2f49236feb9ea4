package shellstate

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/text/secrets"
	"github.com/guardctl/guardctl/internal/text/termtext"
)

// Masked returns a command's changes without the secrets that can be recognised, by their own shape, their name,
// the command's text or the environment that they were copied from. Inside code, unknown takes their place.
func Masked(changes model.ShellState, command string, env map[string]string, unknown string) model.ShellState {
	if len(changes.Names)+len(changes.Listed) == 0 {
		return changes
	}
	x := redactor{env: env, unknown: unknown}
	x.masker.Text(termtext.Cut(command, maxValueBytes))
	changes.Names = maps.Clone(changes.Names)
	for name, kept := range changes.Names {
		if encodedSize(name, kept) > maxValueBytes {
			changes.Names[name] = model.Kept{Kind: model.KeptUnknown}
		}
	}
	for range 2 { // a copy may come before the variable whose name shows it to be a secret
		for name, kept := range changes.Names {
			changes.Names[name] = x.kept(name, kept)
		}
	}
	changes.Listed = maps.Clone(changes.Listed)
	for pid, why := range changes.Listed {
		changes.Listed[pid] = termtext.Cut(x.masker.Text(why), maxWhyBytes)
	}
	return changes
}

const maxWhyBytes = 120

type redactor struct {
	masker  secrets.Masker
	env     map[string]string
	unknown string
}

func (x *redactor) kept(name string, kept model.Kept) model.Kept {
	switch {
	case kept.Kind == model.KeptCode:
		if masked := x.masker.Text(kept.Text); masked != kept.Text {
			kept.Text = strings.ReplaceAll(masked, "***", x.unknown)
		}
	case kept.Text != "" && (x.isSecret(name, kept.Text) || x.isSecret(kept.Name, kept.Text) || x.holdsInherited(kept.Text)):
		return model.Kept{Kind: model.KeptUnknown, Name: kept.Name}
	}
	kept.Items = slices.Clone(kept.Items)
	for i, item := range kept.Items {
		previous := kept.Items[max(i-1, 0)].Text
		if i > 0 && strings.HasPrefix(previous, "-") && x.masker.Argv([]string{previous, item.Text})[1] != item.Text {
			kept.Items[i] = model.Kept{Kind: model.KeptUnknown, Name: item.Name} // as in args=(--password x)
		} else {
			kept.Items[i] = x.kept(cmp.Or(kept.Name, name), item)
		}
	}
	return kept
}

func (x *redactor) isSecret(name, value string) bool {
	name = name[strings.LastIndexAny(name, " :")+1:] // without the language's prefix
	assignment := name + "=" + strings.ReplaceAll(value, "\t", " ")
	return x.masker.Argv([]string{assignment})[0] != assignment
}

// holdsInherited reports whether text has a secret of the environment in it.
func (x *redactor) holdsInherited(text string) bool {
	const shortest = 6
	for name, value := range x.env {
		if len(value) >= shortest && strings.Contains(text, value) && x.isSecret(name, value) {
			return true
		}
	}
	return false
}
