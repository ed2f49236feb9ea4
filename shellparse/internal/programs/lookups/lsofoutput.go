package lookups

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

func (r *lsofRun) render(files []openFile) string {
	var out strings.Builder
	switch fields := r.values['F']; {
	case len(files) == 0:
	case r.has("t"):
		for i, f := range files {
			if i == 0 || files[i-1].holder != f.holder {
				out.WriteString(itoa(f.holder.PID()) + "\n")
			}
		}
	case fields != nil:
		r.writeFields(&out, files, cmp.Or(strings.Join(fields, ""), "gRcuLftPnT"))
	default:
		r.writeTable(&out, files)
	}
	return out.String()
}

func (r *lsofRun) writeTable(out *strings.Builder, files []openFile) {
	nameWidth := 9
	if given := r.values['w']; given != nil {
		nameWidth, _ = strconv.Atoi(given[0])
	}
	rows := [][9]string{{"COMMAND", "PID", "USER", "FD ", "TYPE", "DEVICE", "SIZE/OFF", "NODE", "NAME"}}
	parents := []string{whyIf(r.has("R"), "    PPID")}
	for _, f := range files {
		name := strings.ReplaceAll(printable(f.holder.Name()), " ", `\x20`)
		row := [9]string{clip(name, cmp.Or(nameWidth, len(name))), itoa(f.holder.PID()), f.holder.User(), f.fd + " ", fileType(f), "0,0", "0t0", "0", r.fileName(f)}
		if r.has("l") {
			row[2] = itoa(idsOf(f.holder).UID)
		}
		if engine.IsDigits(f.fd) {
			row[3] = f.fd + "u"
		}
		if f.socket != nil {
			row[5], row[7] = f.socket.inode(), strings.ToUpper(f.socket.Proto)
			row[8] += " " + whyIf(f.socket.Proto == "tcp", "("+strings.ToUpper(f.socket.State)+")")
		}
		rows, parents = append(rows, row), append(parents, r.parentCell(f.holder))
	}
	widths := [9]int{3: 5}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], len(cell))
		}
	}
	for i, row := range rows {
		fmt.Fprintf(out, "%-*s %*s%s %*s %*s  %*s %*s %*s %*s %s\n", widths[0], row[0], widths[1], row[1], parents[i], widths[2], row[2],
			widths[3], row[3], widths[4], row[4], widths[5], row[5], widths[6], row[6], widths[7], row[7], row[8])
	}
}

func (r *lsofRun) parentCell(p *topology.Process) string {
	if !r.has("R") {
		return ""
	}
	return fmt.Sprintf(" %7d", p.PPID())
}

// writeFields is the output for other programs: a letter and a value on each line.
func (r *lsofRun) writeFields(out *strings.Builder, files []openFile, fields string) {
	write := func(letter, value string) {
		if strings.Contains(fields, letter) {
			out.WriteString(letter + value + "\n")
		}
	}
	if fields += "p"; r.c.OS() == topology.Darwin {
		fields += "f"
	}
	for i, f := range files {
		if p := f.holder; i == 0 || files[i-1].holder != p {
			write("p", itoa(p.PID()))
			write("g", itoa(p.Group()))
			write("R", itoa(p.PPID()))
			write("c", printable(p.Name()))
			write("u", itoa(idsOf(p).UID))
			write("L", p.User())
		}
		write("f", f.fd)
		write("t", fileType(f))
		if f.socket != nil {
			write("P", strings.ToUpper(f.socket.Proto))
		}
		write("n", r.fileName(f))
		if f.socket != nil && f.socket.Proto == "tcp" {
			write("T", "ST="+strings.ToUpper(f.socket.State))
		}
	}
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
	case addr.IsLoopback() && !r.has("n"):
		host = "localhost"
	case addr.Is6():
		host = "[" + host + "]"
	case addr.Is4():
		host = addr.String()
	}
	return host + ":" + r.names.name(port, proto)
}
