package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/guardctl/guardctl/internal/app/sessions"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
	"github.com/guardctl/guardctl/internal/text/termtext"
)

// shownTasks keeps a session with hundreds of workers from filling the screen.
const shownTasks = 8

func newPSCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "ps",
		Short: "List agent sessions, and what each has running",
		Long: `List agent sessions by project: those that are alive, with the layers that cover them,
and those that have ended and left something running. --json lists every session and process.`,
		Example: `  $ guardctl ps
  /home/dev/shop
    3f2a9c1e-77b0  claude-code  live, PID 4242, for 2h; covered by hook, watcher
      4320  1h  212 MiB  :5173  node node_modules/.bin/vite
    019b54d1-0c3e  codex  ended, last active 14h ago; leftovers:
      1950  15h  64 MiB  :4000  node old-api.js`,
		Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			surveyor := newSurveyor()
			for _, err := range surveyor.Settings.Faults() {
				printWarnings(cmd, []string{err.Error()})
			}
			measure := sessions.StartMeasuring(cmd.Context())
			all, err := surveyor.Survey()
			if err != nil {
				return err
			}
			measure(all)
			if asJSON {
				return printJSON(cmd.OutOrStdout(), map[string]any{"version": model.Version, "sessions": all}, true)
			}
			printOverview(newPrinter(cmd), all)
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the sessions as JSON")
	return cmd
}

func newSurveyor() sessions.Surveyor {
	return sessions.Surveyor{Profiles: profiles(), Settings: config.Load(config.Dirs())}
}

func printOverview(p printer, all []sessions.Session) {
	shown := slices.DeleteFunc(slices.Clone(all), func(s sessions.Session) bool { return !s.Live && len(s.Tasks) == 0 })
	if len(shown) == 0 {
		p.linef("No agent is running, and none has left anything running.")
	}
	printSessions(p, shown, shownTasks)
	if tidy := len(all) - len(shown); tidy > 0 {
		p.line(span{faint, fmt.Sprintf("Ended, with nothing left running: %s.", count(tidy, "session"))})
	}
	if len(sessions.Leftovers(all, 0)) > 0 {
		p.linef("`guardctl clean` ends the leftovers.")
	}
}

// printSessions prints each with at most so many of its tasks.
func printSessions(p printer, list []sessions.Session, most int) {
	for i, session := range list {
		if i == 0 || session.Project != list[i-1].Project {
			p.line(span{bold, cmp.Or(session.Project, "(no project)")})
		}
		p.line(span{plain, "  " + shortID(cmp.Or(session.ID, "?")) + "  " + cmp.Or(session.Runtime, "agent") + "  "}, describeState(session))
		tasks := mostTelling(session.Tasks, most)
		p.table("    ", taskRows(tasks, cmp.Or(p.width, textWidth)))
		if rest := len(session.Tasks) - len(tasks); rest > 0 {
			p.line(span{faint, fmt.Sprintf("    and %d smaller ones", rest)})
		}
	}
}

func describeState(session sessions.Session) span {
	switch {
	case !session.Live && session.Noted.IsZero():
		return span{yellow, "ended; leftovers:"}
	case !session.Live:
		return span{yellow, "ended, last active " + age(session.LastActive()) + " ago; leftovers:"}
	}
	state := fmt.Sprintf("live, PID %d, for %s; ", session.PID, age(session.Started))
	if len(session.Layers) == 0 {
		return span{red, state + "has not called the hook"}
	}
	return span{green, state + "covered by " + strings.Join(session.Layers, ", ")}
}

// mostTelling keeps those that hold ports, and then the largest.
func mostTelling(tasks []sessions.Task, most int) []sessions.Task {
	tasks = slices.Clone(tasks)
	slices.SortStableFunc(tasks, func(a, b sessions.Task) int {
		return cmp.Or(cmp.Compare(len(b.Ports), len(a.Ports)), cmp.Compare(b.MemoryBytes, a.MemoryBytes))
	})
	tasks = tasks[:min(len(tasks), most)]
	slices.SortFunc(tasks, func(a, b sessions.Task) int { return cmp.Or(a.Started.Compare(b.Started), cmp.Compare(a.PID, b.PID)) })
	return tasks
}

func taskRows(tasks []sessions.Task, width int) [][]span {
	var rows [][]span
	for _, task := range tasks {
		var ports []string
		for _, port := range task.Ports {
			ports = append(ports, ":"+strconv.Itoa(port))
		}
		spared := ""
		if task.Spared != "" {
			spared = "(kept: " + task.Spared + ")"
		}
		rows = append(rows, []span{
			{plain, strconv.Itoa(task.PID)},
			{plain, age(task.Started)},
			{plain, termtext.Bytes(task.MemoryBytes)},
			{plain, strings.Join(ports, " ")},
			{plain, commandLine(task.Name, task.Argv, max(width-len("    1234567  23h  1234 MiB  :12345  ")-len(spared), 20))},
			{faint, spared},
		})
	}
	return rows
}

// shortID is as much of a conversation's id as tells it from the others. Some start with a prefix and a time.
func shortID(id string) string {
	const uuidLength, shownOfUUID, shownOfOthers = 36, 13, 30
	if len(id) == uuidLength && strings.Count(id, "-") == 4 {
		return id[:shownOfUUID]
	}
	return strings.ToValidUTF8(id[:min(len(id), shownOfOthers)], "")
}

func age(since time.Time) string {
	switch elapsed := max(time.Since(since), 0); {
	case elapsed < time.Minute:
		return fmt.Sprintf("%ds", elapsed/time.Second)
	case elapsed < time.Hour:
		return fmt.Sprintf("%dm", elapsed/time.Minute)
	case elapsed < 2*day:
		return fmt.Sprintf("%dh", elapsed/time.Hour)
	default:
		return fmt.Sprintf("%dd", elapsed/day)
	}
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
