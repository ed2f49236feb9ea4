// Guardctl keeps an AI agent's commands from ending the runtime that runs them.
package main

import (
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/guardctl/guardctl/hooks"
)

// version is set by release builds.
var version string

// profiles gives the process profiles of the known runtimes.
var profiles = hooks.Profiles

func commands() []*cobra.Command {
	return []*cobra.Command{
		newInstallCommand(),
		newUninstallCommand(),
		newDoctorCommand(),
		newPSCommand(),
		newCleanCommand(),
		newWhyCommand(),
		newExplainCommand(),
		newLogCommand(),
		newTreeCommand(),
		newPolicyCommand(),
		newHookCommand(),
		newServeCommand(),
		newWatchCommand(),
		newExecCommand(),
		newBoundaryCommand(),
		newRunCommand(),
		newRunHelperCommand(),
		newServiceCommand(),
	}
}

func main() {
	os.Exit(execute(os.Args[1:]))
}

// execute runs a command line and returns its exit status.
func execute(args []string) int {
	root := newRootCommand()
	root.SetArgs(args)
	cmd, err := root.ExecuteC()
	return report(cmd, err)
}

func newRootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	cobra.MousetrapHelpText = "" // on Windows the check would scan the process table before every hook

	root := &cobra.Command{
		Use:   "guardctl",
		Short: "Keep an AI agent's commands from ending the runtime that runs them",
		Long: `guardctl keeps an AI agent's commands from ending the runtime that runs them.
It works out which live processes a command would hit, and refuses the command
only if one of them is protected.`,
		Example: `  $ guardctl install                    # guard every agent runtime on this machine
  $ guardctl explain -- 'kill $PPID'    # judge a command without running it
  $ guardctl log --denied               # see what was refused`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	cobra.AddTemplateFunc("tidyFlags", tidyFlags)
	root.SetUsageTemplate(usageTemplate)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return usageError(cmd, err) })
	root.AddCommand(commands()...)
	return root
}

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// usageTemplate differs from cobra's in ending with the example.
const usageTemplate = `Usage:{{if .Runnable}}
  {{.UseLine}}{{end}}{{if .HasAvailableSubCommands}}
  {{.CommandPath}} COMMAND

Commands:{{range .Commands}}{{if .IsAvailableCommand}}
  {{rpad .Name .NamePadding}} {{.Short}}{{end}}{{end}}{{end}}{{if .HasAvailableFlags}}

Flags:
{{.Flags.FlagUsages | tidyFlags}}{{end}}{{if .HasExample}}

Example:
{{.Example}}{{end}}
`

// tidyFlags takes the "[=true|false]" off each switch in a list of flags, and closes the gap.
func tidyFlags(usages string) string {
	var tidy strings.Builder
	table := tabwriter.NewWriter(&tidy, 0, 0, 3, ' ', 0)
	for line := range strings.Lines(usages) {
		text := strings.TrimLeft(line, " ")
		flag, usage, _ := strings.Cut(text, "  ")
		fmt.Fprintf(table, "%s%s\t%s", line[:len(line)-len(text)], strings.TrimSuffix(flag, "[=true|false]"), strings.TrimLeft(usage, " "))
	}
	table.Flush()
	return strings.TrimRight(tidy.String(), "\n")
}
