package clients

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/guardctl/guardctl/internal/app/serve"
	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
)

var update = flag.Bool("update", false, "write docs/schemas from the Go types")

func schemaPath(name string) string { return "../../docs/schemas/" + name + ".schema.json" }

// infer makes a schema that a later release's output still fits: fields may be added, and so may the values of a string.
func infer[T any](t *testing.T, title, manual string) *jsonschema.Schema {
	types := map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[model.Verdict](): {Type: "string", Enum: valuesOf(t, "Verdict", "../model/decision.go")},
	}
	for typ, file := range map[reflect.Type]string{
		reflect.TypeFor[model.Kind]():         "../model/request.go",
		reflect.TypeFor[model.Dialect]():      "../model/request.go",
		reflect.TypeFor[model.Action]():       "../model/effect.go",
		reflect.TypeFor[model.Origin]():       "../model/effect.go",
		reflect.TypeFor[model.SelectorKind](): "../model/effect.go",
		reflect.TypeFor[model.Role]():         "../model/effect.go",
		reflect.TypeFor[model.Owner]():        "../model/effect.go",
		reflect.TypeFor[model.GapCause]():     "../model/gap.go",
		reflect.TypeFor[model.FailureKind]():  "../model/failure.go",
		reflect.TypeFor[decisionlog.Kind]():   "../store/decisionlog/record.go",
	} {
		types[typ] = &jsonschema.Schema{Type: "string", Examples: valuesOf(t, typ.Name(), file)}
	}
	schema, err := jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: types})
	testenv.Must(t, err)
	allowMoreFields(schema)
	schema.Schema = "https://json-schema.org/draft/2020-12/schema"
	schema.Title = title
	schema.Description = "Its fields are described in docs/" + manual + "."
	return schema
}

// valuesOf lists the constants of a string type.
func valuesOf(t *testing.T, typeName, file string) []any {
	var values []any
	for _, match := range regexp.MustCompile(`\s`+typeName+` = "(\w+)"`).FindAllStringSubmatch(read(t, file), -1) {
		values = append(values, match[1])
	}
	if len(values) == 0 {
		t.Fatalf("%s has no constant of type %s", file, typeName)
	}
	return values
}

func read(t *testing.T, path string) string {
	content, err := os.ReadFile(path)
	testenv.Must(t, err)
	return string(content)
}

func allowMoreFields(schema *jsonschema.Schema) {
	if schema.Items != nil {
		allowMoreFields(schema.Items)
	}
	for _, property := range schema.Properties {
		schema.AdditionalProperties = nil
		allowMoreFields(property)
	}
}

func requestSchema(t *testing.T) *jsonschema.Schema {
	type line struct {
		model.Request
		Caller serve.Caller `json:"caller,omitzero"`
	}
	schema := infer[line](t, "A request to guardctl", "embedding.md")
	for _, name := range []string{"kind", "dialect"} { // any other is refused
		property := schema.Properties[name]
		property.Enum = append(property.Examples, "")
		property.Examples = nil
	}
	schema.Properties["version"].Enum = []any{0, model.Version}
	needs := func(field string, kinds ...any) *jsonschema.Schema {
		return &jsonschema.Schema{Required: []string{field}, Properties: map[string]*jsonschema.Schema{"kind": {Enum: kinds}}}
	}
	schema.Required = nil
	schema.AnyOf = []*jsonschema.Schema{
		needs("text", "", model.KindShell, model.KindCode, model.KindRuntimeCode),
		needs("path", model.KindFileEdit),
		needs("pid", model.KindSignal),
	}
	for _, other := range schema.AnyOf[1:] {
		other.Required = append(other.Required, "kind")
	}
	return schema
}

func TestSchemasFitTheTypes(t *testing.T) {
	decision := infer[model.Decision](t, "A decision of guardctl", "embedding.md")
	decision.Required = append(decision.Required, "verdict") // only some of the log's records have none
	for name, schema := range map[string]*jsonschema.Schema{
		"request":  requestSchema(t),
		"decision": decision,
		"log":      infer[decisionlog.Record](t, "A line of guardctl's log", "cli.md"),
	} {
		want, err := json.MarshalIndent(schema, "", "  ")
		testenv.Must(t, err)
		want = append(want, '\n')
		if *update {
			testenv.Must(t, os.WriteFile(schemaPath(name), want, 0o644))
		}
		if read(t, schemaPath(name)) != string(want) {
			t.Errorf("the %s's schema is out of date; run: go test ./internal/clients -run Schemas -update", name)
		}
	}
}

// fits returns how some JSON departs from a published schema.
func fits(t *testing.T, name, text string) error {
	var schema jsonschema.Schema
	testenv.Must(t, json.Unmarshal([]byte(read(t, schemaPath(name))), &schema))
	resolved, err := schema.Resolve(nil)
	testenv.Must(t, err)
	var value any
	testenv.Must(t, json.Unmarshal([]byte(text), &value))
	return resolved.Validate(value)
}

func TestLibrariesHaveEveryField(t *testing.T) {
	request := requestSchema(t).Properties
	for _, name := range []string{"version", "text", "caller"} { // the libraries fill these in
		delete(request, name)
	}
	decision := infer[model.Decision](t, "", "").Properties
	effect := decision["effects"].Items.Properties
	for file, objects := range map[string][]map[string]*jsonschema.Schema{
		"python/guardctl/__init__.py":  {request},
		"python/guardctl/_decision.py": {decision},
		"node/index.js":                {request},
		"node/index.d.ts": {
			decision, effect, effect["targets"].Items.Properties, effect["route"].Items.Properties,
			decision["denials"].Items.Properties, decision["gaps"].Items.Properties, decision["failures"].Items.Properties,
		},
	} {
		source := read(t, file)
		for _, object := range objects {
			for _, field := range slices.Sorted(maps.Keys(object)) {
				if !regexp.MustCompile(` ` + field + `\??: |: "` + field + `",`).MatchString(source) {
					t.Errorf("%s lacks %s", file, field)
				}
			}
		}
	}
}
