package topology

import (
	"iter"
	"os"
	"slices"
	"strconv"
	"strings"
)

// The entries of /etc/services that developers meet, for snapshots.
const (
	commonServices = "ssh 22/tcp\ndomain 53/tcp\ndomain 53/udp\nhttp 80/tcp www\nhttps 443/tcp\nmysql 3306/tcp\n" +
		"mdns 5353/udp\npostgresql 5432/tcp postgres\nhttp-alt 8080/tcp webcache\n"
	linuxServices  = "redis 6379/tcp\n"
	darwinServices = "hbci 3000/tcp\nredwood-broker 3001/tcp\nterabase 4000/tcp\nbre 4096/tcp\ncommplex-main 5000/tcp\n" +
		"irdmi 8000/tcp\nsunproxyadmin 8081/tcp\nddi-tcp-1 8888/tcp\ncslistener 9000/tcp\n"
)

// Services is the machine's table of port names.
type Services struct {
	names map[string]string // by "80/tcp"
	ports map[string]int
}

// Services reads the table of port names.
func (t *Table) Services() *Services {
	text := commonServices + linuxServices
	if !t.Recorded() {
		text = systemServices()
	} else if t.os == Darwin {
		text = commonServices + darwinServices
	}
	s := &Services{map[string]string{}, map[string]int{}}
	for fields := range serviceEntries(text) {
		if s.names[fields[1]] == "" {
			s.names[fields[1]] = fields[0]
		}
		number, _, _ := strings.Cut(fields[1], "/")
		port, _ := strconv.Atoi(number)
		for _, name := range append(fields[2:], fields[0]) {
			if s.ports[name] == 0 {
				s.ports[name] = port
			}
		}
	}
	return s
}

// Name returns a port's name, or else its number.
func (s *Services) Name(port int, proto string) string {
	if name := s.names[strconv.Itoa(port)+"/"+proto]; name != "" {
		return name
	}
	return strconv.Itoa(port)
}

// Port returns the port that has a name, or zero.
func (s *Services) Port(name string) int { return s.ports[name] }

// ParsePort reads a port's number, or its name for one protocol in this machine's table.
func ParsePort(text, proto string) (int, bool) {
	if port, err := strconv.Atoi(text); err == nil || text == "" {
		return port, err == nil
	}
	for fields := range serviceEntries(systemServices()) {
		if number, ok := strings.CutSuffix(fields[1], "/"+proto); ok && slices.Contains(fields, text) {
			port, err := strconv.Atoi(number)
			return port, err == nil
		}
	}
	return 0, false
}

func systemServices() string {
	data, _ := os.ReadFile("/etc/services")
	return string(data)
}

// serviceEntries yields each entry's name, "port/protocol" and aliases.
func serviceEntries(text string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for line := range strings.Lines(text) {
			line, _, _ = strings.Cut(line, "#")
			if fields := strings.Fields(line); len(fields) > 1 && !yield(fields) {
				return
			}
		}
	}
}
