package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/guardctl/guardctl/guard"
	"github.com/guardctl/guardctl/internal/app/inspect"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
	"github.com/guardctl/guardctl/internal/text/shellword"
	"github.com/guardctl/guardctl/topology"
)

const statusDenied = 1

type explainFlags struct {
	json     bool
	shell    string
	pid      int
	cwd      string
	snapshot string
	runtime  string
	last     bool
	id       string
}

func newExplainCommand() *cobra.Command {
	var f explainFlags
	cmd := &cobra.Command{
		Use:   "explain [flags] (-- COMMAND | --last | --id ID)",
		Short: "Judge a command without running it, or show a logged decision",
		Long: `Judge a command without running it: the verdict, then each effect with the words
that caused it, its route, the processes it would hit and the rule that objects.
The shell that you call it from stands for the agent runtime, unless --pid or
--snapshot names one. Nothing is logged.

The exit status is 0 for allow, 1 for deny and 2 for an error.`,
		Example: `  $ guardctl explain --last                       # why was the agent just refused?
  $ guardctl explain --pid 4120 -- 'pkill node'   # what if agent 4120 ran this?`,
		DisableFlagsInUseLine: true,
		RunE:                  f.run,
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.BoolVar(&f.json, "json", false, "print the decision as JSON")
	flags.StringVar(&f.shell, "shell", "", "the command's `dialect`: bash, zsh, sh, powershell or cmd (default bash; powershell on Windows)")
	flags.IntVar(&f.pid, "pid", 0, "the `PID` of the agent runtime")
	flags.StringVar(&f.cwd, "cwd", "", "the `directory` that the command would run in")
	flags.StringVar(&f.snapshot, "snapshot", "", "judge against the process table in this `file`, from tree --json")
	flags.StringVar(&f.runtime, "runtime", "", "the runtime's `name`, to apply its process profile and tamper rule")
	flags.BoolVar(&f.last, "last", false, "show the latest logged decision; inside a session, that session's")
	flags.StringVar(&f.id, "id", "", "show the logged record with this `ID`")
	shells := []string{"bash", "zsh", "sh", "powershell", "cmd"}
	_ = cmd.RegisterFlagCompletionFunc("shell", cobra.FixedCompletions(shells, cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("runtime", cobra.FixedCompletions(profileNames(), cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.MarkFlagDirname("cwd")
	return cmd
}

func (f *explainFlags) run(cmd *cobra.Command, args []string) error {
	find := f.judge
	if f.last || cmd.Flags().Changed("id") {
		find = f.lookUp
	}
	record, err := find(cmd, args)
	if err != nil {
		return err
	}
	if !f.json {
		printRecord(newPrinter(cmd), record)
	} else if err := printJSON(cmd.OutOrStdout(), record, true); err != nil {
		return err
	}
	if record.Denied() {
		return exitWith(statusDenied, nil)
	}
	return nil
}

func (f *explainFlags) judge(cmd *cobra.Command, args []string) (decisionlog.Record, error) {
	if len(args) == 0 {
		return decisionlog.Record{}, withHint(errors.New("no command to explain"), "try `guardctl explain -- 'pkill node'` or `guardctl explain --last`")
	}
	request, err := f.request(args)
	if err != nil {
		return decisionlog.Record{}, usageError(cmd, err)
	}
	options := guard.Options{Caller: guard.Child, Profiles: profiles(), NoLog: true}
	if f.snapshot != "" {
		options.Snapshot, err = readSnapshot(f.snapshot, f.pid)
	} else if cmd.Flags().Changed("pid") {
		err = checkPID(f.pid)
	}
	if err != nil {
		return decisionlog.Record{}, err
	}
	decision := guard.New(options).Check(cmd.Context(), request)
	printWarnings(cmd, decision.Warnings)
	return decisionlog.Record{Kind: decisionlog.KindDecision, Decision: decisionlog.Masked(decision)}, nil
}

func (f *explainFlags) request(args []string) (model.Request, error) {
	// Every known runtime starts commands in a group of their own.
	r := model.Request{Dialect: model.Dialect(f.shell), RuntimePID: f.pid, Runtime: f.runtime, OwnGroup: true}
	if r.Dialect == "" {
		r.Dialect = model.Bash
		if runtime.GOOS == "windows" && f.snapshot == "" {
			r.Dialect = model.PowerShell
		}
	}
	if !inspect.IsShell(r.Dialect) {
		return r, fmt.Errorf("unknown shell %q; use bash, zsh, sh, powershell or cmd", f.shell)
	}
	if names := profileNames(); f.runtime != "" && !slices.Contains(names, f.runtime) {
		return r, fmt.Errorf("unknown runtime %q; use one of %s", f.runtime, strings.Join(names, ", "))
	}
	r.Text = commandText(args, r.Dialect)

	var err error
	if r.Dir, err = filepath.Abs(f.cwd); err != nil {
		return r, err
	}
	if info, err := os.Stat(r.Dir); err != nil || !info.IsDir() {
		return r, fmt.Errorf("%s is not a directory", r.Dir)
	}
	return r, nil
}

// commandText takes one argument as the command's text. Several are its words, which the caller's shell
// has already unquoted, so those that it would split are quoted again.
func commandText(args []string, dialect model.Dialect) string {
	if len(args) == 1 {
		return args[0]
	}
	words := slices.Clone(args)
	for i, word := range words {
		switch {
		case word != "" && (!strings.ContainsAny(word, " \t\n'\"|&;<>()") || strings.Trim(word, "|&;<>") == ""):
		case dialect == model.PowerShell:
			words[i] = shellword.QuotePowerShell(word)
		case dialect == model.Cmd:
			words[i] = `"` + strings.ReplaceAll(word, `"`, `""`) + `"`
		default:
			words[i] = shellword.QuoteAlways(word)
		}
	}
	return strings.Join(words, " ")
}

func (f *explainFlags) lookUp(cmd *cobra.Command, args []string) (decisionlog.Record, error) {
	judging := slices.ContainsFunc([]string{"shell", "pid", "cwd", "snapshot", "runtime"}, cmd.Flags().Changed)
	if len(args) > 0 || judging || f.last && cmd.Flags().Changed("id") {
		return decisionlog.Record{}, usageError(cmd, errors.New("--last and --id each stand alone, with --json at most"))
	}
	if f.last {
		return lastDecision()
	}
	missing := withHint(fmt.Errorf("the log has no record %q", f.id), "`guardctl log` lists the IDs")
	return lastRecord(func(r decisionlog.Record) bool { return strings.EqualFold(r.ID, f.id) }, missing)
}

// lastDecision is the caller's session's. It is anyone's for a caller in no session, or in one that has never called the guard.
func lastDecision() (decisionlog.Record, error) {
	const hint = "only commands that affect processes are logged; `guardctl doctor` shows whether the hook fires"
	if session, isInside := newSurveyor().Own(); isInside {
		missing := withHint(errors.New("no decision has been logged for this session yet"), hint)
		record, err := lastRecord(func(r decisionlog.Record) bool { return r.Verdict != "" && isOfSession(r, session) }, missing)
		if err == nil || !session.Noted.IsZero() {
			return record, err
		}
	}
	return lastRecord(func(r decisionlog.Record) bool { return r.Verdict != "" }, withHint(errors.New("no decision has been logged yet"), hint))
}

func lastRecord(keep recordTest, missing error) (decisionlog.Record, error) {
	records, _, err := decisionlog.Log{}.Read(decisionlog.Query{Keep: keep, Last: 1})
	if err != nil {
		return decisionlog.Record{}, err
	}
	if len(records) == 0 {
		return decisionlog.Record{}, missing
	}
	return records[0], nil
}

func readSnapshot(path string, pid int) ([]byte, error) {
	const hint = "`guardctl tree --json` records a snapshot"
	f, err := os.Open(path)
	if err != nil {
		return nil, withHint(err, hint)
	}
	defer f.Close()
	var data bytes.Buffer
	if _, err := topology.Load(io.TeeReader(f, &data), topology.Options{RuntimePID: pid}); err != nil {
		return nil, withHint(fmt.Errorf("%s: %w", path, err), hint)
	}
	return data.Bytes(), nil
}

func checkPID(pid int) error {
	if pid <= 0 || topology.Live(topology.Options{RuntimePID: pid}).Get(pid) == nil {
		return withHint(fmt.Errorf("no process has PID %d", pid), "`guardctl tree` lists the processes")
	}
	return nil
}

func profileNames() []string {
	var names []string
	for _, profile := range profiles() {
		names = append(names, profile.Name)
	}
	return names
}
