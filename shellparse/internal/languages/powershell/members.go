package powershell

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/powershell/syntax"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// A methodCall is a call of a method on one target.
type methodCall struct {
	frame
	name  string // in lower case
	args  []value
	words string
}

func (m methodCall) arg(i int) value { return m.itemAt(interp.Words(m.args...), i) }

func (f frame) member(e *syntax.Member) value {
	target := f.eval(e.Target)
	return f.ForEach(f.text(f.eval(e.Name)), func(name value) value {
		m := methodCall{frame: f, name: strings.ToLower(f.Text(name)), words: e.Text}
		for _, arg := range e.Args {
			m.args = append(m.args, f.eval(arg))
		}
		switch {
		case e.Static:
			return cmp.Or(m.static(f.typeOf(target), e.Call), interp.None)
		case e.Call:
			return m.on(target)
		}
		return f.property(target, m.name)
	})
}

// property takes a name in lower case.
func (f frame) property(target value, name string) value {
	return interp.Map(target, func(target value) value {
		switch {
		case isUnknown(target) || isUnknown(name):
			return f.blur(target, name)
		case isArray(target) && (name == "count" || name == "length"):
			return count(f.items(target))
		case isArray(target):
			return collapse(f.flatMap(f.flatten(f.items(target)), func(item value) value { return f.property(item, name) }))
		}
		return cmp.Or(f.singleProperty(target, name), interp.None)
	})
}

// singleProperty is nil for one that is missing.
func (f frame) singleProperty(target value, name string) value {
	switch t := target.(type) {
	case *object:
		return f.objectProperty(t, name)
	case process:
		return f.processProperty(t, name)
	case slot:
		return f.get(t)
	case typeName, closure, time.Time, bytes:
		return unknown
	case string:
		switch name {
		case "length":
			return f.Len(t)
		case "path", "source": // paths and commands are kept as their text
			return t
		}
	}
	if name == "count" {
		return count(f.items(target))
	}
	return nil
}

func (f frame) objectProperty(o *object, name string) value {
	switch {
	case f.Has(o, f.key(o, name)) == engine.Success:
	case o.Kind == tree.Dict && name == "keys":
		return array(f.Keys(o))
	case o.Kind == tree.Dict && name == "values":
		return array(f.Values(o))
	case o.Kind == tree.Dict && name == "count":
		return count(f.Keys(o))
	case name == "count":
		return 1.0
	case name == "psobject":
		return unknown
	case o.Tag == "process":
		return f.property(f.started(o), name)
	}
	return f.field(o, name)
}

// started is the process of an object that was made with New-Object, or null if that has not been started.
func (f frame) started(o *object) value { return f.State(o, "started", interp.None) }

func (m methodCall) on(target value) value {
	return m.ForEach(target, func(target value) value {
		switch {
		case m.name == "where":
			return array(m.whereMethod(m.items(target)))
		case m.name == "foreach":
			return array(m.capture(func() { m.forEachObject(m.items(target), m.arg(0), m.args[min(1, len(m.args)):]) }))
		case isArray(target):
			return m.onArray(target.(*object))
		}
		return cmp.Or(m.onSingle(target), interp.None)
	})
}

func (m methodCall) onSingle(target value) value {
	switch t := target.(type) {
	case nil, tree.Null:
		return nil
	case process:
		return m.onProcess(t)
	case closure:
		if strings.HasPrefix(m.name, "invoke") {
			return m.run("script block", t)
		} else if m.name == "getnewclosure" {
			return t
		}
	case *object:
		return m.onObject(t)
	case time.Time:
		unit := map[string]time.Duration{"addseconds": time.Second, "addminutes": time.Minute, "addhours": time.Hour, "adddays": 24 * time.Hour}[m.name]
		if n, ok := m.number(m.arg(0)); ok && unit != 0 {
			return t.Add(time.Duration(n * float64(unit)))
		}
	case string:
		if engine.Known(t) {
			return m.onString(t)
		}
	}
	return m.onOther(target)
}

