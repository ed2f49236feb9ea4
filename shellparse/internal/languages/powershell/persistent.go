package powershell

import (
	"strconv"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/powershell/syntax"
)

// maxKeptValues bounds the walk over one variable, whose objects may hold one another.
const maxKeptValues = 2000

// resume runs a command in the shell that persists.
func (f frame) resume(script *syntax.Block, before model.ShellState) {
	f.forgetful = before.Incomplete
	for name, kept := range before.Names {
		f.store.Set(slot{f.global, name}, f.restore(kept))
	}
	if len(before.Dirs) > 0 {
		f.store.Set(slot{f.global, "pwd"}, before.Dirs[0])
	}
	f.until(func(prompt *junction) {
		f.targets = allTo(prompt)
		f.exits = f.end
		f.call(closure{script, f.c.Home()}, call{})
	})
	names := map[string]model.Kept{}
	for s, v := range f.store.All() { // not just those assigned, since an object may have changed inside
		if s.owner == f.global && !engine.IsListed(s.name, "pwd,args,input,psboundparameters") {
			room := maxKeptValues
			names[s.name] = f.keep(v, &room)
		}
	}
	f.c.Keep(names, text(f.present(slot{f.global, "pwd"})))
}

func (f frame) keep(v value, room *int) model.Kept {
	all := func(kind string, values []value) model.Kept {
		kept := model.Kept{Kind: kind}
		for _, item := range values {
			kept.Items = append(kept.Items, f.keep(item, room))
		}
		return kept
	}
	*room--
	if *room < 0 {
		v = unknown
	}
	switch v := v.(type) {
	case nil:
		return model.Kept{Kind: "null"}
	case string:
		return model.Kept{Text: v}
	case bool:
		return model.Kept{Kind: "bool", Text: strconv.FormatBool(v)}
	case float64:
		return model.Kept{Kind: "number", Text: strconv.FormatFloat(v, 'f', -1, 64)}
	case list:
		return all("list", v)
	case oneOf:
		return all("one of", v)
	case maybe:
		return all("maybe", list{v.item})
	case process:
		return model.Kept{Kind: "process", Text: strconv.Itoa(v.PID()), Items: []model.Kept{f.keep(v.cim, room)}}
	case closure:
		return engine.KeepCode(v.Text, v.home, 0)
	case *object:
		kept := all("object", list{v.kind, v.open, v.text})
		for _, name := range f.fieldNames(v) {
			field := f.keep(f.field(v, name), room)
			field.Name = name
			kept.Items = append(kept.Items, field)
		}
		return kept
	}
	return model.Kept{Kind: model.KeptUnknown}
}

func (f frame) restore(kept model.Kept) value {
	items := make(list, len(kept.Items))
	for i, item := range kept.Items {
		items[i] = f.restore(item)
	}
	switch kept.Kind {
	case "null":
		return nil
	case "":
		return kept.Text
	case "bool":
		return kept.Text == "true"
	case "number":
		number, _ := strconv.ParseFloat(kept.Text, 64)
		return number
	case "list":
		return items
	case "one of":
		return anyOf(items)
	case "maybe":
		return maybe{itemAt(items, 0)}
	case "process":
		if p := f.c.KeptProcess(kept.Text); p != nil {
			return process{p, itemAt(items, 0) == true}
		}
		number, _ := strconv.ParseFloat(kept.Text, 64)
		return openRecord(nil, "Id", number, "ProcessId", number, "HasExited", true)
	case model.KeptCode:
		if block, err := syntax.Parse(kept.Text); err == nil {
			return closure{block, engine.HomeOf(kept)}
		}
	case "object":
		const header = 3
		if len(items) >= header {
			o := &object{kind: flat(items[0]), open: items[1] == true, text: items[2]}
			for i, field := range kept.Items[header:] {
				o.add(field.Name, items[header+i])
			}
			return o
		}
	}
	return unknown
}
