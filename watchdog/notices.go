package watchdog

import (
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/store/config"
)

// notices says what the user loses by this run, or might wrongly expect of it.
func notices(o Options) []string {
	if o.NoFirewall {
		return nil
	}
	if runtime.GOOS != "linux" {
		return []string{"there is no signal firewall on this system; only the watchdog is running (--no-firewall hides this line)"}
	}
	var lines []string
	if firewallCostsSudo() {
		lines = append(lines, "sudo will not work inside the firewall; if the agent needs it, use --no-firewall")
	}
	if usesCodexDaemon(o.Command) {
		lines = append(lines, "Codex runs commands in a shared daemon, which may be outside the firewall; give it --no-daemon")
	}
	return lines
}

// usesCodexDaemon recognises Codex's interactive mode, also behind a launcher: npx @openai/codex@latest.
func usesCodexDaemon(argv []string) bool {
	at := slices.IndexFunc(argv, func(arg string) bool {
		name, _, _ := strings.Cut(path.Base(arg), "@")
		return strings.TrimSuffix(name, ".js") == "codex"
	})
	return at >= 0 && !slices.ContainsFunc(argv[at:], func(arg string) bool { return arg == "--no-daemon" || arg == "exec" || arg == "e" })
}

func configNotices(settings config.Config) []string {
	var lines []string
	for _, err := range settings.Errors {
		lines = append(lines, "the processes that this file declares are not protected: "+err.Error())
	}
	return lines
}