func (m methodCall) run(via string, block closure) value {
	return collapse(m.capture(func() { m.invoke(via, block, call{args: positional(m.args...)}) }))
}

// onOther covers a target that is unknown, or whose type has no model.
func (m methodCall) onOther(target value) value {
	switch method, defined := m.variable("global:method:" + m.name).(closure); {
	case defined:
		return m.run("method "+m.name, method)
	case m.name == "tostring" && len(m.args) == 0:
		return m.text(target)
	case m.name == "invokescript" || m.name == "addscript":
		return collapse(m.capture(func() { m.evaluateText(m.name, m.arg(0)) }))
	case m.ends() && isUnknown(target):
		m.terminate(m.words, m.items(target))
	}
	m.mayRunBlocks(m.name, m.args)
	for _, arg := range m.args {
		if reference, ok := arg.(slot); ok {
			m.set(reference, m.blur(m.args...))
		}
	}
	return m.blur(append([]value{target}, m.args...)...)
}

func (m methodCall) whereMethod(items list) list {
	kept := m.where(items, func(item value) engine.Status { return m.passes(m.arg(0), item) })
	if mode := strings.ToLower(m.flat(m.arg(1))); mode == "first" && len(m.args) == 2 {
		return firstItems(kept, 1)
	} else if mode != "" {
		return uncertain(items)
	}
	return kept
}

// onArray has the methods of lists. A fixed array hands any other to its items.
func (m methodCall) onArray(o *object) value {
	switch {
	case m.name == "contains":
		return boolean(m.contains(o, m.arg(0), true))
	case m.name == "toarray" || m.name == "getenumerator" || m.name == "clone":
		return array(m.Items(o))
	case o.Kind == tree.Tuple:
		return collapse(m.capture(func() { m.Each(m.flatten(m.Items(o)), func(item value) { m.put(m.on(item)) }) }))
	case m.name == "add" || m.name == "addrange":
		m.Append(o, m.items(m.arg(0))...)
	case m.name == "remove":
		m.SetItems(o, m.items(m.comparison("ne", true, o, m.arg(0))))
	default:
		m.SetItems(o, uncertain(append(m.Items(o), interp.Words(m.args...)...)))
	}
	return unknown
}

func (m methodCall) onObject(o *object) value {
	if o.Kind == tree.Dict {
		return m.onHashtable(o)
	}
	switch o.Tag + "." + m.name {
	case "process.start":
		m.SetState(o, "started", m.startWith(m.field(o, "startinfo"), nil))
		return true
	case "wscript.shell.run", "wscript.shell.exec":
		return m.startCommandLine(m.arg(0))
	case "wmiclass.create":
		return m.createProcess(m.arg(0))
	case "wmisearcher.get":
		return array(m.queryWMI("", "", m.flat(o)))
	}
	switch o.Tag {
	case "process":
		return m.on(m.started(o))
	case "regex":
		m.args = slices.Insert(slices.Clone(m.args), min(1, len(m.args)), o.Data)
		return m.regex()
	case "encoding":
		return m.encoding(m.flat(o))
	case "operatingsystem":
		m.callOperatingSystem(m.name, m.words)
	}
	return m.onOther(o)
}

func (m methodCall) onHashtable(o *object) value {
	switch m.name {
	case "add":
		m.setField(o, m.arg(0), m.arg(1))
	case "remove":
		m.Remove(o, m.key(o, m.arg(0)))
	case "containskey", "contains":
		return boolean(m.Has(o, m.key(o, m.arg(0))))
	case "getenumerator":
		return array(interp.Transform(m.Items(o), func(i *item) {
			i.Value = interp.NewRecord("Key", i.Key, "Name", i.Key, "Value", i.Value)
			i.Key = nil
		}))
	default:
		return m.onOther(o)
	}
	return nil
}
