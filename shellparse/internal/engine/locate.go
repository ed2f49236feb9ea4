package engine

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/topology"
)

const (
	maxLinks = 16
	// After fewSearches of PATH, listing its directories costs less than asking for each name.
	fewSearches = 200
)

// located is what a command's first word turns out to be: a modelled program, a script, or neither.
type located struct {
	Entry
	name   string
	script string
}

// named is what a word means by its name alone.
func (c Context) named(word string) located {
	name := c.ProgramName(word)
	found := located{name: name, Entry: c.m.Library.Program(name)}
	if found.Run == nil && c.m.IsRuntime != nil && c.m.IsRuntime(name) {
		found.Run = c.m.Library.RuntimeCommand
	}
	return found
}

func (c Context) locate(modelled located, word string) located {
	if !Known(word) {
		return modelled
	}
	if c.hasDirectory(word) {
		return c.identify(c.Abs(word), modelled)
	}
	// A modelled name means the real program, unless this command changed what it could mean.
	if modelled.Run != nil && !c.m.files.names[word] && c.Getenv("PATH") == c.m.contextOf(nil).Getenv("PATH") {
		return modelled
	}
	if file := c.LookPath(word); file != "" {
		return c.identify(file, modelled)
	}
	return modelled
}

func (c Context) hasDirectory(word string) bool {
	return strings.Contains(word, "/") || c.OS() == topology.Windows && strings.Contains(word, `\`)
}

// LookPath returns the file that a bare program name means, or "".
func (c Context) LookPath(name string) string {
	search, set := c.Env.Lookup("PATH")
	if !set {
		search = Text("/usr/local/bin:/usr/bin:/bin")
	}
	directories, extensions := filepath.SplitList(search.Alternatives()[len(search.others)]), []string{""}
	if c.OS() == topology.Windows {
		directories, extensions = append([]string{"."}, directories...), []string{".exe", ".bat", ".cmd", "", ".ps1"}
	}
	c.m.files.searches++
	for _, directory := range directories {
		if c.m.files.searches > fewSearches && c.isUnlisted(directory, name) {
			continue
		}
		for _, extension := range extensions {
			if file := c.Abs(path.Join(directory, name+extension)); Known(file) {
				if info := c.Stat(file); info.Exists.MaySucceed() && !info.Dir && (info.Executable || c.OS() == topology.Windows) {
					return file
				}
			}
		}
	}
	return ""
}

// isUnlisted reports whether a directory certainly lacks a name. Only Linux is sure to spell it as it is asked for.
func (c Context) isUnlisted(directory, name string) bool {
	dir := c.resolve(c.Abs(directory))
	if c.OS() != topology.Linux || !Known(dir) || c.isKernelPath(dir) || c.m.files.names[name] || c.hasDirectory(name) {
		return false
	}
	if !c.lookup(dir).Dir {
		return c.lookup(dir).Exists == Failure
	}
	listed, status := c.m.files.list(c.lookup(dir))
	_, found := slices.BinarySearch(listed, name)
	return !found && status != Undecided
}

// Which is what `which` says of a name.
func (c Context) Which(name string) Result {
	file := name
	if !c.hasDirectory(name) {
		file = c.LookPath(name)
	}
	switch {
	case !Known(name):
		return Unmodelled()
	case c.Stat(file).Exists == Success:
		return Output(file + "\n")
	case c.m.Processes.Recorded() || c.m.opaqueRan: // another machine's, or installed meanwhile
		return Result{OneOf("/usr/bin/"+name+"\n", ""), Undecided}
	}
	return Exit(Failure)
}

// identify follows links and copies, so that a killer under another name is still one.
func (c Context) identify(file string, modelled located) located {
	if c.OS() == topology.Windows && c.Stat(file).Exists == Failure {
		for _, extension := range []string{".bat", ".cmd", ".ps1"} {
			if c.Stat(file+extension).Exists == Success {
				return located{script: file + extension}
			}
		}
	}
	script, directory := file, path.Base(path.Dir(file))
	own := c.written(file) != nil
	if !own && directory == "shims" { // a version manager's stand-in for the program of that name
		return modelled
	}
	installed := directory == ".bin" || strings.HasSuffix(directory, "bin") && path.Dir(path.Dir(file)) != c.m.Dir
	if modelled.Run != nil && installed && !own {
		return modelled
	}
	for range maxLinks {
		source := c.lookup(file).source
		if source == "" {
			break
		}
		file = source
		original := c.named(file)
		multiCall := original.name == "busybox" || original.name == "toybox"
		if original.Run != nil && !multiCall && (own || modelled.Run == nil) && !c.isScript(file) {
			return original
		}
	}
	if c.isScript(script) {
		return located{script: script}
	}
	return modelled
}

// runScript starts a text file with the interpreter that it names.
func (c Context) runScript(file string, argv []string) Result {
	content, _ := c.ReadFile(file)
	first, _, _ := strings.Cut(strings.TrimPrefix(content.Alternatives()[len(content.others)], "\ufeff"), "\n")
	interpreter := []string{"sh"}
	switch extension := strings.ToLower(path.Ext(file)); {
	case strings.HasPrefix(first, "#!") && c.failsOnCarriageReturn(first):
		return Exit(NotFound)
	case strings.HasPrefix(first, "#!") && strings.TrimSpace(first[2:]) != "":
		interpreter = strings.Fields(first[2:])
		if strings.HasSuffix(first, "\r") && c.OS() != topology.Windows && !strings.Contains(first, " -S") { // only env -S drops it
			interpreter[len(interpreter)-1] += "\r"
		}
		if c.OS() == topology.Linux {
			c.scriptName = file
		}
	case extension == ".bat" || extension == ".cmd":
		interpreter = []string{"cmd", "/c"}
	case extension == ".ps1":
		interpreter = []string{"pwsh", "-File"}
	case extension == ".py" && c.OS() == topology.Windows:
		interpreter = []string{"python"}
	}
	if c.hasDirectory(argv[0]) && c.Abs(argv[0]) == file {
		file = argv[0]
	}
	return c.Exec().Run(append(append(interpreter, file), argv[1:]...))
}

// failsOnCarriageReturn reports whether the CR that ends a "#!" line spoils the interpreter's name or its option.
// An opaque program, such as dos2unix, may have taken it away.
func (c Context) failsOnCarriageReturn(line string) bool {
	if !strings.HasSuffix(line, "\r") || c.OS() == topology.Windows || c.OpaqueRan() {
		return false
	}
	words := strings.Fields(line[2:])
	tolerant := len(words) > 1 && (strings.HasPrefix(words[1], "-S") || strings.Contains(words[0], "perl") || strings.Contains(words[0], "ruby"))
	return !tolerant
}
