// Package docker asks a container engine, Docker or Podman, for its containers, and prints them as its client would.
// It only reads, and only from a socket on this machine.
//
// It speaks HTTP itself, because linking net/http would slow every start of the hook.
package docker

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"time"
)

const maxAnswerBytes = 32 << 20

// A Container is an entry of the engine's list, under the engine's own field names.
type Container struct {
	ID      string `json:"Id"`
	Names   []string
	Image   string
	Command string
	Created int64
	State   string
	Status  string
	Ports   []Port            `json:",omitempty"`
	Labels  map[string]string `json:",omitempty"`
}

// A Port is one that a container exposes.
type Port struct {
	IP          string
	PrivatePort int
	PublicPort  int
	Type        string
}

// A Query has the options of `docker ps` that select containers.
type Query struct {
	All     bool
	Last    string   // how many of the newest
	Filters []string // each KEY=VALUE
}

// String is the query as part of a URL.
func (q Query) String() string {
	values := url.Values{}
	if q.All {
		values.Set("all", "1")
	}
	if q.Last != "" {
		values.Set("limit", q.Last)
	}
	filters := map[string][]string{}
	for _, filter := range q.Filters {
		key, value, _ := strings.Cut(filter, "=")
		key = strings.ToLower(strings.TrimSpace(key))
		filters[key] = append(filters[key], strings.TrimSpace(value))
	}
	if len(filters) > 0 {
		text, _ := json.Marshal(filters)
		values.Set("filters", string(text))
	}
	return values.Encode()
}

// List asks the engine at a socket. If that does not answer in time, the error is os.ErrDeadlineExceeded.
func List(socket string, q Query, timeout time.Duration) ([]Container, error) {
	conn, err := dial(socket, time.Now().Add(timeout))
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	// An answer in HTTP/1.0 is never chunked, and ends with the connection.
	if _, err := io.WriteString(conn, "GET /containers/json?"+q.String()+" HTTP/1.0\r\nHost: localhost\r\n\r\n"); err != nil {
		return nil, err
	}
	answer, err := io.ReadAll(io.LimitReader(conn, maxAnswerBytes))
	if err != nil {
		return nil, err
	}
	return parse(answer)
}

func parse(answer []byte) ([]Container, error) {
	head, body, _ := bytes.Cut(answer, []byte("\r\n\r\n"))
	status, _, _ := strings.Cut(string(head), "\r\n")
	if fields := strings.Fields(status); len(fields) < 2 || fields[1] != "200" {
		return nil, fmt.Errorf("the engine answered %.40q", status)
	}
	containers := []Container{}
	err := json.Unmarshal(body, &containers)
	return containers, err
}

// Resolve finds a container as the engine does: by its ID, else by its name, else by a prefix that only its ID has.
func Resolve(containers []Container, reference string) (Container, bool) {
	name := "/" + strings.TrimPrefix(reference, "/")
	var named, prefixed []Container
	for _, c := range containers {
		switch {
		case c.ID == reference:
			return c, true
		case slices.Contains(c.Names, name):
			named = append(named, c)
		case reference != "" && strings.HasPrefix(c.ID, reference):
			prefixed = append(prefixed, c)
		}
	}
	switch {
	case len(named) > 0:
		return named[0], true
	case len(prefixed) == 1:
		return prefixed[0], true
	}
	return Container{}, false
}
