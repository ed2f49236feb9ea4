package topology_test

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/topology"
)

const someContainerID = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"

// tableWithProcFiles has only a runtime. In its files, "ID" stands for someContainerID.
func tableWithProcFiles(t *testing.T, cgroup, mountinfo, hostname string) *topology.Table {
	fill := strings.NewReplacer("ID", someContainerID).Replace
	snapshot, _ := json.Marshal(map[string]any{
		"version": 1, "os": "linux", "host": 7, "hostname": hostname,
		"processes": []map[string]any{{"pid": 7, "name": "node", "cgroup": fill(cgroup), "mountinfo": fill(mountinfo)}},
	})
	table, err := topology.Load(bytes.NewReader(snapshot), topology.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func TestUnitsOfACgroup(t *testing.T) {
	for cgroup, want := range map[string]string{
		"0::/\n":                           "",
		"0::/docker/ID\n":                  "",
		"0::/system.slice/agent.service\n": "system.slice agent.service",
		"4:memory:/other.slice\n1:name=systemd:/system.slice/agent.service\n0::/\n":  "system.slice agent.service",
		"0::/system.slice/docker-ID.scope/system.slice/nginx.service\n":              "system.slice docker-ID.scope",
		"0::/user.slice/user-1000.slice/session-c2.scope\n":                          "user.slice user-1000.slice session-c2.scope",
		"0::/user.slice/user-1000.slice/user@1000.service/app.slice/agent.service\n": "user.slice user-1000.slice user@1000.service 1000app.slice 1000agent.service",
	} {
		var got []string
		for _, unit := range tableWithProcFiles(t, cgroup, "", "").Runtime().Units() {
			got = append(got, unit.Manager+strings.ReplaceAll(unit.Pattern, someContainerID, "ID"))
		}
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%q: got %q, want %q", cgroup, got, want)
		}
	}
}

func TestCgroupsMatchWholeNames(t *testing.T) {
	table := tableWithProcFiles(t, "6:freezer:/jobs/a\n2:cpu,cpuacct:/batch\n0::/agents/one\n", "", "")
	for _, c := range []struct {
		controller, cgroup string
		want               int
	}{{"", "", 1}, {"", "/agents", 1}, {"", "agents/one", 1}, {"", "/agent", 0}, {"", "/agents/one/sub", 0}, {"", "/jobs", 0}, {"freezer", "jobs", 1}, {"cpu", "batch", 1}, {"memory", "", 0}} {
		if got := len(table.ByCgroup(c.controller, c.cgroup)); got != c.want {
			t.Errorf("%q in %q: got %d processes, want %d", c.cgroup, c.controller, got, c.want)
		}
	}
}

func TestContainerIdentity(t *testing.T) {
	for _, c := range []struct {
		name, cgroup, mountinfo, hostname string
		inside                            bool
	}{
		{"Docker, cgroup v1", "12:pids:/docker/ID\n0::/\n", "", "web", true},
		{"Docker, systemd driver", "0::/system.slice/docker-ID.scope\n", "", "web", true},
		{"Docker, private cgroups", "0::/\n", "810 801 259:2 /var/lib/docker/containers/ID/hosts /etc/hosts rw - ext4 /dev/sda1 rw\n", "web", true},
		{"Podman", "0::/\n", "90 80 0:41 /containers/overlay-containers/ID/userdata/hostname /etc/hostname rw - tmpfs tmpfs rw\n", "web", true},
		{"containerd", "0::/kubepods.slice/cri-containerd-ID.scope\n", "", "pod", true},
		{"only a hostname", "0::/\n", "", someContainerID[:12], true},
		{"a host of containers", "0::/user.slice\n", "61 26 0:58 / /var/lib/docker/containers/ID/mounts/shm rw - tmpfs shm rw\n", "desk", false},
		{"a layer is no container", "0::/\n", "80 70 0:61 / / rw - overlay overlay rw,upperdir=/var/lib/docker/overlay2/ID/diff\n", "desk", false},
	} {
		own := tableWithProcFiles(t, c.cgroup, c.mountinfo, c.hostname).Container()
		for _, reference := range []string{someContainerID, someContainerID[:12], c.hostname} {
			if own.Is(reference) != c.inside {
				t.Errorf("%s: Is(%q) is %t", c.name, reference, !c.inside)
			}
		}
		if own.Is("db") || own.Is("") {
			t.Errorf("%s: another container is taken for the runtime's", c.name)
		}
	}
}

func FuzzProcFiles(f *testing.F) {
	f.Add("0::/user.slice/user@1.service/a.scope\n", "1 2 0:1 /containers/ID/hosts /etc/hosts rw\n")
	f.Fuzz(func(t *testing.T, cgroup, mountinfo string) {
		table := tableWithProcFiles(t, cgroup, mountinfo, "")
		if own := table.Container(); own.ID != "" && !own.Is(own.ShortID()) {
			t.Errorf("container %s is not itself", own.ID)
		}
		table.ByUnit(topology.Unit{Pattern: "*"})
	})
}
