package wrappers

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

const xargsGrammar = "+ 0,null a,arg-file= d,delimiter= E= e,eof=? I= i,replace=? J= L= l,max-lines=? n,max-args= P,max-procs= " +
	"r,no-run-if-empty s,max-chars= R= S= process-slot-var= !help !version"

func xargs(c engine.Call, options engine.Options) engine.Result {
	input, _ := c.ReadFile(cmp.Or(options.Value("a"), "/dev/stdin"))
	template := options.Operands
	if len(template) == 0 {
		template = []string{"echo"}
	}
	return c.ForEach(input, func(text string) engine.Result {
		batches := xargsBatches(options, text)
		if len(batches) == 0 && !options.Has("r", "I", "i") && c.OS() != topology.Darwin {
			batches = [][]string{nil}
		}
		return runEach(c.Context, template, batches, func(c engine.Context, batch []string) engine.Result {
			if options.Has("I", "i") {
				return c.Run(replaced(template, cmp.Or(options.Value("I"), options.Value("i"), "{}"), strings.Join(batch, " ")))
			}
			if at := slices.Index(template, options.Value("J")); at >= 0 && options.Has("J") {
				return c.Run(slices.Concat(template[:at], batch, template[at+1:]))
			}
			return c.Run(slices.Concat(template, batch))
		})
	})
}

// xargsBatches returns the arguments of each run.
func xargsBatches(options engine.Options, text string) [][]string {
	var lines [][]string
	if options.Has("0", "d") {
		delimiter := cmp.Or(engine.Unescape(options.Value("d")), "\x00")
		for item := range strings.SplitAfterSeq(text, delimiter) {
			if item != "" {
				lines = append(lines, []string{strings.TrimSuffix(item, delimiter)})
			}
		}
	} else {
		for line := range strings.Lines(text) {
			items := engine.SplitWords(line)
			if len(items) > 0 {
				lines = append(lines, items)
			}
		}
	}
	items := slices.Concat(lines...)
	perRun, _ := strconv.Atoi(options.Value("n"))
	switch {
	case options.Has("I", "i") || options.Has("L", "l") && cmp.Or(options.Value("L"), options.Value("l"), "1") == "1":
		return lines
	case perRun < 1:
		perRun = max(1, len(items))
	}
	return slices.Collect(slices.Chunk(items, perRun))
}

// runEach runs a template for each batch while the budget lasts. After that it follows only those that may matter,
// as a killer's all do, and one unknown batch stands for the rest.
func runEach(c engine.Context, template []string, batches [][]string, run func(engine.Context, []string) engine.Result) (all engine.Result) {
	c.Stdin = nil
	allowance := c.Allowance()
	program, _ := engine.Shift(template)
	prefix := strings.TrimSpace(strings.TrimSuffix(strings.Join(template, " "), "{}"))
	areCommands := prefix == "" || prefix == "env" || prefix == "sudo" || strings.HasSuffix(prefix, "sh -c")
	widened := false
	for i, batch := range batches {
		line := strings.Join(batch, " ")
		if i > 0 && allowance.Spent() && !c.NamesKill(program) && (!areCommands || !c.MayMatter(line)) {
			if widened {
				continue
			}
			widened = true
			c.GiveUp(model.GapBudget, "there are too many commands to follow", "")
			batch = []string{engine.Unknown}
		}
		result := run(c.Visit(prefix+" "+line), batch)
		if !c.Unread {
			all.Out = all.Out.Concat(result.Out)
			c.SpendOn(all.Out.Flat())
		}
		if all.Status == engine.Success || !result.Status.MaySucceed() {
			all.Status = result.Status
		}
	}
	return all
}

func replaced(template []string, placeholder, item string) []string {
	argv := make([]string, len(template))
	for i, word := range template {
		if strings.Count(word, placeholder)*len(item) > engine.MaxValueBytes/len(template) {
			item = engine.Unknown
		}
		argv[i] = strings.ReplaceAll(word, placeholder, item)
	}
	return argv
}

const parallelGrammar = "+ j,P,jobs,max-procs= n,max-args= N= L= I= a,arg-file= d,delimiter= C,colsep= !S,sshlogin= " +
	"delay= timeout= halt,halt-on-error= joblog= results= retries= tag tagstring= workdir,wd= tmpdir= env= nice= load= memfree= " +
	"block= header= E= s,max-chars= termseq= sshloginfile,slf= !dry-run q,quote !help !version"

// parallel is GNU parallel, which hands each command to a shell.
func parallel(c engine.Call, options engine.Options) engine.Result {
	template, items := options.Operands, strings.Split(strings.TrimSuffix(c.Stdin.ReadAll(), "\n"), "\n")
	if at := slices.Index(template, ":::"); at >= 0 {
		template, items = template[:at], template[at+1:]
	} else if options.Has("a") || slices.Contains(template, "::::") {
		items = []string{engine.Unknown}
	}
	command, placeholder := strings.Join(template, " "), cmp.Or(options.Value("I"), "{}")
	if options.Has("q") {
		command = engine.Join(template)
	}
	return runEach(c.Context, template, slices.Collect(slices.Chunk(items, 1)), func(c engine.Context, item []string) engine.Result {
		switch {
		case command == "":
			return c.Shell(item[0])
		case strings.Contains(command, placeholder):
			return c.Shell(replaced([]string{command}, placeholder, engine.Quote(item[0]))[0])
		}
		return c.Shell(command + " " + engine.Quote(item[0]))
	})
}
