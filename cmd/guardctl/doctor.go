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

func newDoctorCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Prove which layers of protection work here",
		Long: `For each agent runtime on this machine, find out whether the hook is installed,
enabled and trusted and when it last fired, and put a sample self-kill to the
installed command. Warn of a major version that was never tested, a plugin that
has not loaded, a running agent that is older than its hook, and a managed hook
whose program a user can replace. Check the configuration, policy and log, and
try each kernel mechanism. Every finding comes with its fix.

The exit status is 0 for healthy, 1 for a warning and 2 for broken.`,
		Example: `  $ guardctl install && guardctl doctor`,
		Args:    noArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return runDoctor(cmd, asJSON) },
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	return cmd
}

func runDoctor(cmd *cobra.Command, asJSON bool) error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	report := doctor.Examine(cmd.Context(), dir, self)
	if !asJSON {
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
	var rows [][]span
	for _, check := range report.Checks {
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
	p.line()
	p.line(span{plain, "Overall: "}, span{healthMark(report.Status).style, string(report.Status)})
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
