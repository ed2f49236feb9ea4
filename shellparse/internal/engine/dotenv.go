package engine

import "strings"

// LoadDotenv returns c with the assignments of a .env file. Without override, what is set already stays.
func (c Context) LoadDotenv(file string, override bool) Context {
	const most = 512
	content, _ := c.ReadFile(file)
	lines := strings.Split(content.Flat(), "\n")
	for _, line := range lines[:min(len(lines), most)] {
		name, value, assigns := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
		name = strings.TrimSpace(name)
		if _, set := c.Env.Lookup(name); !assigns || strings.HasPrefix(name, "#") || set && !override {
			continue
		}
		value, _, _ = strings.Cut(value, " #")
		if value = strings.Trim(value, ` "'`); strings.Contains(value, "$") {
			value = Unknown
		}
		c.Env = &changedEnv{c.Env, name, Text(value), true}
	}
	return c
}
