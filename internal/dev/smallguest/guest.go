// Package smallguest runs a test binary as root in a throwaway QEMU guest: one of Debian's kernels, and an initramfs
// with busybox. The guest has no network device and no disk, and shares nothing with this machine.
package smallguest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

const (
	// kernelsVar names the directory that .ci/kernels.sh prints.
	kernelsVar = "GUARDCTL_TEST_KERNELS"

	// insideVar is set on the kernel's command line, which no other machine has.
	insideVar = "GUARDCTL_SMALL_GUEST"

	passed    = "the guest's program passed"
	timeLimit = 15 * time.Minute
)

const initScript = `#!/bin/busybox sh
/bin/busybox --install -s /bin
export PATH=/bin
mkdir -p /proc /sys /dev /run /etc /home
mkdir -m 1777 /tmp
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t securityfs securityfs /sys/kernel/security
mount -t bpf -o mode=700 bpf /sys/fs/bpf
mount -t devtmpfs dev /dev
mkdir /dev/pts
mount -t devpts devpts /dev/pts
/bin/guest.test "$@" && echo "` + passed + `"
poweroff -f
`

// Inside reports whether this process is in such a guest.
func Inside() bool {
	line, _ := os.ReadFile("/proc/cmdline")
	return strings.Contains(string(line), insideVar+"=")
}

// An Image is an initramfs with the running test binary in it.
type Image struct{ kernels, path string }

// NewImage also builds main packages of this module, such as "cmd/guardctl", into the guest's /bin.
func NewImage(tb testing.TB, packages ...string) Image {
	tb.Helper()
	kernels := os.Getenv(kernelsVar)
	if kernels == "" || runtime.GOARCH != "amd64" {
		testenv.Unavailable(tb, "the small guest needs amd64, and "+kernelsVar+"=$(.ci/kernels.sh)")
	}
	testenv.Need(tb, "qemu-system-x86_64")
	self, err := os.Executable()
	testenv.Must(tb, err)
	dir := tb.TempDir()
	programs := map[string]string{"guest.test": self, "busybox": filepath.Join(kernels, "busybox")}
	for _, pkg := range packages {
		programs[filepath.Base(pkg)] = testenv.Build(tb, dir, pkg, "CGO_ENABLED=0")
	}
	var files archive
	files.add("init", executable, []byte(initScript))
	files.add("bin", directory, nil)
	for name, path := range programs {
		content, err := os.ReadFile(path)
		testenv.Must(tb, err)
		files.add("bin/"+name, executable, content)
	}
	image := Image{kernels, filepath.Join(dir, "initramfs")}
	testenv.Must(tb, os.WriteFile(image.path, files.finish(), 0o600))
	return image
}

// InstructionTime is what an instruction takes where they are counted. With less, the kernel's timed loops make a boot last minutes.
const InstructionTime = 1 << 3 * time.Nanosecond

// A Machine is one way to boot an image.
type Machine struct {
	Kernel string // "6.1" or "6.12"
	HasLSM bool   // bpf is among the active LSMs

	// CountsInstructions makes the guest's clock go by InstructionTime, whatever this machine's load.
	CountsInstructions bool
}

func (m Machine) String() string {
	if m.HasLSM {
		return m.Kernel + " with the bpf LSM"
	}
	return m.Kernel + " without the bpf LSM"
}

// Run boots, runs the test binary with arguments that hold no double quote, and returns what it printed.
func (i Image) Run(tb testing.TB, m Machine, args ...string) string {
	tb.Helper()
	modules := "landlock,lockdown,yama,apparmor"
	if m.HasLSM {
		modules += ",bpf"
	}
	line := fmt.Sprintf(`console=ttyS0 quiet loglevel=3 panic=-1 mitigations=off norandmaps cryptomgr.notests lsm=%s %s=1 -- "%s"`,
		modules, insideVar, strings.Join(args, `" "`))
	options := []string{
		"-accel", "tcg", "-m", "768", "-nodefaults", "-nic", "none", "-display", "none", "-no-reboot", "-serial", "stdio",
		"-kernel", filepath.Join(i.kernels, "vmlinuz-"+m.Kernel), "-initrd", i.path,
	}
	if m.CountsInstructions {
		options = append(options, "-icount", "shift=3,sleep=off")
		line = "nolapic " + line // its calibration spins for minutes
	}
	options = append(options, "-append", line)
	ctx, cancel := context.WithTimeout(tb.Context(), timeLimit)
	defer cancel()
	console, err := exec.CommandContext(ctx, "qemu-system-x86_64", options...).CombinedOutput()
	output := strings.ReplaceAll(string(console), "\r", "")
	if err != nil || !strings.Contains(output, passed) {
		tb.Fatalf("in the guest (QEMU's error: %v):\n%s", err, output)
	}
	return output
}
