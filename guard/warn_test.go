package guard

import (
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
)

func TestAWarningIsLoggedAndDeniesNothing(t *testing.T) {
	const rule = `package p
warn contains {"effect": i, "message": e.words} if some i, e in input.effects`
	f := newFixture(t, "linux", map[string]string{"user/policy/p.rego": rule})
	allowed := f.check("kill 4377")
	denied := f.check("kill 4120")
	if allowed.Denied() || len(allowed.PolicyWarnings) != 1 || len(denied.Denials) != 1 || len(denied.PolicyWarnings) != 1 {
		t.Fatalf("got %+v and %+v", allowed, denied)
	}
	f.write("user/policy/p.rego", rule+"\n")
	f.check("kill 4377")

	records, _, err := decisionlog.Log{Dir: f.path("state")}.Read(decisionlog.Query{})
	testenv.Must(t, err)
	if w := records[0].PolicyWarnings[0]; w.Rule != "user/p" || w.Message != "kill 4377" || *w.Effect != 0 {
		t.Errorf("logged %+v", w)
	}
	if records[0].PolicyDigest != records[1].PolicyDigest || records[0].PolicyDigest == records[2].PolicyDigest {
		t.Error("the digest does not follow the policy")
	}
}

func TestAHelperNamedWarnChangesNoVerdict(t *testing.T) {
	const deny = "package p\ndeny contains \"no\" if input.effects[_].signal == \"HUP\"\n"
	for name, c := range map[string]struct{ helper, trouble string }{
		"a function":     {`warn(x) := concat("", ["careful: ", x])`, ""},
		"with functions": {`warn.about(x) := x`, ""},
		"a constant":     {`warn := "careful"`, ""},
		"a conflict":     {"warn := 1 if input.version\nwarn := 2 if input.version", "p.rego:4"},
		"without end":    {"n := numbers.range(1, 1000)\nwarn if { some a in n; some b in n; some c in n; a + b + c < 0 }", "a warn rule failed"},
	} {
		t.Run(name, func(t *testing.T) {
			if name == "without end" {
				testenv.Slow(t)
			}
			f := newFixture(t, "linux", map[string]string{"user/policy/p.rego": deny + c.helper})
			d := f.check("kill 4377")
			troubles := strings.Join(d.Warnings, "\n")
			if d.Denied() || len(d.Failures) > 0 || !strings.Contains(troubles, c.trouble) || c.trouble == "" && troubles != "" {
				t.Errorf("got %+v", d)
			}
			if d := f.check("kill -HUP 4377"); len(d.Denials) != 1 || d.Denials[0].Rule != "user/p" {
				t.Errorf("got %+v", d)
			}
		})
	}
}
