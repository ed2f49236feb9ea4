package engine

import (
	"path"
	"slices"
	"strings"
)

// IncludeRecipes reads a file of named commands, such as a Makefile. To run one of them, use Enter with the Home.
func (c Context) IncludeRecipes(file string, use func(text string, home Home) Result) Result {
	return c.Include(Source{}, file, func(inner Context, source Source) Result { return use(source.Text, inner.Home()) })
}

// FindUpward returns the nearest file with one of the names, in Dir or above it, or "".
func (c Context) FindUpward(names ...string) string {
	for dir := c.Dir; Known(dir); dir = path.Dir(dir) {
		for _, name := range names {
			if info := c.Stat(path.Join(dir, name)); info.Exists.MaySucceed() && !info.Dir {
				return path.Join(dir, name)
			}
		}
		if dir == path.Dir(dir) {
			break
		}
	}
	return ""
}

// MayMatter scans a command line, without parsing it, for work that is short of steps. It is false only if
// the line names no kill, starts nothing that could hide one, and touches no file that may matter later.
func (c Context) MayMatter(line string) bool {
	separates := func(r rune) bool { return r == ';' || r == '&' || r == '|' || r == '(' || r == '`' || r == '\n' }
	for command := range strings.FieldsFuncSeq(line, separates) {
		program, _, _ := strings.Cut(strings.TrimLeft(command, "@-+ \t"), " ")
		if program != "" && !c.isHarmless(program) {
			return true
		}
	}
	return c.NamesKill(line) || strings.ContainsAny(line, "./>") && touchesFiles(line)
}

// touchesFiles looks for a hidden file, one of the system's, or a redirection to a known one.
func touchesFiles(line string) bool {
	for _, plain := range []string{"../", "./", ">&", ">/dev/null", "> /dev/null", "> " + Unknown} {
		line = strings.ReplaceAll(line, plain, "")
	}
	return slices.ContainsFunc([]string{" .", "/.", ">", "/etc/", "/proc/", "/sys/"}, func(part string) bool { return strings.Contains(line, part) })
}

// ShellWords, between commas, begin a command that only a shell can run.
const ShellWords = ".,:,alias,bg,break,case,cd,command,continue,eval,exec,exit,export,fc,fg,for,getopts,hash,if,jobs,login,logout," +
	"read,readonly,return,set,shift,test,times,trap,type,ulimit,umask,unalias,unset,wait,while"

func (c Context) isHarmless(program string) bool {
	if IsListed(program, "echo,printf,true,touch,mkdir,rm,cc,gcc,g++,clang,go,rustc,javac") {
		return true
	}
	type key struct{ dir, program string }
	return Once(c, key{c.Dir, program}, func() bool {
		if !Known(program) || strings.ContainsAny(program, "$\"'\\=<>{!*~\t") || IsListed(program, ShellWords+",source,builtin,until") {
			return false
		}
		found := c.locate(c.named(program), program)
		isConfigured := func(command string) bool { return strings.Contains(command, found.name) }
		configured := slices.Concat(c.m.Wrappers, c.m.StopCommands, c.m.Processes.StopCommands())
		return found.Run == nil && found.script == "" && !slices.ContainsFunc(configured, isConfigured)
	})
}
