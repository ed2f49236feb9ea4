package main

import (
	"slices"
	"strings"
)

func (t target) npmName() string { return "guardctl-" + t.npmOS + "-" + t.npmCPU }

// npmPackage is the library and its manifest. It depends only on packages of this build, so npm seeks no other by name.
func (r *release) npmPackage() ([]file, error) {
	library, err := readFiles("internal/clients/node", "*.js", "*.d.ts")
	if err != nil {
		return nil, err
	}
	library = slices.DeleteFunc(library, func(f file) bool { return strings.Contains(f.name, ".test.") })
	programs := object{}
	for _, t := range r.targets {
		programs[t.npmName()] = r.version.semver
	}
	manifest := jsonFile("package.json", object{
		"name":                 "guardctl",
		"version":              r.version.semver,
		"description":          summary,
		"license":              "Apache-2.0",
		"type":                 "module",
		"bin":                  object{"guardctl": "bin/guardctl.js"},
		"main":                 "./index.js",
		"types":                "./index.d.ts",
		"exports":              object{".": "./index.js", "./package.json": "./package.json"},
		"engines":              object{"node": ">=20"},
		"optionalDependencies": programs,
	})
	return within("npm", append(library, manifest)...), nil
}

func (r *release) npmProgramsManifest(t target) file {
	return jsonFile("package.json", object{
		"name":            t.npmName(),
		"version":         r.version.semver,
		"description":     "The programs of guardctl for " + t.String(),
		"license":         "Apache-2.0",
		"os":              []string{t.npmOS},
		"cpu":             []string{t.npmCPU},
		"preferUnplugged": true, // Yarn would leave the programs in a zip file
	})
}
