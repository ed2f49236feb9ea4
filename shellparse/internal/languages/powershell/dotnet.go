package powershell

import (
	"math"
	"path"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/powershell/syntax"
)

// static has the static members of the .NET types that scripts use around processes.
func (m methodCall) static(of typeName, isCall bool) value {
	switch {
	case m.name == "new":
		return m.construct(of, m.args)
	case of == "process":
		return m.processStatic()
	case of == "regex":
		return m.regex()
	case of == "file":
		return m.fileStatic()
	case of == "math":
		return m.mathStatic()
	case of == "encoding":
		return &object{kind: "encoding", text: m.name, open: true}
	case of == "stringsplitoptions" || of == "stringcomparison":
		return m.name
	case m.name == "parse", of == "convert" && strings.HasPrefix(m.name, "toint") && len(m.args) == 1:
		return m.cast(strings.Replace(string(of), "convert", "int", 1), m.arg(0))
	case m.name == "tryparse" && strings.Contains(string(of), "int"):
		parsed := m.cast(string(of), m.arg(0))
		if result, ok := m.arg(1).(reference); ok {
			m.store.Set(slot(result), parsed)
		}
		return m.comparison("ne", false, nil, parsed)
	}
	switch string(of) + "::" + m.name {
	case "environment::processid":
		return m.variable("pid")
	case "environment::newline":
		return "\n"
	case "environment::username":
		return m.c.Self.User()
	case "environment::getenvironmentvariable":
		return eachText(m.arg(0), func(name string) value { return m.variable("env:" + name) })
	case "environment::setenvironmentvariable":
		m.setVariable("env:"+flat(m.arg(0)), m.arg(1))
		return nil
	case "datetime::now", "datetime::utcnow":
		return m.c.Processes().Now()
	case "convert::frombase64string":
		return fromBase64(m.arg(0))
	case "convert::tobase64string":
		return toBase64(m.arg(0))
	case "scriptblock::create":
		return each(fromText(text(m.arg(0))), func(source value) value { return m.compileBlock(flat(source)) })
	case "string::empty":
		return ""
	case "string::isnullorempty":
		return boolean(truth(fromText(text(m.arg(0)))).Not())
	case "string::isnullorwhitespace":
		return eachText(m.arg(0), func(s string) value { return strings.TrimSpace(s) == "" })
	case "string::join":
		return m.binary("join", m.flatMap(skipItems(m.args, 1), func(v value) value { return v }), m.arg(0))
	case "string::format":
		return m.binary("f", m.arg(0), skipItems(m.args, 1))
	case "path::combine":
		return path.Join(m.strings(m.args)...)
	}
	if unit := timeUnit(strings.TrimPrefix(m.name, "from")); of == "timespan" && unit != 0 {
		return spanOf(m.arg(0), unit)
	}
	if !isCall {
		return unknown
	}
	if _, defined := m.methods[m.name]; m.name == "kill" && len(m.args) == 2 && !defined && !m.onWindows() { // libc's, through Add-Type
		if signal, valid := m.c.ParseSignal(flat(m.arg(1))); valid {
			m.c.ReportPIDs(engine.Hit{Signal: signal, Words: m.words}, m.strings(m.arg(0))...)
		}
	}
	return m.onOther(of)
}

func (f frame) compileBlock(source string) value {
	f.c.SpendOn(source)
	block, err := syntax.Parse(f.c.Own(source))
	if err != nil {
		f.c.Unparsed(sourceOf(source), err)
		return unknown
	}
	return closure{block, f.c.Home()}
}

func (f frame) construct(of typeName, args list) value {
	switch of {
	case "list", "arraylist", "hashset":
		return newCollection(list{})
	case "hashtable", "dictionary":
		return &object{kind: hashtable}
	case "psobject", "pscustomobject", "object":
		return record()
	case "processstartinfo":
		return record("FileName", itemAt(args, 0), "Arguments", itemAt(args, 1), "ArgumentList", newCollection(list{}))
	case "process":
		o := record("StartInfo", f.construct("processstartinfo", nil))
		o.kind = "process"
		return o
	case "regex":
		return f.cast("regex", itemAt(args, 0))
	case "managementobjectsearcher":
		return f.cast("wmisearcher", itemAt(args, -1))
	}
	if constructor, defined := f.methods[string(of)]; defined {
		f.capture(func(f frame) { f.invoke("class "+string(of), constructor, call{args: positional(args)}) })
	}
	f.mayRunBlocks(string(of), args)
	// An object of a known type is no process, whatever its methods are called.
	return &object{kind: string(of), open: true}
}

func (m methodCall) fileStatic() value {
	file := m.path(flat(m.arg(0)))
	switch m.name {
	case "exists":
		return boolean(m.context().Presence(file))
	case "readalltext":
		content, _ := m.context().ReadFile(file)
		return fromText(content)
	case "readalllines", "readlines":
		return m.readLines(file)
	case "writealltext":
		m.write(file, text(m.arg(1)), false)
	case "appendalltext":
		m.write(file, text(m.arg(1)), true)
	case "writealllines":
		m.write(file, engine.Text(render(m.items(m.arg(1)))), false)
	case "delete":
		m.context().Remove(file)
	default:
		return unknown
	}
	return nil
}

func (m methodCall) mathStatic() value {
	a, aOK := number(m.arg(0))
	b, bOK := number(m.arg(1))
	switch {
	case !aOK || !bOK:
	case m.name == "max":
		return max(a, b)
	case m.name == "min":
		return min(a, b)
	case m.name == "abs":
		return math.Abs(a)
	case m.name == "floor":
		return math.Floor(a)
	case m.name == "round" && b == 0:
		return math.RoundToEven(a)
	}
	return blur(m.args)
}
