package doctor

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/guardctl/guardctl/hooks"
)

// tryIt is a command that harms nothing, and that the guard logs.
const tryIt = "have the agent run `kill -0 1`, and look for that in `guardctl log`"

// weighEvidence warns where a hook that works when tried may still never be called, or can be swapped.
func (c *Check) weighEvidence(status hooks.Status, hook hooks.Hook) {
	c.checkVersion(status)
	if hook.IsPlugin {
		c.checkLoaded(status, hook)
	}
	if hook.Scope != hooks.Managed {
		return
	}
	if err := CheckManaged(hook.Program); err != nil {
		c.note(Warning, err.Error(), ManagedFix)
	}
}

func (c *Check) checkVersion(status hooks.Status) {
	version := c.Hook.RuntimeVersion
	switch {
	case version == "":
	case len(status.Tested) == 0:
		// No upgrade would clear this warning, so a real call does.
		if !c.Hook.LastFired.After(c.Hook.InstalledAt) {
			c.note(Warning, fmt.Sprintf("no version of %s was ever tested, and %s has not called the hook yet", status.Title, version), tryIt)
		}
	case !slices.ContainsFunc(status.Tested, func(tested string) bool { return series(tested) == series(version) }):
		c.note(Warning,
			fmt.Sprintf("%s %s is a major version that was never tested (tested: %s)", status.Title, version, strings.Join(status.Tested, ", ")),
			"look for a newer guardctl; until then, "+tryIt)
	}
}

func (c *Check) checkLoaded(status hooks.Status, hook hooks.Hook) {
	loads := hooks.Loads(status.Runtime, hook.PluginID)
	if hook.PluginID == "" { // it announces nothing, but a call shows that it has loaded
		loads = []hooks.Load{{At: c.Hook.LastFired}}
	}
	c.Hook.LastLoaded = lastLoad(loads, c.Hook.RuntimeVersion, status.Tested).UTC()
	runtime := strings.TrimSpace(status.Title + " " + c.Hook.RuntimeVersion)
	switch {
	case c.Hook.LastLoaded.After(c.Hook.InstalledAt):
	case hook.PluginID == "":
		c.note(Warning, fmt.Sprintf("%s is from an earlier guardctl, and nothing shows that %s loads it", hook.Path, runtime),
			"run: "+commandFor("install", status.Runtime, hook))
	case c.Hook.LastLoaded.IsZero():
		c.note(Warning, fmt.Sprintf("%s has never loaded the plugin %s", runtime, hook.Path), startOnce(status))
	default:
		c.note(Warning, fmt.Sprintf("%s has not loaded the plugin %s since it was installed", runtime, hook.Path), startOnce(status))
	}
}

func startOnce(status hooks.Status) string {
	return "start a session of " + status.Command + "; if this warning stays, look for the plugin in its log"
}

// lastLoad returns the time of the latest load that vouches for a version of the runtime.
func lastLoad(loads []hooks.Load, version string, tested []string) time.Time {
	var last time.Time
	for _, load := range loads {
		if vouches(load.Version, version, tested) && load.At.After(last) {
			last = load.At
		}
	}
	return last
}

// vouches reports whether a load in one version shows that another loads the plugin too. Either may be unknown.
func vouches(loadedIn, version string, tested []string) bool {
	// Where several major versions were tested, the later ones tell the plugin which they are.
	if loadedIn == "" && len(tested) > 0 && series(tested[0]) != series(tested[len(tested)-1]) {
		loadedIn = tested[0]
	}
	return loadedIn == "" || version == "" || series(loadedIn) == series(version)
}
