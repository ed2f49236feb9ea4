package powershell

import (
	"slices"
	"strings"
	"time"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/powershell/syntax"
)

// A methodCall is a call of a method on one target.
type methodCall struct {
	frame
	name  string // in lower case
	args  list
	words string
}

func (m methodCall) arg(i int) value {
	if i < len(m.args) {
		return m.args[i]
	}
	return nil
}

func (f frame) member(e *syntax.Member) value {
	target := f.eval(e.Target)
	return f.choose(fromText(text(f.eval(e.Name))), func(f frame, name value) value {
		m := methodCall{f, strings.ToLower(flat(name)), f.evalAll(e.Args), e.Text}
		switch {
		case e.Static:
			return m.static(typeOf(target), e.Call)
		case e.Call:
			return m.on(target)
		}
		return f.property(target, m.name)
	})
}

// property takes a name in lower case.
func (f frame) property(target value, name string) value {
	if !f.enter() {
		return unknown
	}
	return each(target, func(target value) value {
		if isUnknown(target) || isUnknown(name) {
			return blur(target, name)
		}
		switch t := f.plain(target).(type) {
		case list:
			if name == "count" || name == "length" {
				return count(t)
			}
			return collapse(f.flatMap(t, func(item value) value { return f.property(item, name) }))
		case *object:
			return f.objectProperty(t, name)
		case process:
			return f.processProperty(t, name)
		case reference:
			return f.present(slot(t))
		case typeName, closure, time.Time, bytes:
			return unknown
		case string:
			switch name {
			case "length":
				return float64(len([]rune(t)))
			case "path", "source": // paths and commands are kept as their text
				return t
			}
		}
		if name == "count" {
			return count(f.items(target))
		}
		return nil
	})
}

func (f frame) objectProperty(o *object, name string) value {
	switch {
	case f.hasField(o, name):
	case o.kind == hashtable && name == "keys":
		return listOf(f.fieldNames(o))
	case o.kind == hashtable && name == "values":
		return mapItems(listOf(f.fieldNames(o)), func(key value) value { return f.field(o, flat(key)) })
	case o.kind == hashtable && name == "count":
		return float64(len(f.fieldNames(o)))
	case name == "count":
		return 1.0
	case name == "psobject":
		return unknown
	case o.kind == "process": // one made with New-Object, and perhaps started since
		return f.property(f.field(o, itemsField), name)
	}
	return f.field(o, name)
}

func (m methodCall) on(target value) value {
	if !m.enter() {
		return m.onOther(unknown)
	}
	return m.choose(target, func(f frame, target value) value {
		m.frame = f
		if result, ok := m.onCollection(target); ok {
			return result
		}
		switch t := m.plain(target).(type) {
		case nil:
			return nil
		case list:
			return collapse(m.capture(func(f frame) {
				f.forItems(t, func(f frame, item value) {
					m.frame = f
					f.emit(f.items(m.on(item))...)
				})
			}))
		case process:
			return m.onProcess(t)
		case closure:
			if strings.HasPrefix(m.name, "invoke") {
				return collapse(m.capture(func(f frame) { f.invoke("script block", t, call{args: positional(m.args)}) }))
			} else if m.name == "getnewclosure" {
				return t
			}
		case *object:
			return m.onObject(t)
		case time.Time:
			unit := map[string]time.Duration{"addseconds": time.Second, "addminutes": time.Minute, "addhours": time.Hour, "adddays": 24 * time.Hour}[m.name]
			if n, ok := number(m.arg(0)); ok && unit != 0 {
				return t.Add(time.Duration(n * float64(unit)))
			}
		case string:
			if engine.Known(t) {
				return m.onString(t)
			}
		}
		return m.onOther(target)
	})
}

// onOther covers a target that is unknown, or whose type has no model.
func (m methodCall) onOther(target value) value {
	switch method, defined := m.methods[m.name]; {
	case defined:
		return collapse(m.capture(func(f frame) { f.invoke("method "+m.name, method, call{args: positional(m.args)}) }))
	case m.name == "tostring" && len(m.args) == 0:
		return fromText(text(target))
	case m.name == "invokescript" || m.name == "addscript":
		return collapse(m.capture(func(f frame) { f.evaluateText(m.name, m.arg(0)) }))
	case m.ends() && isUnknown(target):
		m.terminate(m.words, list{target})
	}
	m.mayRunBlocks(m.name, m.args)
	for _, arg := range m.args {
		if changed, ok := arg.(reference); ok {
			m.store.Set(slot(changed), blur(m.args))
		}
	}
	return blur(target, m.args)
}

// onCollection has the methods that every value has, and those of lists.
func (m methodCall) onCollection(target value) (value, bool) {
	grows, _ := target.(*object)
	switch {
	case m.name == "where":
		kept := m.where(m.items(target), func(f frame, item value) engine.Status { return f.passes(m.arg(0), item) })
		if mode := strings.ToLower(flat(m.arg(1))); mode == "first" && len(m.args) == 2 {
			kept = firstItems(kept, 1)
		} else if mode != "" {
			kept = uncertain(m.items(target))
		}
		return kept, true
	case m.name == "foreach":
		return bounded(m.capture(func(f frame) { f.forEachObject(f.items(target), m.arg(0), skipItems(m.args, 1)) })), true
	case !is[list](m.plain(target)):
		return nil, false
	case m.name == "contains":
		return boolean(m.contains(target, m.arg(0), true)), true
	case m.name == "toarray" || m.name == "getenumerator" || m.name == "clone":
		return m.items(target), true
	case grows == nil:
		return nil, false
	case m.name == "add" || m.name == "addrange":
		m.setField(grows, itemsField, bounded(slices.Concat(m.items(grows), m.items(m.arg(0)))))
	case m.name == "remove":
		m.setField(grows, itemsField, m.comparison("ne", true, m.items(grows), m.arg(0)))
	default:
		m.setField(grows, itemsField, bounded(uncertain(slices.Concat(m.items(grows), m.args))))
	}
	return unknown, true
}

func (m methodCall) onObject(o *object) value {
	switch o.kind + "." + m.name {
	case "hashtable.add":
		m.setField(o, flat(m.arg(0)), m.arg(1))
		return nil
	case "hashtable.remove":
		m.setField(o, flat(m.arg(0)), nil)
		return nil
	case "hashtable.containskey", "hashtable.contains":
		return each(m.index(o, m.arg(0)), func(v value) value { return m.comparison("ne", false, nil, v) })
	case "hashtable.getenumerator":
		return mapItems(listOf(m.fieldNames(o)), func(key value) value {
			return record("Key", key, "Name", key, "Value", m.field(o, flat(key)))
		})
	case "process.start":
		m.setField(o, itemsField, m.startWith(m.field(o, "startinfo"), nil))
		return true
	case "wscript.shell.run", "wscript.shell.exec":
		return m.startCommandLine(m.arg(0))
	case "wmiclass.create":
		return m.createProcess(m.arg(0))
	case "wmisearcher.get":
		return m.queryWMI("", "", flat(o.text))
	}
	switch o.kind {
	case "process":
		return m.on(m.field(o, itemsField))
	case "regex":
		m.args = slices.Insert(slices.Clone(m.args), min(1, len(m.args)), o.text)
		return m.regex()
	case "encoding":
		return m.encoding(flat(o.text))
	case "operatingsystem":
		m.callOperatingSystem(m.name, m.words)
	}
	return m.onOther(o)
}
