package boundary

import (
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/system/procfs"
)

// socketDirs lists where a user's sockets may be. No variable moves them, so that
// calls with different environments still find one boundary.
func socketDirs() []string {
	uid := strconv.Itoa(os.Geteuid())
	return []string{"/run/user/" + uid + "/guardctl", "/tmp/guardctl-" + uid, "/dev/shm/guardctl-" + uid}
}

// makeSocketDir returns a directory that only this user can enter.
func makeSocketDir() (string, error) {
	var causes []string
	for _, dir := range socketDirs() {
		err := checkPrivate(dir)
		if errors.Is(err, unix.ENOENT) {
			umask := unix.Umask(0)
			err = unix.Mkdir(dir, 0o700)
			unix.Umask(umask)
			if err == nil || errors.Is(err, unix.EEXIST) {
				err = checkPrivate(dir)
			}
		}
		if err == nil {
			return dir, nil
		}
		causes = append(causes, dir+": "+err.Error())
	}
	return "", &Error{"no private directory for the boundary's socket: " + strings.Join(causes, "; "), "make one of them usable, or use --ephemeral, which needs none"}
}

func checkPrivate(dir string) error {
	var stat unix.Stat_t
	if err := unix.Lstat(dir, &stat); err != nil {
		return err
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFDIR || int(stat.Uid) != os.Geteuid() || stat.Mode&0o077 != 0 {
		return errors.New("not a directory of this user's alone")
	}
	return unix.Access(dir, unix.W_OK)
}

// An address names the sockets of one runtime's boundaries.
type address string

func addressOf(dir string, runtime process) address {
	return address(fmt.Sprintf("%s/%s-%016x", dir, runtime.identity(), confinement()))
}

// socket is the path of a boundary's socket. Slots after the first serve callers whose settings it refused.
func (a address) socket(m Mechanism, slot int) string { return fmt.Sprintf("%s.%s.%d", a, m, slot) }

// shellMark is a file that exists once the runtime has used a stand-in, until its boundary ends.
func shellMark(socket string) string { return socket + ".shell" }

// confinement sums up what restricts this process and would not restrict a command that
// another keeper started for it. Callers that differ in it get boundaries of their own.
func confinement() uint64 {
	sum := fnv.New64a()
	var root unix.Stat_t
	_ = unix.Stat("/", &root)
	fmt.Fprint(sum, protocol, root.Dev, root.Ino, procfs.Text(procfs.Self+"/cgroup"))
	for _, namespace := range []string{"ipc", "mnt", "net", "pid", "user", "uts"} {
		link, _ := os.Readlink("/proc/self/ns/" + namespace)
		fmt.Fprint(sum, link)
	}
	for line := range strings.Lines(procfs.Text(procfs.Self + "/status")) {
		switch name, _, _ := strings.Cut(line, ":"); name {
		case "Uid", "Gid", "Groups", "CapEff", "CapBnd", "NoNewPrivs", "Seccomp", "Seccomp_filters":
			fmt.Fprint(sum, line)
		}
	}
	return sum.Sum64()
}

func dial(socket string) (conn, error) {
	fd, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	if _, err := retry(func() (int, error) { return 0, unix.Connect(fd, &unix.SockaddrUnix{Name: socket}) }); err != nil {
		unix.Close(fd)
		return 0, err
	}
	return conn(fd), nil
}

func listen(socket string) (int, error) {
	fd, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err == nil {
		err = unix.Bind(fd, &unix.SockaddrUnix{Name: socket})
	}
	if err == nil && !strings.HasPrefix(socket, "@") {
		err = unix.Chmod(socket, 0o600)
	}
	if err == nil {
		err = unix.Listen(fd, unix.SOMAXCONN)
	}
	if err != nil {
		return 0, fmt.Errorf("cannot listen on %s: %w", socket, err)
	}
	return fd, nil
}

func (c conn) peer() (*unix.Ucred, error) {
	return unix.GetsockoptUcred(int(c), unix.SOL_SOCKET, unix.SO_PEERCRED)
}

// lockDir takes the lock under which sockets are made, so that concurrent first calls found one boundary.
func lockDir(dir string) (int, error) {
	fd, err := unix.Open(dir, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err == nil {
		_, err = retry(func() (int, error) { return 0, unix.Flock(fd, unix.LOCK_EX) })
	}
	if err != nil {
		return 0, &Error{fmt.Sprintf("cannot lock %s: %v", dir, err), "use --ephemeral, which needs no lock"}
	}
	return fd, nil
}

// sweep removes what killed keepers left behind. The caller holds the lock.
func sweep(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Type() != os.ModeSocket {
			continue
		}
		socket := dir + "/" + entry.Name()
		if c, err := dial(socket); err == nil {
			c.Close()
		} else if errors.Is(err, unix.ECONNREFUSED) {
			removeSocket(socket)
		}
	}
}

func removeSocket(socket string) {
	_ = unix.Unlink(shellMark(socket))
	_ = unix.Unlink(socket)
}
