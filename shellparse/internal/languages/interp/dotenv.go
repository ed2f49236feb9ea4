package interp

import (
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// LoadDotenv adds a .env file, which may be missing, to the program's environment, an object of a kind.
// Without override, what is set already stays. It returns the file's own entries.
func (m *Machine) LoadDotenv(file string, override bool, kind tree.Kind) []Item {
	environ := m.Environ(kind)
	entries := dotenvEntries(m.withEnv(m.Context(), nil).ReadDotenv(file, override))
	for _, entry := range entries {
		old, set := m.Lookup(environ, entry.Key)
		switch {
		case entry.Many && !override: // a lookup starts from the end, so it meets what is set first
			m.SetItems(environ, append([]Item{entry}, m.Items(environ)...))
		case set == engine.Failure || entry.Many:
			m.Append(environ, entry)
		case override && !entry.Maybe:
			m.Put(environ, entry.Key, entry.Value)
		case override || set == engine.Undecided:
			m.Put(environ, entry.Key, Join(old, entry.Value))
		}
	}
	return entries
}

// DotenvValues returns the entries that the text of a .env file assigns, for NewObject.
func (m *Machine) DotenvValues(text Value) []Item {
	return dotenvEntries(m.withEnv(m.Context(), nil).ParseDotenv(m.CoreText(text), true))
}

// DotenvFile is DotenvValues for a file, which may be missing.
func (m *Machine) DotenvFile(file string) []Item {
	return dotenvEntries(m.withEnv(m.Context(), nil).ReadDotenv(file, true))
}

func dotenvEntries(settings []engine.Setting) []Item {
	entries := make([]Item, len(settings))
	for i, setting := range settings {
		entries[i] = Item{Key: setting.Name, Value: FromCore(setting.Value), Maybe: setting.Maybe, Many: !engine.Known(setting.Name)}
	}
	return entries
}
