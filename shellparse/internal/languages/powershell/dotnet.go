package powershell

import (
	"encoding/binary"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/powershell/syntax"
)

// static has the static members of the .NET types that scripts use around processes.
func (m methodCall) static(of typeName, isCall bool) value {
	switch {
	case m.name == "new":
		return m.construct(of, m.args)
	case of == "process":
		return m.processStatic()
	case m.onWindows() && (m.name == "generateconsolectrlevent" || m.name == "attachconsole"):
		return m.consoleCall()
	case of == "regex":
		return m.regex()
	case of == "file":
		return m.fileStatic()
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
	case "environment::exit", "environment::failfast":
		m.c.EndShell(engine.ByExit, "[Environment]::"+m.name)
	case "environment::processid":
		return m.variable("pid")
	case "environment::getenvironmentvariable":
		return eachText(m.arg(0), func(name string) value { return m.variable("env:" + name) })
	case "environment::setenvironmentvariable":
		m.setVariable("env:"+flat(m.arg(0)), m.arg(1))
		return nil
	case "datetime::now", "datetime::utcnow":
		return m.c.Processes().Now()
	case "convert::frombase64string":
		return eachText(m.arg(0), func(s string) value { return bytes(fromBase64(s)) })
	case "convert::tobase64string":
		if data, ok := m.arg(0).(bytes); ok {
			return engine.Bounded(interp.Encode(string(data), "base64"))
		}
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
	case "path::combine":
		return path.Join(m.strings(m.args)...)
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
		content, _ := m.context().ReadProduct(file)
		return fromText(content)
	case "readalllines", "readlines":
		return m.readLines(file)
	case "writealltext", "appendalltext":
		m.write(file, text(m.arg(1)), m.name == "appendalltext")
	case "writealllines":
		m.write(file, engine.Text(render(m.items(m.arg(1)))), false)
	case "delete":
		m.context().Remove(file)
	default:
		return unknown
	}
	return nil
}

// onString has the methods of a string that is fully known.
func (m methodCall) onString(s string) value {
	m.c.SpendOn(s)
	first, second := flat(m.arg(0)), flat(m.arg(1))
	if m.name == "split" {
		return m.splitString(s)
	}
	if !engine.Known(first + second) {
		return blur(m.args)
	}
	cutset := strings.Join(m.strings(m.args), "")
	if cutset == "" {
		cutset = " \t\r\n"
	}
	switch m.name {
	case "trim":
		return strings.Trim(s, cutset)
	case "trimstart":
		return strings.TrimLeft(s, cutset)
	case "trimend":
		return strings.TrimRight(s, cutset)
	case "tolower", "tolowerinvariant":
		return strings.ToLower(s)
	case "toupper", "toupperinvariant":
		return strings.ToUpper(s)
	case "replace":
		if first != "" && strings.Count(s, first)*len(second) < engine.MaxValueBytes {
			return engine.Bounded(strings.ReplaceAll(s, first, second))
		}
	case "substring":
		return m.substring([]rune(s))
	}
	return m.searchString(s, first, second)
}

func (m methodCall) searchString(s, wanted, comparison string) value {
	if strings.Contains(strings.ToLower(comparison), "ignorecase") {
		s, wanted = strings.ToLower(s), strings.ToLower(wanted)
	} else if comparison != "" {
		return unknown
	}
	switch m.name {
	case "contains":
		return strings.Contains(s, wanted)
	case "startswith":
		return strings.HasPrefix(s, wanted)
	case "endswith":
		return strings.HasSuffix(s, wanted)
	case "equals":
		return s == wanted
	case "indexof", "lastindexof":
		at := strings.Index(s, wanted)
		if m.name == "lastindexof" {
			at = strings.LastIndex(s, wanted)
		}
		return float64(min(at, len([]rune(s[:max(at, 0)]))))
	}
	return m.onOther(s)
}

func (m methodCall) substring(runes []rune) value {
	start, ok := integer(m.arg(0))
	length, hasLength := integer(m.arg(1))
	if len(m.args) == 1 {
		length = len(runes) - start
	}
	if !ok || !hasLength || start < 0 || length < 0 || start+length > len(runes) {
		return nil
	}
	return string(runes[start : start+length])
}

func (m methodCall) splitString(s string) value {
	separators, options := m.strings(m.arg(0)), strings.ToLower(flat(skipItems(m.args, 1)))
	limited := engine.IsDigits(options)
	if !engine.AllKnown(separators) || options != "" && options != "removeemptyentries" && !limited {
		return blur(m.args)
	}
	for i, separator := range separators {
		separators[i] = regexp.QuoteMeta(separator)
	}
	if strings.Join(separators, "") == "" {
		separators = []string{`\s`}
	}
	parts := m.items(m.split(s, list{strings.Join(separators, "|"), options}, true))
	if options != "" && !limited {
		parts = slices.DeleteFunc(parts, func(part value) bool { return part == "" })
	}
	return parts
}

// regex has the static methods of [regex].
func (m methodCall) regex() value {
	switch m.name {
	case "escape":
		return eachText(m.arg(0), func(s string) value { return engine.Bounded(regexp.QuoteMeta(s)) })
	case "ismatch":
		return boolean(m.test("match", true, m.arg(0), m.arg(1)))
	case "split":
		return m.split(m.arg(0), list{m.arg(1)}, true)
	case "replace":
		return m.replace(m.arg(0), list{m.arg(1), m.arg(2)}, true)
	}
	re := m.compile(flat(m.arg(1)), len(m.args) < 3)
	return eachText(m.arg(0), func(s string) value {
		if m.c.SpendOn(s); re == nil {
			return unknown
		}
		if m.name == "matches" {
			return matchObjects(re, s, true)
		}
		return append(matchObjects(re, s, false), record("Success", false, "Value", ""))[0]
	})
}

// matchObjects lists the first match, or all.
func matchObjects(re *regexp.Regexp, s string, all bool) list {
	const most = 256
	capture := func(group string) value { return openRecord(group, "Value", group, "Success", true) }
	matches := list{}
	for _, groups := range re.FindAllStringSubmatch(s, most) {
		matches = append(matches, openRecord(groups[0], "Value", groups[0], "Success", true, "Groups", groupsOf(re, groups, capture)))
		if !all {
			break
		}
	}
	if len(matches) == most {
		return append(matches, unknown)
	}
	return matches
}

// bytes is an array of bytes kept whole, since scripts only pass it between an encoding and Base64.
type bytes string

func (m methodCall) encoding(name string) value {
	return each(m.arg(0), func(v value) value {
		data, isBytes := v.(bytes)
		switch s := flat(v); {
		case m.name == "getstring" && isBytes && name == "unicode":
			return decodeUTF16(string(data))
		case m.name == "getstring" && isBytes:
			return string(data)
		case m.name != "getbytes" || !engine.Known(s):
			return blur(v)
		case name != "unicode":
			return bytes(s)
		}
		encoded, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(flat(v))))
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
