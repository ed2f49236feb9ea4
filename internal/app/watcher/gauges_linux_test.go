package watcher

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/system/procfs"
)

func TestTheTightestPoolIsRead(t *testing.T) {
	const plain = "MemTotal: 8000 kB\nMemFree: 1 kB\nAnonPages: 1500 kB\nMemAvailable: 6000 kB\nSwapTotal: 0 kB\nSwapFree: 0 kB\n"
	const swapping = "MemTotal: 8000 kB\nMemAvailable: 6000 kB\nSwapTotal: 2000 kB\nSwapFree: 1000 kB\n"
	for name, c := range map[string]struct {
		meminfo, cgroup string
		files           map[string]string
		want            gauge
	}{
		"the machine, swap counted": {swapping, "0::/a.scope", map[string]string{"a.scope/memory.max": "max"}, gauge{10000 << 10, 7000 << 10, 3, 2000 << 10}},
		"a slice above the unit, less its page cache": {plain, "0::/a.slice/b.service", map[string]string{
			"a.slice/memory.max": "1000", "a.slice/memory.current": "990", "a.slice/memory.events": "oom 9\noom_kill 2\n",
			"a.slice/memory.stat": "anon 500\nfile 490\nshmem 90\ninactive_file 300\nactive_file 100\n",
		}, gauge{1000, 410, 2, 0}},
		"a container that may swap": {swapping, "0::/", map[string]string{
			"memory.max": "1000", "memory.current": "1000", "memory.swap.max": "1000", "memory.swap.current": "400",
		}, gauge{2000, 600, 0, 0}},
		"a container of the first version, with the host's path": {swapping, "4:memory:/docker/abc\n0::/", map[string]string{
			"memory/memory.limit_in_bytes": "1000", "memory/memory.usage_in_bytes": "900", "memory/memory.stat": "total_inactive_file 50\n",
			"memory/memory.memsw.limit_in_bytes": "1000", "memory/memory.memsw.usage_in_bytes": "900",
		}, gauge{1000, 150, 0, 0}},
		"no limit in the first version": {plain, "4:memory:/", map[string]string{"memory/memory.limit_in_bytes": "9223372036854771712"}, gauge{8000 << 10, 6000 << 10, 3, 500 << 10}},
	} {
		root := t.TempDir()
		files := map[string]string{"proc/meminfo": c.meminfo, "proc/vmstat": "oom_kill 3\n", "proc/7/cgroup": c.cgroup}
		for path, content := range c.files {
			files[filepath.Join(cgroupRoot, path)] = content
		}
		for path, content := range files {
			testenv.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, path)), 0o700))
			testenv.Must(t, os.WriteFile(filepath.Join(root, path), []byte(content), 0o600))
		}
		m := linuxMachine{root: root, reader: procfs.Reader{Root: root}}
		tightest := m.pools(7)[0]
		if got := m.gauge(tightest); got != c.want || !m.draws(7, tightest) {
			t.Errorf("%s: got %+v of %+v, want %+v", name, got, tightest, c.want)
		}
	}
}
