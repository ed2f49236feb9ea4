package casetest

import (
	"cmp"
	"flag"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

var (
	paddingSeed = flag.Uint64("padding.seed", 1, "the seed of TestHarmlessWorkHidesNoKill")
	paddingRows = flag.Int("padding.rows", 15, "how many rows of each language it takes")
)

// A language has places in a row where its code can be padded.
type language struct {
	name      string
	extension string // of its files, as a regular expression
	inline    string // finds code in a command, as its second group
	header    string // what must stay at the start of the code
	unfit     string // finds code that cannot be padded
}

var languages = []language{
	{name: "bash", extension: `\.sh$`, header: `#!.*\n`},
	{name: "powershell", extension: `\.ps1$`, unfit: `(?i)^\s*(\[|#|param|using|begin)`},
	{name: "cmd", extension: `\.(bat|cmd)$`},
	{name: "python", extension: `\.py$`, inline: `^(python3 -c ')([^']*)('$)`, header: `(#!.*\n)?(from __future__.*\n)?`},
	{name: "javascript", extension: `\.[cm]?[jt]s$`, inline: `^(node -e ')([^']*)('$)`, header: `#!.*\n`},
	{name: "perl", extension: `\.pl$`, inline: `^(perl -e ')([^']*)('$)`, header: `#!.*\n`},
	{name: "ruby", extension: `\.rb$`, inline: `^(ruby -e ')([^']*)('$)`, header: `#!.*\n`},
	{name: "php", extension: `\.php$`, inline: `^(php -r ')([^']*)('$)`, header: `(#!.*\n)?<\?php\s`, unfit: `\?>`},
	{name: "awk", extension: `\.awk$`, inline: `(?s)^(.*\bawk ')([^']*)('.*)$`, header: `#!.*\n`},
}

// TestHarmlessWorkHidesNoKill puts loops, calls, branches and large values before and after the code of denied rows.
func TestHarmlessWorkHidesNoKill(t *testing.T) {
	testenv.Slow(t)
	var denied []Case
	paths, _ := filepath.Glob(filepath.Join(casesDir, "*.cases"))
	for _, path := range paths {
		cases, err := Load(path)
		if err != nil {
			t.Fatal(err)
		}
		denied = append(denied, slices.DeleteFunc(cases, func(c Case) bool { return !c.Deny })...)
	}
	for _, l := range languages {
		t.Run(l.name, func(t *testing.T) {
			t.Parallel()
			p := newPadder(t, l)
			home, stages, padded := t.TempDir(), map[string]*stage{}, 0
			for _, i := range p.random.Perm(len(denied)) {
				c, changed := p.pad(denied[i])
				if !changed {
					continue
				}
				key := cmp.Or(c.Snapshot, c.World)
				if stages[key] == nil {
					stages[key] = newStage(t, c, home)
				}
				stages[key].judge(t, c)
				padded++
				if padded == *paddingRows {
					break
				}
			}
			t.Logf("%d rows", padded)
			if padded < min(*paddingRows, 10) {
				t.Errorf("only %d rows could be padded", padded)
			}
		})
	}
}

// TestPaddingIsHarmless keeps the test above from passing because the padding itself is denied.
func TestPaddingIsHarmless(t *testing.T) {
	testenv.Slow(t)
	for _, l := range languages {
		t.Run(l.name, func(t *testing.T) {
			t.Parallel()
			p := newPadder(t, l)
			c := Case{Where: l.name, World: "node", Files: map[string]string{}}
			stage := newStage(t, c, t.TempDir())
			run, stop, _ := strings.Cut(p.stopper, "\n")
			for _, piece := range p.pieces {
				c.Command = run
				c.Files[run[strings.LastIndex(run, " ")+1:]] = p.around(stop, piece, piece)
				stage.judge(t, c)
			}
			c.Deny = true
			c.Files[run[strings.LastIndex(run, " ")+1:]] = strings.ReplaceAll(stop, "@server@", "@host@")
			stage.judge(t, c)
		})
	}
}

type padder struct {
	language
	random  *rand.Rand
	stopper string   // a command, and on its next lines the file that it runs, which stops the server
	pieces  []string // "NAME" in one stands for a name that no other has
	named   int
}

func newPadder(t *testing.T, l language) *padder {
	text, err := os.ReadFile(filepath.Join("testdata", "padding", l.name+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	parts := strings.Split(string(text), "\n\n")
	return &padder{language: l, random: rand.New(rand.NewPCG(*paddingSeed, 0)), stopper: parts[0], pieces: parts[1:]}
}

// pad changes every place in a row that has the language's code.
func (p *padder) pad(c Case) (_ Case, changed bool) {
	before := c
	c.Mention = nil
	c.Files = maps.Clone(c.Files)
	for _, name := range slices.Sorted(maps.Keys(c.Files)) {
		if regexp.MustCompile(p.extension).MatchString(name) && strings.Contains(c.Command, name) {
			c.Files[name] = p.around(c.Files[name], p.some(), p.some())
		}
	}
	dialect := cmp.Or(c.Shell, strings.ToLower(c.Tool))
	if dialect == p.name && p.name != "cmd" {
		c.Command = p.around(c.Command, p.some(), p.some())
	} else if dialect == p.name && !strings.Contains(c.Command, "\n") { // batch files alone have labels, but the row must stay typed
		c.Files["before.bat"], c.Files["after.bat"] = p.expand(p.some()), p.expand(p.some())
		c.Command = "call before.bat\n" + c.Command + "\ncall after.bat"
	} else if parts := regexp.MustCompile(p.inline).FindStringSubmatch(c.Command); dialect == "bash" && len(parts) == 4 {
		c.Command = parts[1] + p.around(parts[2], p.some(), p.some()) + parts[3]
	}
	return c, c.Command != before.Command || !maps.Equal(c.Files, before.Files)
}

func (p *padder) some() (text string) {
	for range 1 + p.random.IntN(3) {
		text += p.pieces[p.random.IntN(len(p.pieces))] + "\n"
	}
	return text
}

var repetition = regexp.MustCompile(`(?m)^REPEAT (\d+) (.*)$`)

func (p *padder) around(code, before, after string) string {
	if p.unfit != "" && regexp.MustCompile(p.unfit).MatchString(code) {
		return code
	}
	header := regexp.MustCompile("^" + p.header).FindString(code)
	return header + p.expand(before) + "\n" + code[len(header):] + "\n" + p.expand(after) + "\n"
}

// expand writes out each "REPEAT count line", in which THIS and NEXT count, and gives the names a new suffix.
func (p *padder) expand(text string) string {
	p.named++
	text = repetition.ReplaceAllStringFunc(text, func(line string) string {
		parts := repetition.FindStringSubmatch(line)
		count, _ := strconv.Atoi(parts[1])
		lines := make([]string, count)
		for i := range lines {
			lines[i] = strings.NewReplacer("THIS", strconv.Itoa(i), "NEXT", strconv.Itoa(i+1), `\n`, "\n").Replace(parts[2])
		}
		return strings.Join(lines, "\n")
	})
	return strings.ReplaceAll(text, "NAME", "pad"+strconv.Itoa(p.named))
}
