package engine

import (
	"strings"
	"testing"
)

func TestParseDotenv(t *testing.T) {
	c := Context{Env: MapEnv{"SET": "outer"}, m: NewMachine(t.Context(), "", Settings{})}
	for _, test := range []struct {
		content Value
		want    string
	}{
		{Text("\ufeffA=1\r\nexport B = 2 # two\r# C=3\n\nD\nnot a name=4"), "A=1 B=2"},
		{Text("A=1\nA=2"), "A=2"},
		{Text(`A="x # \"y\"" # z` + "\nB='$SET'\nC=`c`\nD=\nE= # none"), `A=x # "y" B=$SET C=c D= E=`},
		{Text("KEY=\"a\nB=1\n\"\nC=\"open\nD=2"), "C=\"open D=2 KEY=a\nB=1\n"},
		{Text("A=4\nB=${A}0$A\nC=${NONE:-7}${A:-8}\nD=\"$NONE $\""), "A=4 B=404 C=74 D= $"},
		{Text("SET=inner\nA=${SET}"), "A=outer SET=inner"},
		{Text("A=$(cat port)\nB=${A:+x}\nC=${NONE:-${A}}"), "A=… B=… C=…"},
		{Text("A=1\n" + Unknown), "A=1 …=…"},
		{OneOf("A=1\nB=1", "A=2"), "A=1|2 B=1?"},
	} {
		var got []string
		for _, setting := range c.ParseDotenv(test.content, false) {
			text := setting.Name + "=" + strings.Join(setting.Value.Alternatives(), "|")
			if setting.Maybe {
				text += "?"
			}
			got = append(got, Display(text))
		}
		if got := strings.Join(got, " "); got != test.want {
			t.Errorf("%q: got %q, want %q", test.content.Alternatives(), got, test.want)
		}
	}
}
