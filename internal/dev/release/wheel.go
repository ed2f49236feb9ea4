package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	wheelMetadata = `Metadata-Version: 2.4
Name: guardctl
Version: %s
Summary: %s
License-Expression: Apache-2.0
License-File: LICENSE
License-File: ` + noticesName + `
Classifier: Typing :: Typed
Requires-Python: >=3.9
Description-Content-Type: text/markdown

%s`
	wheelHeader = "Wheel-Version: 1.0\nGenerator: guardctl\nRoot-Is-Purelib: false\n"
	wheelPython = "py3-none-"

	// scriptsDir is what an installer puts on PATH. The programs are there themselves, so no Python starts for them.
	scriptsDir = ".data/scripts"
)

// wheel packs the Python library with a target's programs, and returns the path.
func (r *release) wheel(t target, programs []string) (string, error) {
	name := "guardctl-" + r.version.pep440
	files, err := readFiles("internal/clients/python", "guardctl/*.py", "guardctl/*.pyi", "guardctl/py.typed")
	if err != nil {
		return "", err
	}
	for _, program := range programs {
		content, err := os.ReadFile(program)
		if err != nil {
			return "", err
		}
		files = append(files, within(name+scriptsDir, file{filepath.Base(program), content})...)
	}
	info, err := r.distInfo(t)
	if err != nil {
		return "", err
	}
	files = append(files, within(name+".dist-info", info...)...)
	files = append(files, record(name+".dist-info/RECORD", files))
	packed, err := packZip(files)
	if err != nil {
		return "", err
	}
	path := filepath.Join(r.work, name+"-"+wheelPython+t.wheelPlatforms+".whl")
	return path, os.WriteFile(path, packed, 0o644)
}

func (r *release) distInfo(t target) ([]file, error) {
	readme, err := os.ReadFile("README.md")
	if err != nil {
		return nil, err
	}
	own, err := readFiles(".", "LICENSE")
	if err != nil {
		return nil, err
	}
	others, err := readFiles(r.staged(t.id()), noticesName)
	if err != nil {
		return nil, err
	}
	header := []byte(wheelHeader)
	for platform := range strings.SplitSeq(t.wheelPlatforms, ".") {
		header = fmt.Appendf(header, "Tag: %s%s\n", wheelPython, platform)
	}
	metadata := fmt.Appendf(nil, wheelMetadata, r.version.pep440, summary, readme)
	licences := within("licenses", slices.Concat(own, others)...)
	return append(licences, file{"METADATA", metadata}, file{"WHEEL", header}), nil
}

func record(name string, files []file) file {
	var rows []byte
	for _, f := range files {
		sum := sha256.Sum256(f.content)
		rows = fmt.Appendf(rows, "%s,sha256=%s,%d\n", f.name, base64.RawURLEncoding.EncodeToString(sum[:]), len(f.content))
	}
	return file{name, fmt.Appendf(rows, "%s,,\n", name)}
}

func packZip(files []file) ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, f := range files {
		header := &zip.FileHeader{Name: f.name, Method: zip.Deflate, Modified: time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)}
		header.SetMode(0o644)
		if strings.Contains(f.name, scriptsDir) {
			header.SetMode(0o755)
		}
		member, err := archive.CreateHeader(header)
		if err == nil {
			_, err = member.Write(f.content)
		}
		if err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return out.Bytes(), err
}
