package compat

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/agenttest"
	"github.com/guardctl/guardctl/internal/dev/testenv"
)

// A machine has a release's programs on its PATH until it is upgraded. The test is its PID 1, and the runtime of each hook.
type machine struct {
	*agenttest.Agent
	t        *testing.T
	bin      string
	released string // the directory of the release's programs, which stays
	current  string
	source   string // the release's files
}

func withMachine(t *testing.T, r release, runtime string, test func(m *machine)) {
	t.Helper()
	agenttest.Need(t)
	m := &machine{t: t, released: r.programs(t), current: currentPrograms(t), source: r.source(t)}
	t.Parallel()
	if !testenv.InNamespaces(t) {
		return
	}
	var err error
	m.bin, err = os.MkdirTemp(os.Getenv(scratchVar), "bin")
	testenv.Must(t, err)
	m.use(m.released)
	m.Agent = agenttest.New(t, runtime, m.bin)
	test(m)
}

// upgrade puts this checkout's programs in the place of the release's.
func (m *machine) upgrade() { m.use(m.current) }

func (m *machine) use(programs string) {
	for _, name := range []string{"guardctl", "guardhook"} {
		testenv.Must(m.t, os.RemoveAll(filepath.Join(m.bin, name)))
		testenv.Must(m.t, os.Link(filepath.Join(programs, name), filepath.Join(m.bin, name)))
	}
}

type result struct {
	status         int
	stdout, stderr string
}

func (m *machine) run(stdin string, argv ...string) result {
	m.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := m.Command(argv...)
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	err := cmd.Run()
	if cmd.ProcessState == nil {
		m.t.Fatalf("%q: %v", argv, err)
	}
	return result{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func (m *machine) guardctl(args ...string) result {
	m.t.Helper()
	return m.run("", append([]string{"guardctl"}, args...)...)
}

func (m *machine) read(path string) string {
	m.t.Helper()
	content, err := os.ReadFile(path)
	testenv.Must(m.t, err)
	return string(content)
}

// decode reads a stream of JSON values.
func (m *machine) decode(text string) []any {
	m.t.Helper()
	var values []any
	for decoder := json.NewDecoder(strings.NewReader(text)); decoder.More(); {
		var value any
		err := decoder.Decode(&value)
		if err != nil {
			m.t.Fatalf("%v in:\n%s", err, text)
		}
		values = append(values, value)
	}
	return values
}

// expectKept fails unless the JSON in after has every field and value that was in before.
// A field that is named as free to vary need only keep its type.
func (m *machine) expectKept(what, before, after string, freeToVary ...string) {
	m.t.Helper()
	for _, loss := range losses("", m.decode(before), m.decode(after), freeToVary) {
		m.t.Errorf("%s: %s", what, loss)
	}
}

func losses(path string, before, after any, freeToVary []string) []string {
	changed := []string{fmt.Sprintf("%s was %.200s, and is %.200s", path, fmt.Sprint(before), fmt.Sprint(after))}
	if before == nil {
		return nil
	}
	if reflect.TypeOf(before) != reflect.TypeOf(after) {
		return changed
	}
	for _, name := range freeToVary {
		if strings.HasSuffix(path, "."+name) {
			return nil
		}
	}
	var found []string
	switch before := before.(type) {
	case map[string]any:
		for key, value := range before {
			found = append(found, losses(path+"."+key, value, after.(map[string]any)[key], freeToVary)...)
		}
	case []any:
		if len(before) != len(after.([]any)) {
			return changed
		}
		for i, value := range before {
			found = append(found, losses(fmt.Sprintf("%s[%d]", path, i), value, after.([]any)[i], freeToVary)...)
		}
	default:
		if before != after {
			return changed
		}
	}
	return found
}

// fieldsOf lists the paths and types of all that is in some JSON, with an array's elements merged.
func fieldsOf(path string, value any, fields map[string]bool) {
	fields[fmt.Sprintf("%s (%T)", path, value)] = true
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			fieldsOf(path+"."+key, member, fields)
		}
	case []any:
		for _, element := range value {
			fieldsOf(path+"[]", element, fields)
		}
	}
}

// expectFieldsKept is expectKept for output that describes the moment: any of its values may differ.
func (m *machine) expectFieldsKept(what, before, after string) {
	m.t.Helper()
	old := map[string]bool{}
	current := map[string]bool{}
	fieldsOf("", m.decode(before), old)
	fieldsOf("", m.decode(after), current)
	for field := range old {
		if !current[field] {
			m.t.Errorf("%s has lost %s", what, field)
		}
	}
}

func (m *machine) expect(what, got string, wanted ...string) {
	m.t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			m.t.Errorf("%s lacks %q:\n%s", what, want, got)
		}
	}
}
