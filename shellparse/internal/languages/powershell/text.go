package powershell

import (
	"encoding/csv"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

func textCmdlets() []cmdlet {
	return []cmdlet{
		{"select-string", "pattern@ path,literalpath@ simplematch! casesensitive! notmatch! quiet! raw! allmatches! list! noemphasis! context inputobject", selectString},
		{"out-string", "stream! nonewline! width inputobject", func(c cmdletCall) {
			if rendered := c.render(c.objects("inputobject")); c.on("stream") {
				c.emit(c.lines(rendered))
			} else {
				c.put(rendered)
			}
		}},
		{"convertfrom-csv", "inputobject@ header", convertFromCSV},
		{"convertfrom-string", "inputobject@", convertFromString},
		{"convertfrom-stringdata", "stringdata@", convertFromStringData},
		{"convertfrom-json", "inputobject@ ashashtable! depth", convertFromJSON},
	}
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
	sought := pattern(strings.Join(patterns, "|"), c.on("casesensitive"))
	found := c.flatMap(input, func(item value) value {
		return c.eachText(item, func(line string) value { return c.selectLine(sought, line) })
	})
	if c.on("quiet") {
		c.put(boolean(c.truth(array(found))))
	} else {
		c.emit(found)
	}
}

// selectLine is what Select-String gives for one line, which is null if it is left out.
func (c cmdletCall) selectLine(sought interp.Pattern, line string) value {
	matches := c.Search(sought, line, matchObject)
	switch {
	case isUnknown(matches) || c.has("context"):
		return unknown
	case (matches != interp.None) == c.on("notmatch"):
		return interp.None
	case c.on("raw"):
		return line
	case c.on("allmatches"):
		matches = c.SearchAll(sought, line, matchObject)
	}
	info := openRecord("", line, "Line", line, "Matches", array(c.items(matches)))
	if c.has("path") { // its text starts with the file and the line's number
		info.Data = nil
	}
	return info
}

func convertFromCSV(c cmdletCall) {
	input := c.objects("inputobject")
	source := c.render(input)
	reader := csv.NewReader(strings.NewReader(source))
	reader.LazyQuotes, reader.FieldsPerRecord, reader.TrimLeadingSpace = true, -1, true
	c.Context().Spend(len(source) / 16)
	rows, err := reader.ReadAll()
	if err != nil || !engine.Known(source) || len(c.unbound) > 0 {
		c.put(c.blur(source))
		return
	}
	header := c.strings(c.values["header"])
	for _, row := range rows {
		if header == nil {
			header = row
			continue
		}
		cells := interp.Words(row[:min(len(row), len(header))]...)
		for i := range cells {
			cells[i].Key = header[i]
		}
		c.emit(list{{Value: interp.NewObject(tree.Record, cells), Maybe: !interp.AllCertain(input)}})
	}
}

func convertFromString(c cmdletCall) {
	c.emit(mapItems(c.objects("inputobject"), func(line value) value {
		parts := slices.Clone(c.items(c.split(line, interp.Words(`\s+`), true)))
		if !interp.AllCertain(parts) || len(c.unbound) > 0 {
			return c.blur(line)
		}
		for i := range parts {
			parts[i].Key = "P" + strconv.Itoa(i+1)
		}
		return interp.NewObject(tree.Record, parts)
	}))
}

func convertFromStringData(c cmdletCall) {
	c.emit(mapItems(c.objects("stringdata"), func(data value) value {
		return c.eachText(data, func(s string) value {
			var entries list
			for line := range strings.Lines(s) {
				if name, v, assigns := strings.Cut(line, "="); assigns && !strings.HasPrefix(strings.TrimSpace(name), "#") {
					entries = append(entries, item{Key: strings.TrimSpace(name), Value: strings.TrimSpace(v)})
				}
			}
			return interp.NewObject(tree.Dict, entries)
		})
	}))
}

func convertFromJSON(c cmdletCall) {
	source := strings.TrimPrefix(c.render(c.objects("inputobject")), "\ufeff")
	c.Isolated(func() { c.put(c.ParseJSON(source, tree.Record)) }) // its error does not end the script
}
