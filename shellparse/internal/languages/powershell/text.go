package powershell

import (
	"encoding/csv"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

const maxJSONDepth = 12

func textCmdlet(name string) cmdlet {
	switch name {
	case "select-string":
		return cmdlet{"pattern@ path,literalpath@ simplematch! casesensitive! notmatch! quiet! raw! allmatches! list! noemphasis! context inputobject", selectString}
	case "out-string":
		return cmdlet{"stream! nonewline! width inputobject", func(c cmdletCall) {
			if rendered := render(c.objects("inputobject")); c.on("stream") {
				c.emit(lines(rendered)...)
			} else {
				c.emit(rendered)
			}
		}}
	case "convertfrom-csv":
		return cmdlet{"inputobject@ header", convertFromCSV}
	case "convertfrom-string":
		return cmdlet{"inputobject@", convertFromString}
	case "convertfrom-stringdata":
		return cmdlet{"stringdata@", convertFromStringData}
	case "convertfrom-json":
		return cmdlet{"inputobject@ ashashtable! depth", convertFromJSON}
	}
	return cmdlet{}
}

func selectString(c cmdletCall) {
	patterns, input := c.strings(c.values["pattern"]), c.objects("inputobject")
	for _, file := range c.paths() {
		input = slices.Concat(input, c.readLines(file))
	}
	for i, pattern := range patterns {
		if c.on("simplematch") {
			patterns[i] = regexp.QuoteMeta(pattern)
		}
	}
	re := c.compile(strings.Join(patterns, "|"), c.on("casesensitive"))
	found := c.flatMap(input, func(item value) value {
		return eachText(item, func(line string) value {
			c.c.SpendOn(line)
			switch {
			case re == nil || c.has("context"):
				return unknown
			case re.MatchString(line) == c.on("notmatch"):
				return nil
			case c.on("raw"):
				return line
			}
			info := openRecord(line, "Line", line, "Matches", matchObjects(re, line, c.on("allmatches")))
			if c.has("path") { // its text starts with the file and the line's number
				info.text = nil
			}
			return info
		})
	})
	if c.on("quiet") {
		c.emit(boolean(truth(found)))
	} else {
		c.emit(found...)
	}
}

func convertFromCSV(c cmdletCall) {
	input := c.objects("inputobject")
	source := render(input)
	reader := csv.NewReader(strings.NewReader(source))
	reader.LazyQuotes, reader.FieldsPerRecord, reader.TrimLeadingSpace = true, -1, true
	c.c.Spend(len(source) / 16)
	rows, err := reader.ReadAll()
	if err != nil || !engine.Known(source) || len(c.unbound) > 0 {
		c.emit(blur(source))
		return
	}
	header, present := c.strings(c.values["header"]), sure(allCertain(input))
	for _, row := range rows {
		if header == nil {
			header = row
			continue
		}
		o := record()
		for i, cell := range row[:min(len(row), len(header))] {
			o.add(header[i], cell)
		}
		c.emit(keep(nil, o, present)...)
	}
}

func convertFromString(c cmdletCall) {
	c.emit(mapItems(c.objects("inputobject"), func(line value) value {
		parts, known := c.split(line, list{`\s+`}, true).(list)
		if !known || len(c.unbound) > 0 {
			return blur(line)
		}
		o := record()
		for i, part := range parts {
			o.add("P"+strconv.Itoa(i+1), part)
		}
		return o
	})...)
}

func convertFromStringData(c cmdletCall) {
	c.emit(mapItems(c.objects("stringdata"), func(data value) value {
		return eachText(data, func(s string) value {
			table := &object{kind: hashtable}
			for _, line := range c.strings(lines(s)) {
				if name, v, assigns := strings.Cut(line, "="); assigns && !strings.HasPrefix(strings.TrimSpace(name), "#") {
					table.add(strings.TrimSpace(name), strings.TrimSpace(v))
				}
			}
			return table
		})
	})...)
}

func convertFromJSON(c cmdletCall) {
	source := render(c.objects("inputobject"))
	c.c.Spend(len(source) / 16)
	var decoded any
	if !engine.Known(source) {
		c.emit(blur(source))
	} else if json.Unmarshal([]byte(strings.TrimPrefix(source, "\ufeff")), &decoded) == nil {
		c.emit(c.items(fromJSON(decoded, 0))...)
	}
}

func fromJSON(decoded any, depth int) value {
	if depth > maxJSONDepth {
		return unknown
	}
	switch decoded := decoded.(type) {
	case []any:
		return mapItems(decoded, func(item value) value { return fromJSON(item, depth+1) })
	case map[string]any:
		o := record()
		for _, name := range slices.Sorted(maps.Keys(decoded)) {
			o.add(name, fromJSON(decoded[name], depth+1))
		}
		return o
	}
	return decoded
}
