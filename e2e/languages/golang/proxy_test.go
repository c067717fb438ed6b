package golang_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/mod/sumdb/dirhash"
)

// released holds the files of each module that the scenarios can download.
var released = map[string]map[string]string{
	"example.com/limit v1.0.0": {"limit.go": "package limit\n\nconst Max = 9\n"},
	"example.com/limit v1.1.0": {"limit.go": "package limit\n\nconst Max = 10\n"},
	"example.com/unit v1.0.0":  {"unit.go": "package unit\n\nconst Dozen = 12\n"},
	"example.com/same v1.0.0": {
		"same.go": "package same\n\nfunc Int(a, b int) bool { return a == b }\n",
	},
	"example.com/same v1.1.0": {"same.go": "package same\n\nfunc Int(a, b int) bool { return a == b }\n\nfunc Zero(a int) bool { return a == 0 }\n"},
	// A release of the scenarios' own project, made after their fixes.
	"example.com/app v1.5.0": {"abs.go": "package app\n\nfunc Abs(n int) int { return max(n, -n) }\n"},
}

// serveModules writes a module proxy to a directory, and makes it the only source of
// modules. It returns each {{sum}} mark followed by its text.
func serveModules(t *testing.T) (marks []string) {
	proxy := t.TempDir()
	for name, value := range map[string]string{"GOENV": "off", "GOPROXY": "file://" + proxy, "GOSUMDB": "off", "GOPRIVATE": "", "GONOPROXY": ""} {
		t.Setenv(name, value)
	}
	for release, files := range released {
		path, version, _ := strings.Cut(release, " ")
		goMod := "module " + path + "\n\ngo 1.24\n"
		files["go.mod"] = goMod
		stem := filepath.Join(proxy, path, "@v", version)
		check(t, os.MkdirAll(filepath.Dir(stem), 0o755))
		for extension, text := range map[string]string{
			".mod": goMod, ".info": fmt.Sprintf(`{"Version":%q}`, version), ".zip": zipped(t, path+"@"+version, files),
		} {
			check(t, os.WriteFile(stem+extension, []byte(text), 0o644))
		}
		zipSum, err := dirhash.HashZip(stem+".zip", dirhash.Hash1)
		check(t, err)
		modSum, err := dirhash.Hash1([]string{"go.mod"}, func(string) (io.ReadCloser, error) { return os.Open(stem + ".mod") })
		check(t, err)
		marks = append(marks, "{{sum "+release+"}}", fmt.Sprintf("%s %s\n%[1]s/go.mod %[3]s", release, zipSum, modSum))
	}
	return marks
}

func zipped(t *testing.T, folder string, files map[string]string) string {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, text := range files {
		file, err := archive.Create(folder + "/" + name)
		check(t, err)
		_, err = io.WriteString(file, text)
		check(t, err)
	}
	check(t, archive.Close())
	return data.String()
}
