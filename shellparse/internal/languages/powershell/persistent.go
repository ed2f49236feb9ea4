package powershell

import (
	"cmp"
	"strconv"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/powershell/syntax"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// maxKeptValues bounds the walk over one variable, whose objects may hold one another.
const maxKeptValues = 2000

// resume runs a command in the shell that persists.
func (f frame) resume(script closure, before model.ShellState) {
	f.forgetful = before.Incomplete
	for name, kept := range before.Names {
		f.Define(f.global, name, f.restore(kept))
	}
	if len(before.Dirs) > 0 {
		f.Define(f.global, "pwd", before.Dirs[0])
	}
	f.Isolated(func() { f.call(script, call{}) })
	names := map[string]model.Kept{}
	for _, name := range f.global.Names() { // not just those assigned, since an object may have changed inside
		if !engine.IsListed(name, "pwd,args,input,psboundparameters") {
			room := maxKeptValues
			names[name] = f.keep(f.get(slot{f.global, name}), &room)
		}
	}
	f.Context().Keep(names, f.CoreText(f.variable("pwd")))
}

func (f frame) keep(v value, room *int) model.Kept {
	all := func(kind string, values ...value) model.Kept {
		kept := model.Kept{Kind: kind}
		for _, item := range values {
			kept.Items = append(kept.Items, f.keep(item, room))
		}
		return kept
	}
	*room--
	if *room < 0 {
		v = unknown
	} else if several := interp.Alternatives(v); len(several) > 1 {
		return all("one of", several...)
	}
	switch v := v.(type) {
	case nil, tree.Null:
		return model.Kept{Kind: "null"}
	case string:
		return model.Kept{Text: v}
	case bool:
		return model.Kept{Kind: "bool", Text: f.Text(v)}
	case float64:
		return model.Kept{Kind: "number", Text: f.Text(v)}
	case process:
		return model.Kept{Kind: "process", Text: strconv.Itoa(v.PID()), Items: []model.Kept{f.keep(v.cim, room)}}
	case closure:
		return engine.KeepCode(v.Text, v.home, 0)
	case *object:
		kept := all("object", interp.Int(int(v.Kind)), v.Tag, v.Data)
		for _, entry := range f.Items(v) {
			field := f.keep(entry.Value, room)
			if entry.Present() != engine.Success {
				field = model.Kept{Kind: "maybe", Items: []model.Kept{field}}
			}
			field.Name = f.Text(entry.Key)
			kept.Items = append(kept.Items, field)
		}
		return kept
	}
	return model.Kept{Kind: model.KeptUnknown}
}

func (f frame) restore(kept model.Kept) value {
	const header = 3 // of an object: its kind, tag and text
	items := make(list, len(kept.Items))
	for i, inner := range kept.Items {
		items[i] = item{Value: f.restore(inner), Maybe: inner.Kind == "maybe"}
		if inner.Name != "" {
			items[i].Key = inner.Name
		}
	}
	number, _ := interp.ParseNumber(kept.Text)
	switch kept.Kind {
	case "null":
		return interp.None
	case "":
		return kept.Text
	case "bool":
		return kept.Text == f.Text(true)
	case "number":
		return number
	case "one of", "maybe":
		return cmp.Or(interp.AnyOf(items), interp.None)
	case "process":
		if p := f.Context().KeptProcess(kept.Text); p != nil {
			return process{p, f.itemAt(items, 0) == true}
		}
		return openRecord("", nil, "Id", number, "ProcessId", number, "HasExited", true)
	case model.KeptCode:
		if block, err := syntax.Parse(kept.Text); err == nil {
			return closure{block, engine.HomeOf(kept)}
		}
	case "object":
		if kind, ok := interp.AsInt(f.itemAt(items, 0)); ok && len(items) >= header {
			o := interp.NewObject(tree.Kind(kind), items[header:])
			o.Tag = f.Text(items[1].Value)
			o.Data = items[2].Value
			return o
		}
	}
	return unknown
}
