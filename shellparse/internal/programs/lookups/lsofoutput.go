package lookups

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

func (r *lsofRun) render(files []openFile) string {
	switch {
	case len(files) == 0:
		return ""
	case r.Has("t"):
		return strings.ReplaceAll(r.fields(files, "p"), "p", "")
	case r.Has("F"):
		letters := strings.Join(r.Values("F"), "")
		return r.fields(files, letters+when(letters == "" || letters == "0", allFields)+"p"+when(r.c.OS() == topology.Darwin, "f"))
	}
	nameWidth, _ := strconv.Atoi(cmp.Or(r.Value("plusc"), "9"))
	rows := [][]string{{"COMMAND", "PID" + when(r.Has("R"), " PPID") + when(r.Has("g"), " PGID"), "USER", "  FD ", "TYPE", "DEVICE", "SIZE/OFF", "NODE", "NAME"}}
	for _, f := range files {
		name := strings.ReplaceAll(printable(f.holder.Name()), " ", `\x20`)
		ids := itoa(f.holder.PID()) + when(r.Has("R"), " "+itoa(f.holder.PPID()))
		if r.Has("g") {
			ids += " " + itoa(f.holder.Group())
		}
		user := f.holder.User()
		if r.Has("l") {
			user = itoa(idsOf(f.holder).UID)
		}
		row := []string{clip(name, cmp.Or(nameWidth, len(name))), ids, user,
			f.fd + cmp.Or(when(engine.IsDigits(f.fd), "u"), " "), fileType(f), "0,0", "0t0", "0", r.fileName(f)}
		if f.socket != nil {
			row[5] = f.socket.inode()
			row[7] = strings.ToUpper(f.socket.Proto)
			row[8] += " " + when(f.socket.Proto == "tcp", "("+strings.ToUpper(f.socket.State)+")")
		}
		rows = append(rows, row)
	}
	return aligned("%-*s %*s %*s %*s  %*s %*s %*s %*s ", rows)
}

// fields is the output for other programs: a letter and a value on each line. Only the values asked for are read.
func (r *lsofRun) fields(files []openFile, letters string) string {
	var out strings.Builder
	end := cmp.Or(when(strings.Contains(letters, "0"), "\x00"), "\n")
	endSet := func() { out.WriteString(when(strings.HasSuffix(out.String(), "\x00"), "\n")) }
	write := func(letter string, value func() string) {
		if strings.Contains(letters, letter) {
			out.WriteString(letter + printable(value()) + end)
		}
	}
	for i, f := range files {
		if i == 0 || files[i-1].holder != f.holder {
			write("p", func() string { return itoa(f.holder.PID()) })
			write("g", func() string { return itoa(f.holder.Group()) })
			write("R", func() string { return itoa(f.holder.PPID()) })
			write("c", f.holder.Name)
			write("u", func() string { return itoa(idsOf(f.holder).UID) })
			write("L", f.holder.User)
			endSet()
		}
		write("f", func() string { return f.fd })
		write("t", func() string { return fileType(f) })
		if f.socket != nil {
			write("P", func() string { return strings.ToUpper(f.socket.Proto) })
		}
		write("n", func() string { return r.fileName(f) })
		if f.socket != nil && f.socket.Proto == "tcp" {
			write("T", func() string { return "ST=" + strings.ToUpper(f.socket.State) })
		}
		endSet()
	}
	return out.String()
}

func fileType(f openFile) string {
	switch {
	case f.socket != nil && isIPv6(f.socket.Socket):
		return "IPv6"
	case f.socket != nil:
		return "IPv4"
	case f.fd == "cwd":
		return "DIR"
	case strings.HasPrefix(f.path, "/dev/"):
		return "CHR"
	case strings.HasPrefix(f.path, "pipe:"):
		return "FIFO"
	case strings.HasPrefix(f.path, "socket:"):
		return "unix"
	}
	return "REG"
}

func (r *lsofRun) fileName(f openFile) string {
	s := f.socket
	for pair := range slices.Chunk(r.spellings, 2) {
		if below, ok := strings.CutPrefix(f.path, pair[0]); ok && (below == "" || below[0] == '/') {
			return printable(pair[1] + below)
		}
	}
	switch {
	case s == nil:
		return printable(cmp.Or(f.path, "/proc/"+itoa(f.holder.PID())+"/"+f.fd))
	case s.RemotePort == 0:
		return r.endpoint(s.LocalAddr, s.LocalPort, s.Proto)
	}
	return r.endpoint(s.LocalAddr, s.LocalPort, s.Proto) + "->" + r.endpoint(s.RemoteAddr, s.RemotePort, s.Proto)
}

func (r *lsofRun) endpoint(host string, port int, proto string) string {
	switch addr := parseAddr(host); {
	case addr.IsUnspecified():
		host = "*"
	case addr.IsLoopback() && !r.Has("n"):
		host = "localhost"
	case addr.Is6():
		host = "[" + host + "]"
	case addr.Is4():
		host = addr.String()
	}
	return host + ":" + portName(r.c.Context, port, proto, r.Has("P"))
}

// busyboxLsof ignores its arguments, so `lsof -ti:3000 | xargs kill` reaches every process.
func busyboxLsof(c engine.Call) engine.Result {
	if c.Unread {
		return unread()
	}
	matches := c.Processes().Where("BusyBox's `lsof` ignores its options and lists every process", func(p *topology.Process) bool { return len(p.Files()) > 0 })
	c.Listed(matches)
	return engine.Result{Out: report(c.Context, matches, processOf, func(matches []topology.Match) string {
		var out strings.Builder
		for _, m := range matches {
			for _, file := range m.Files() {
				out.WriteString(itoa(m.PID()) + "\t" + m.Exe() + "\t" + itoa(file.FD) + "\t" + file.Path + "\n")
			}
		}
		return out.String()
	})}
}
