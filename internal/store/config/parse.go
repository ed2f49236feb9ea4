package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/guardctl/guardctl/internal/model"
)

// A file is one config.toml.
type file struct {
	Version         int                 `toml:"version"`
	Wrappers        []string            `toml:"wrappers"`
	StopCommands    []string            `toml:"stop_commands"`
	SpareBystanders *bool               `toml:"spare_bystanders"`
	Protect         []model.Declaration `toml:"protect"`
	SystemLog       bool                `toml:"system_log"`
	Bundle          *BundleSource       `toml:"bundle"`
	watchKeys
}

const knownKeys = "the keys are version, wrappers, stop_commands, spare_bystanders, rescue, leftovers and system_log, " +
	"then memory and processes under [limits], name, pattern, pid_file and port under [[protect]], " +
	"and url, key_file, algorithm, key_id, scope, token_file, ca_file, max_size and timeout under [bundle]"

// maxBrackets keeps the decoder, which recurses into nested values, off the end of the stack.
const maxBrackets = 10000

func parse(path, text string) (Config, error) {
	if strings.Count(text, "[")+strings.Count(text, "{") > maxBrackets {
		return Config{}, &Error{Path: path, Message: fmt.Sprintf("more than %d brackets", maxBrackets)}
	}
	var f file
	var c Config
	err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(&f)
	unknown, hasUnknown := errors.AsType[*toml.StrictMissingError](err)
	switch {
	case hasUnknown && f.Version > model.Version:
		c.NewerKeys = unknownKeys(path, unknown, "it is passed over, since the file is for a later guardctl")
		f.Protect = slices.DeleteFunc(f.Protect, func(d model.Declaration) bool { return d == model.Declaration{} })
	case hasUnknown:
		return Config{}, unknownKeys(path, unknown, knownKeys)[0]
	case err != nil:
		return Config{}, decodeError(path, err)
	}
	if key, nth, err := f.validate(); err != nil {
		return Config{}, &Error{path, lineOf(text, key, nth), err.Error()}
	}
	c.Protect = f.Protect
	c.Wrappers = f.Wrappers
	c.StopCommands = f.StopCommands
	c.SpareBystanders = f.SpareBystanders
	c.Watch = f.read(func(key, message string) {
		c.BadValues = append(c.BadValues, &Error{path, lineOf(text, key, 0), message})
	})
	c.SystemLog = f.SystemLog
	c.Bundle = f.Bundle
	if c.Bundle != nil {
		if _, err := c.Bundle.Check(); err != nil {
			c.BadValues = append(c.BadValues, &Error{path, lineOf(text, "bundle", 0), "no bundle can be pulled: " + err.Error()})
		}
	}
	return c, nil
}

func unknownKeys(path string, unknown *toml.StrictMissingError, hint string) []error {
	var faults []error
	for _, key := range unknown.Errors {
		line, _ := key.Position()
		faults = append(faults, &Error{path, line, fmt.Sprintf("unknown key %q; %s", strings.Join(key.Key(), "."), hint)})
	}
	return faults
}

func decodeError(path string, err error) error {
	failure := &Error{Path: path, Message: strings.TrimPrefix(err.Error(), "toml: ")}
	if decode, ok := errors.AsType[*toml.DecodeError](err); ok {
		failure.Line, _ = decode.Position()
	}
	return failure
}

// validate reports the first fault, with its key and the index among that key's tables.
func (f *file) validate() (key string, nth int, err error) {
	if f.Version < 0 {
		return "version", 0, fmt.Errorf("version %d is not supported; this guardctl reads version %d", f.Version, model.Version)
	}
	for _, wrapper := range f.Wrappers {
		if strings.TrimSpace(wrapper) == "" {
			return "wrappers", 0, errors.New("a wrapper is empty")
		}
	}
	for _, command := range f.StopCommands {
		if strings.TrimSpace(command) == "" {
			return "stop_commands", 0, errors.New("a stop command is empty")
		}
	}
	for i := range f.Protect {
		if err := completeDeclaration(&f.Protect[i]); err != nil {
			return "protect", i, err
		}
	}
	return "", 0, nil
}

// completeDeclaration checks d and expands the home directory in it.
func completeDeclaration(d *model.Declaration) error {
	if *d == (model.Declaration{}) {
		return errors.New("[[protect]] needs a name, pattern, pid_file or port")
	}
	if d.Port < 0 || d.Port > 65535 {
		return fmt.Errorf("port %d is not between 1 and 65535", d.Port)
	}
	if d.Pattern != "" {
		if _, err := regexp.Compile(d.Pattern); err != nil {
			return fmt.Errorf("pattern: %w", err)
		}
	}
	var err error
	d.PIDFile, err = absolute("pid_file", d.PIDFile)
	return err
}

// absolute expands the home directory in a key's path, which may be empty.
func absolute(key, path string) (string, error) {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("%s: %w", key, err)
		}
		path = filepath.Join(home, rest)
	}
	if path != "" && !filepath.IsAbs(path) {
		return "", fmt.Errorf("%s %q must be absolute or start with ~/", key, path)
	}
	return path, nil
}

// lineOf finds the nth line that starts with key, or the last of them if there are fewer.
func lineOf(text, key string, nth int) int {
	found := 1
	for i, line := range strings.Split(text, "\n") {
		if strings.HasPrefix(strings.TrimLeft(line, " \t[\"'"), key) {
			found = i + 1
			if nth--; nth < 0 {
				break
			}
		}
	}
	return found
}
