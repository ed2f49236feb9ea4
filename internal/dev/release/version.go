package main

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
)

// A version is spelled for each kind of package, so that each sorts a build between the releases round it.
type version struct {
	given  string // in the programs, and in the archives' names
	semver string // for npm, deb, rpm and Homebrew
	pep440 string
}

func describe() string {
	described, err := run(nil, "git", "describe", "--tags", "--always", "--dirty")
	if err != nil {
		fmt.Fprintln(os.Stderr, "release: warning: git cannot tell the version; give it with -version")
		return "unknown"
	}
	return strings.TrimSpace(string(described))
}

var (
	safeVersion = regexp.MustCompile(`^[0-9A-Za-z][0-9A-Za-z.+-]*$`)
	versionForm = regexp.MustCompile(`^v?(\d+)\.(\d+)(?:\.(\d+))?(?:-?(alpha|beta|rc)\.?(\d+))?(?:-(\d+)-(g[0-9a-f]+))?([-+].*)?$`)
	labelWord   = regexp.MustCompile(`[0-9a-z]+`)
	bareCommit  = regexp.MustCompile(`^[0-9a-f]{7,}(-dirty)?$`)
)

// parseVersion reads a tag, or what git describe makes of a commit after one or without one.
func parseVersion(given string) (version, error) {
	if !safeVersion.MatchString(given) {
		return version{}, fmt.Errorf("%q cannot be a version; give one like v1.2.3", given)
	}
	text := strings.ToLower(given)
	if bareCommit.MatchString(text) {
		text = "g" + text // as git has it after a tag; all digits would count as a number
	}
	parts := versionForm.FindStringSubmatch(text)
	if parts == nil {
		parts = versionForm.FindStringSubmatch("0.0.0-" + text)
	}
	phase, commitsSince := parts[4], parts[6]
	patch, round := number(parts[3]), number(parts[5])
	// What comes after a tag is on the way to the next one.
	if commitsSince != "" && phase == "" {
		patch++
	}
	base := fmt.Sprintf("%d.%d.%d", number(parts[1]), number(parts[2]), patch)
	v := version{given: given, semver: base, pep440: base}

	var suffix []string
	if phase != "" {
		suffix = append(suffix, phase, strconv.Itoa(round))
		v.pep440 += cmp.Or(map[string]string{"alpha": "a", "beta": "b"}[phase], phase) + strconv.Itoa(round)
	}
	switch {
	case commitsSince != "" && phase != "":
		suffix = append(suffix, commitsSince)
		v.pep440 += ".post" + commitsSince
	case commitsSince != "":
		suffix = append(suffix, "0", commitsSince) // a number sorts before "alpha"
		v.pep440 += ".dev" + commitsSince
	}
	label := labelWord.FindAllString(parts[7]+parts[8], -1)
	for i, word := range label {
		if n, err := strconv.Atoi(word); err == nil {
			label[i] = strconv.Itoa(n) // neither spelling has leading zeros
		}
	}
	if len(label) > 0 {
		suffix = append(suffix, label...)
		v.pep440 += "+" + strings.Join(label, ".")
	}
	if len(suffix) > 0 {
		v.semver += "-" + strings.Join(suffix, ".")
	}
	return v, nil
}

// number takes digits, or nothing for zero.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
