package main

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/guardctl/guardctl/internal/app/doctor"
)

const (
	statusWarning = 1
	statusBroken  = 2
)

type doctorFlags struct{ asJSON, self, forRoot bool }

func newDoctorCommand() *cobra.Command {
	var flags doctorFlags
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Prove which layers of protection work here",
		Long: `For each agent runtime on this machine, find out whether the hook is installed,
enabled and trusted and when it last fired, and put a sample self-kill to the
installed command. Warn of a major version that was never tested, a plugin that
has not loaded, a running agent that is older than its hook, and a managed hook
whose program a user can replace. Check the configuration, policy and log, and
try each kernel mechanism. Every finding comes with its fix.

As root it also reports on every other user. Their checks run as them, never as root.

The exit status is 0 for healthy, 1 for a warning and 2 for broken.`,
		Example: `  $ guardctl install && guardctl doctor`,
		Args:    noArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return runDoctor(cmd, flags) },
	}
	cmd.Flags().BoolVar(&flags.asJSON, "json", false, "print the report as JSON")
	cmd.Flags().BoolVar(&flags.self, "self", false, "as root, leave out the other users")
	cmd.Flags().BoolVar(&flags.forRoot, doctor.ForRootFlag, false, "")
	cmd.Flags().Lookup(doctor.ForRootFlag).Hidden = true
	return cmd
}

func runDoctor(cmd *cobra.Command, flags doctorFlags) error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if flags.forRoot {
		return printJSON(cmd.OutOrStdout(), doctor.ExamineForRoot(cmd.Context(), dir), false)
	}
	doctor.LeaveBorrowedHome()
	report := doctor.Examine(cmd.Context(), dir, self)
	if !flags.self {
		report.AddUsers(cmd.Context(), dir)
	}
	if !flags.asJSON {
		printReport(newPrinter(cmd), report)
	} else if err := printJSON(cmd.OutOrStdout(), report, true); err != nil {
		return err
	}
	switch report.Status {
	case doctor.Warning:
		return exitWith(statusWarning, nil)
	case doctor.Broken:
		return exitWith(statusBroken, nil)
	}
	return nil
}

func printReport(p printer, report doctor.Report) {
	printChecks(p, report.Checks)
	for _, user := range report.Users {
		p.line()
		p.line(span{bold, "User " + user.Name}, span{plain, " (" + user.Home + "): "}, span{healthMark(user.Status).style, string(user.Status)})
		printChecks(p, user.Checks)
	}
	p.line()
	p.line(span{plain, "Overall: "}, span{healthMark(report.Status).style, string(report.Status)})
}

func printChecks(p printer, checks []doctor.Check) {
	var rows [][]span
	for _, check := range checks {
		row := []span{healthMark(check.Status), {bold, check.Name}}
		add := func(prefix, text string) {
			for line := range strings.Lines(text) {
				rows = append(rows, append(row, span{plain, prefix + strings.TrimSuffix(line, "\n")}))
				row = []span{{}, {}}
			}
		}
		add("", check.Detail)
		add("fix: ", check.Fix)
	}
	p.table("", rows)
}

func healthMark(status doctor.Status) span {
	switch status {
	case doctor.Healthy:
		return span{green, "ok"}
	case doctor.Warning:
		return span{yellow, "WARN"}
	case doctor.Broken:
		return span{red, "FAIL"}
	}
	return span{faint, "n/a"}
}
