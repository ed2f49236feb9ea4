package docker

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

func recorded(t testing.TB, name string) []byte {
	data, err := os.ReadFile("../../../testdata/recorded/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestPrintsAsTheRealClient(t *testing.T) {
	containers, err := parse(recorded(t, "docker-list.http"))
	if err != nil || len(containers) != 3 {
		t.Fatalf("got %d containers: %v", len(containers), err)
	}
	// The two were recorded moments apart, so times differ.
	timeless := func(text string) []string {
		return slices.DeleteFunc(strings.Fields(text), func(word string) bool {
			return len(word) < 3 && strings.Trim(word, "0123456789") == "" || strings.Contains(" Less than About a second seconds minute minutes ", " "+word+" ")
		})
	}
	for _, section := range strings.Split(string(recorded(t, "docker-ps.txt")), "== ")[1:] {
		template, want, _ := strings.Cut(section, "\n")
		got, known := Format{Template: template, Now: time.Unix(containers[0].Created, 0)}.Print(containers)
		if !known || template != "" && got != want || !slices.Equal(timeless(got), timeless(want)) {
			t.Errorf("%q: got\n%swant\n%s", template, got, want)
		}
	}
	for _, template := range []string{"json", "{{json .}}", "{{.Names | upper}}", "{{.ID", `{{.Label "a" | upper}}`} {
		if got, known := (Format{Template: template}).Print(containers); known {
			t.Errorf("%q is not modelled, but gave %q", template, got)
		}
	}
}

func TestResolve(t *testing.T) {
	containers := []Container{{ID: "db01", Names: []string{"/web"}}, {ID: "ab01", Names: []string{"/db"}}, {ID: "ab02", Names: []string{"/db01"}}}
	for reference, want := range map[string]string{"db": "ab01", "/db": "ab01", "db0": "db01", "db01": "db01", "d": "db01", "ab": "", "": "", "we": ""} {
		if got, _ := Resolve(containers, reference); got.ID != want {
			t.Errorf("%q: got %q, want %q", reference, got.ID, want)
		}
	}
}

func TestQueryKeepsAFilterInOneLine(t *testing.T) {
	got := Query{Filters: []string{"name=a HTTP/1.0\r\n\r\nPOST /x"}}.String()
	if strings.ContainsAny(got, " \r\n/") {
		t.Errorf("got %q", got)
	}
}

func TestFindFiles(t *testing.T) {
	exists := func(file string) bool { return file == "/shop/docker-compose.yml" }
	for dir, want := range map[string]string{"/shop/src/app": "/shop/compose.yaml", "/other/src": "/other/src/compose.yaml"} {
		if got := FindFiles(dir, exists)[0]; got != want {
			t.Errorf("%s: got %s", dir, got)
		}
	}
}

func TestProjectName(t *testing.T) {
	if got := ProjectName("_My Shop.v2-a"); got != "myshopv2-a" {
		t.Errorf("got %q", got)
	}
}

func TestOneOffContainers(t *testing.T) {
	project := Project{Name: "shop"}
	oneOff := Member{Project: "shop", Service: "agent", IsOneOff: true}
	for verb, want := range map[string]bool{"stop": false, "restart": false, "down": false, "kill": true} {
		if got := (Request{Project: project, Verb: verb, Stops: true}).Ends(oneOff); got != want {
			t.Errorf("%s: got %t", verb, got)
		}
	}
	if !(Request{Project: project, Verb: "down", Stops: true, RemovesOrphans: true}).Ends(oneOff) {
		t.Error("down --remove-orphans removes it")
	}
}

func FuzzAnswer(f *testing.F) {
	f.Add(recorded(f, "docker-list.http"), defaultTemplate)
	f.Fuzz(func(_ *testing.T, answer []byte, template string) {
		containers, _ := parse(answer)
		Format{Template: template}.Print(containers)
		for _, c := range containers {
			c.Member()
		}
		new(Project).Read(template)
	})
}
