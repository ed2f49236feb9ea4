package powershell

import (
	"encoding/binary"
	"path"
	"regexp"
	"strings"
	"unicode/utf16"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/loose"
	"github.com/guardctl/guardctl/shellparse/internal/languages/powershell/syntax"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// static has the static members of the .NET types that scripts use around processes.
func (m methodCall) static(of typeName, isCall bool) value {
	switch {
	case m.name == "new":
		return m.construct(of)
	case of == "process":
		return m.processStatic()
	case m.onWindows() && (m.name == "generateconsolectrlevent" || m.name == "attachconsole"):
		return m.consoleCall()
	case of == "regex":
		return m.regex()
	case of == "file":
		return m.fileStatic()
	case of == "encoding":
		return openRecord("encoding", m.name)
	case of == "stringsplitoptions" || of == "stringcomparison":
		return m.name
	case m.name == "parse", of == "convert" && strings.HasPrefix(m.name, "toint") && len(m.args) == 1:
		return m.cast(strings.Replace(string(of), "convert", "int", 1), m.arg(0))
	case m.name == "tryparse" && strings.Contains(string(of), "int"):
		parsed := m.cast(string(of), m.arg(0))
		if result, ok := m.arg(1).(slot); ok {
			m.set(result, parsed)
		}
		return boolean(m.Equal(parsed, interp.None).Not())
	}
	switch string(of) + "::" + m.name {
	case "environment::exit", "environment::failfast":
		m.Context().EndShell(engine.ByExit, "[Environment]::"+m.name)
	case "environment::processid":
		return m.variable("pid")
	case "environment::getenvironmentvariable":
		return m.eachText(m.arg(0), func(name string) value { return m.variable("env:" + name) })
	case "environment::setenvironmentvariable":
		m.setVariable("env:"+m.flat(m.arg(0)), m.arg(1))
		return nil
	case "datetime::now", "datetime::utcnow":
		return m.Context().Processes().Now()
	case "convert::frombase64string":
		return m.eachText(m.arg(0), func(s string) value { return bytes(fromBase64(s)) })
	case "convert::tobase64string":
		if data, ok := m.arg(0).(bytes); ok {
			return engine.Bounded(interp.Encode(string(data), "base64"))
		}
	case "scriptblock::create":
		return interp.Map(m.text(m.arg(0)), func(source value) value { return m.compileBlock(m.Text(source)) })
	case "string::empty":
		return ""
	case "string::isnullorempty":
		return boolean(m.truth(m.text(m.arg(0))).Not())
	case "string::isnullorwhitespace":
		return m.eachText(m.arg(0), func(s string) value { return strings.TrimSpace(s) == "" })
	case "string::join":
		return m.join(m.flatten(m.skipItems(interp.Words(m.args...), 1)), m.flat(m.arg(0)))
	case "path::combine":
		return path.Join(m.texts()...)
	}
	if !isCall {
		return unknown
	}
	if m.name == "kill" && len(m.args) == 2 && m.variable("global:method:kill") == interp.None && !m.onWindows() { // libc's, through Add-Type
		if signal, valid := m.Context().ParseSignal(m.flat(m.arg(1))); valid {
			m.Context().ReportPIDs(engine.Hit{Signal: signal, Words: m.words}, m.strings(m.arg(0))...)
		}
	}
	return m.onOther(of)
}

func (f frame) compileBlock(source string) value {
	f.Context().SpendOn(source)
	block, err := syntax.Parse(f.Context().Own(source))
	if err != nil {
		f.Context().Unparsed(sourceOf(source), err)
		return unknown
	}
	return closure{block, f.Context().Home()}
}

func (m methodCall) construct(of typeName) value {
	switch of {
	case "list", "arraylist", "hashset":
		return interp.Array(nil)
	case "hashtable", "dictionary":
		return interp.NewObject(tree.Dict, nil)
	case "psobject", "pscustomobject", "object":
		return interp.NewRecord()
	case "processstartinfo":
		return interp.NewRecord("FileName", m.arg(0), "Arguments", m.arg(1), "ArgumentList", interp.Array(nil))
	case "process":
		return openRecord("process", nil, "StartInfo", m.construct("processstartinfo"))
	case "managementobjectsearcher":
		return m.cast("wmisearcher", m.arg(-1))
	}
	m.name = string(of)
	m.onOther(of) // a class's constructor, or the blocks that it is given
	// An object of a known type is no process, whatever its methods are called.
	return openRecord(string(of), nil)
}

// texts lists all that the arguments hold.
func (m methodCall) texts() []string { return m.strings(interp.NewList(m.args...)) }

func (m methodCall) fileStatic() value {
	file := m.path(m.flat(m.arg(0)))
	switch m.name {
	case "exists":
		return boolean(m.context().Presence(file))
	case "readalltext":
		content, _ := m.context().ReadProduct(file)
		return interp.FromCore(content)
	case "readalllines", "readlines":
		return array(m.readLines(file))
	case "writealltext", "appendalltext":
		m.write(file, m.arg(1), m.name == "appendalltext")
	case "writealllines":
		m.write(file, m.render(m.items(m.arg(1))), false)
	case "delete":
		m.context().Remove(file)
	default:
		return unknown
	}
	return nil
}

// onString has the methods of a string that is fully known.
func (m methodCall) onString(s string) value {
	shared := func(name string, args ...value) value {
		return m.Call(loose.Function(name), append([]value{s}, args...)...)
	}
	if !engine.AllKnown(m.texts()) {
		return m.blur(m.args...)
	}
	first, second := m.flat(m.arg(0)), m.flat(m.arg(1))
	switch m.name {
	case "split":
		return m.splitString(s)
	case "trim", "trimstart", "trimend":
		return shared(m.name, strings.Join(m.texts(), ""))
	case "tolower", "tolowerinvariant", "toupper", "toupperinvariant":
		return shared(strings.TrimSuffix(m.name, "invariant"))
	case "replace":
		return interp.Replace(s, first, second, -1)
	case "substring":
		return shared("substr", m.cast("int", m.arg(0)), interp.Numeric(m.arg(1)))
	case "contains", "startswith", "endswith", "equals", "indexof", "lastindexof":
		if strings.Contains(strings.ToLower(second), "ignorecase") {
			s, first = strings.ToLower(s), strings.ToLower(first)
		} else if second != "" {
			return unknown
		}
		return shared(m.name, first)
	}
	return m.onOther(s)
}

func (m methodCall) splitString(s string) value {
	separators := m.strings(m.arg(0))
	options := strings.ToLower(m.flat(array(m.skipItems(interp.Words(m.args...), 1))))
	for i, separator := range separators {
		separators[i] = regexp.QuoteMeta(separator)
	}
	if strings.Join(separators, "") == "" {
		separators = []string{`\s`}
	}
	parts := m.split(s, interp.Words(strings.Join(separators, "|"), options), true)
	switch {
	case options == "removeemptyentries":
		return m.comparison("ne", true, parts, "")
	case options == "" || engine.IsDigits(options):
		return parts
	}
	return unknown
}

// regex has the static methods of [regex].
func (m methodCall) regex() value {
	switch m.name {
	case "escape":
		return m.eachText(m.arg(0), func(s string) value { return engine.Bounded(regexp.QuoteMeta(s)) })
	case "ismatch":
		return boolean(m.test("match", true, m.arg(0), m.arg(1)))
	case "split":
		return m.split(m.arg(0), interp.Words(m.arg(1)), true)
	case "replace":
		return m.replace(m.arg(0), interp.Words(m.arg(1), m.arg(2)), true)
	}
	sought := pattern(m.flat(m.arg(1)), len(m.args) < 3)
	return m.eachText(m.arg(0), func(s string) value {
		if m.name == "matches" {
			return m.SearchAll(sought, s, matchObject)
		} else if first := m.Search(sought, s, matchObject); first != interp.None {
			return first
		}
		return interp.NewRecord("Success", false, "Value", "")
	})
}

func matchObject(match interp.Match) value {
	capture := func(text value) value { return openRecord("", text, "Value", text, "Success", text != interp.None) }
	groups := interp.NewObject(tree.Record, mapItems(groupsOf(match), capture))
	groups.Tag = "groups"
	return openRecord("", match.Groups[0], "Value", match.Groups[0], "Success", true, "Groups", groups)
}

// bytes is an array of bytes kept whole, since scripts only pass it between an encoding and Base64.
type bytes string

func (m methodCall) encoding(name string) value {
	return interp.Map(m.arg(0), func(v value) value {
		data, isBytes := v.(bytes)
		switch s := m.flat(v); {
		case m.name == "getstring" && isBytes && name == "unicode":
			return decodeUTF16(string(data))
		case m.name == "getstring" && isBytes:
			return string(data)
		case m.name != "getbytes" || !engine.Known(s):
			return m.blur(v)
		case name != "unicode":
			return bytes(s)
		}
		encoded, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(m.flat(v))))
		return bytes(encoded)
	})
}

func fromBase64(encoded string) string {
	return interp.Decode(strings.Join(strings.Fields(encoded), ""), "base64")
}

func decodeUTF16(data string) string {
	if !engine.Known(data) {
		return data
	}
	return strings.TrimPrefix(engine.DecodeUTF16([]byte(data)), "\ufeff")
}
