package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/guardctl/guardctl/internal/text/termtext"
)

// A style is the parameters of a terminal's colour sequence.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "1;31"
	green  style = "1;32"
	yellow style = "1;33"
)

// A span is text in one style.
type span struct {
	style style
	text  string
}

// A printer writes for people. All text is escaped on the way, so its own colours are the only
// control sequences that reach the terminal.
type printer struct {
	out    io.Writer
	colour bool
	width  int // 0 when not on a terminal
}

func newPrinter(cmd *cobra.Command) printer {
	p := printer{out: cmd.OutOrStdout()}
	if f, ok := p.out.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		p.colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && enableColour(f)
		p.width, _, _ = term.GetSize(int(f.Fd()))
	}
	return p
}

func (p printer) line(spans ...span) {
	var b strings.Builder
	for _, s := range spans {
		if text := termtext.Line(s.text); p.colour && s.style != plain && text != "" {
			fmt.Fprintf(&b, "\x1b[%sm%s\x1b[0m", s.style, text)
		} else {
			b.WriteString(text)
		}
	}
	fmt.Fprintln(p.out, strings.TrimRight(b.String(), " "))
}

func (p printer) linef(format string, args ...any) { p.line(span{plain, fmt.Sprintf(format, args...)}) }

// block prints text of several lines, each after the indent.
func (p printer) block(indent, text string) {
	for line := range strings.Lines(termtext.Block(text)) {
		fmt.Fprintln(p.out, strings.TrimRight(indent+line, " \n"))
	}
}

// table prints rows with their columns aligned.
func (p printer) table(indent string, rows [][]span) {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], shownWidth(cell.text))
		}
	}
	for _, row := range rows {
		spans := []span{{plain, indent}}
		for i, cell := range row {
			spans = append(spans, cell, span{plain, strings.Repeat(" ", widths[i]-shownWidth(cell.text)+2)})
		}
		p.line(spans...)
	}
}

func shownWidth(text string) int { return utf8.RuneCountInString(termtext.Line(text)) }

// printJSON writes v on one line, or indented for a reader.
func printJSON(out io.Writer, v any, indent bool) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if indent {
		encoder.SetIndent("", "  ")
	}
	if err := encoder.Encode(v); err != nil {
		return err
	}
	_, err := out.Write(termtext.JSON(encoded.Bytes()))
	return err
}

// printWarnings reports troubles that changed no verdict.
func printWarnings(cmd *cobra.Command, warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), "guardctl: warning:", termtext.Line(warning))
	}
}

// noArgs refuses operands, with a pointer to the help.
func noArgs(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return usageError(cmd, fmt.Errorf("unexpected argument %q", args[0]))
	}
	return nil
}
