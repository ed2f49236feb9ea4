package filters_test

import (
	"strings"
	"testing"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/toolcheck"
	"github.com/guardctl/guardctl/topology"
)

var files = map[string]string{
	"ps":  "  PID CMD\n    7 node cli.js\n   42 Node x\n  100 nodemon a.js\n    9 python3 -m http\n",
	"ss":  "LISTEN *:3000 users:((\"node\",pid=42,fd=3),(\"sh\",pid=7,fd=3))\nLISTEN *:30001 users:((\"py\",pid=9,fd=4))\n",
	"n":   "1\n2\n3\n4\n5\n",
	"cmd": "a\nnode\x00server.js\x00",
}

func TestKnownInput(t *testing.T) {
	toolcheck.Table(t, "testdata/known.txt", files, "rg", "column", "rev", "xxd", "strings")
}

func TestUnknownInput(t *testing.T) { toolcheck.ModelTable(t, "testdata/unknown.txt", topology.Linux) }

func FuzzGrep(f *testing.F) {
	f.Add("-oP", `(?<=pid=)\d+(?!x)|(a)\K.`, "pid=42 aab\n")
	f.Add("-wEnC1", `a+|[[:digit:]]{2}`, "x\naa 12\n"+engine.Unknown)
	f.Fuzz(func(t *testing.T, options, pattern, input string) {
		toolcheck.Survives(t, input, "grep", options, "-e", pattern)
		toolcheck.Survives(t, input, "rg", "-r", options, "-e", pattern)
	})
}

func FuzzSed(f *testing.F) {
	f.Add(`:a;N;$!ba;s/\n/ /2g;y/ab/cd/`, "a\nb\nc\n")
	f.Add(`/[/]/,+2{s|\(.\)|\U\1&|pe;x;G;D};2a\ x`, "/\n"+engine.Unknown+"\n")
	f.Add(`:a;s/.*/&&/;ba`, "x\n")
	f.Fuzz(func(t *testing.T, script, input string) { toolcheck.Survives(t, input, "sed", "-e", script) })
}

func FuzzArguments(f *testing.F) {
	names := strings.Fields("cut tr head tail sort uniq wc rev tac paste dos2unix column comm strings seq expr basename dirname base64 xxd")
	for i, args := range []string{"-d: -f1,3-", "-cs a-z[:digit:] [x*]", "-n -2", "-c +2", "-t: -k2,3nr -u"} {
		f.Add(uint8(i), args, "b:2\na:1\n")
	}
	f.Add(uint8(15), `42/x : \([0-9]*\)`, "")
	f.Fuzz(func(t *testing.T, which uint8, args, input string) {
		toolcheck.Survives(t, input, append([]string{names[int(which)%len(names)]}, strings.Split(args, " ")...)...)
	})
}
