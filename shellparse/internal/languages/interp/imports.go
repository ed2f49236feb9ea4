package interp

import (
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

const (
	// inertBytes is how much source that cannot reach an effect is still evaluated, for its constants, output and writes.
	inertBytes = 24 << 10

	// importedBytes keeps one program from using up all that a request may read.
	importedBytes = 2 << 20
)

// imports is what is known of the program's files.
type imports struct {
	scanned      map[string]scan
	scannedBytes int
	inertRead    int
	skipped      *Scope // of the last source that was not evaluated
}

type scan struct {
	namesEffect bool
	imports     []string
}

// worthReading dismisses, without parsing it, a large file from which no effect can be reached.
func (m *Machine) worthReading(file, text string) bool {
	if m.inertRead+len(text) <= inertBytes {
		m.inertRead += len(text)
		return true
	}
	return m.reachesEffect(file)
}

func (m *Machine) reachesEffect(file string) bool {
	seen := map[string]bool{file: true}
	for queue := []string{file}; len(queue) > 0; queue = queue[1:] {
		found := m.scan(queue[0])
		if found.namesEffect {
			return true
		}
		for _, imported := range found.imports {
			if m.ctx.Spend(1); !seen[imported] {
				seen[imported], queue = true, append(queue, imported)
			}
		}
	}
	return false
}

func (m *Machine) scan(file string) scan {
	found, done := m.scanned[file]
	if done || m.scannedBytes > importedBytes {
		return found
	}
	content, _ := m.Context().ReadFile(file)
	for _, text := range content.Alternatives() {
		m.scannedBytes += len(text)
		for word := range strings.FieldsSeq(m.lang.EffectWords) {
			found.namesEffect = found.namesEffect || strings.Contains(text, word)
		}
		if !found.namesEffect && m.lang.Imports != nil {
			found.imports = append(found.imports, m.lang.Imports(m, text, file)...)
		}
	}
	m.scanned[file] = found
	return found
}

// Import evaluates a local file once on each path. Its module is what prepare returns, given
// the file's new scope. It is unknown if the file cannot be read or is not worth reading.
func (m *Machine) Import(file string, prepare func(*Scope) Value) Value {
	key := "module " + file
	if module := m.State(m, key, nil); module != nil {
		return module
	}
	scope := NewScope(file)
	module := prepare(scope)
	if m.SetState(m, key, module); !m.Include(file, scope) {
		module = Unknown
		m.SetState(m, key, module)
	}
	return module
}

// Include evaluates a file in a scope, and reports whether it could.
func (m *Machine) Include(file string, scope *Scope) (evaluated bool) {
	if m.scannedBytes > importedBytes {
		text, _ := m.Context().ReadFile(file)
		m.Context().GiveUp(model.GapSize, "the program is too large to follow its import of "+file, text.Flat())
		return false
	}
	m.Context().Via("import").Include(engine.Source{Dialect: m.Source.Dialect, Name: file}, file, func(c engine.Context, source engine.Source) engine.Result {
		m.skipped = nil
		m.Within(c, func() { m.Execute(source, scope) })
		evaluated = m.skipped != scope
		return engine.Result{}
	})
	return evaluated
}

// IsFile reports whether there may be a regular file at a known path.
func (m *Machine) IsFile(name string) bool {
	info := m.Context().Stat(name)
	return engine.Known(name) && info.Exists.MaySucceed() && !info.Dir
}

// CallTopLevel evaluates a module's own functions with unknown arguments, as a runtime that loaded it may call them.
func (m *Machine) CallTopLevel(scope *Scope) {
	for _, name := range scope.Names() {
		if f, ok := m.Variable(scope, name).(*Func); ok && f.scope.Module() == scope {
			m.Escape(f)
		}
	}
}
