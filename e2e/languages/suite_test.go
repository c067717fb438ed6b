package languages

import (
	"archive/zip"
	"bytes"
	"maps"
	"net"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"go.yaml.in/yaml/v3"

	"github.com/fixmine/fixmine/internal/language/all"
	"github.com/fixmine/fixmine/internal/language/custom"
	"github.com/fixmine/fixmine/internal/testutil"
)

// suite says how one language's scenarios are run.
type suite struct {
	// The setup applies to every variant.
	setup    `yaml:",inline"`
	Variants []variant `yaml:"variants"`

	// dir is the language's directory, such as "golang".
	dir string
	// files are written to the directory {{files}}. Those under NAME.zip/ or NAME.whl/ are packed into that
	// archive, and one that starts with #! is executable.
	files []txtar.File
}

// variant is one way to run scenarios, such as with one of several test runners.
type variant struct {
	setup `yaml:",inline"`
	Name  string `yaml:"name"`
	// Scenarios are globs below testdata/scenarios, without the extension.
	Scenarios []string `yaml:"scenarios"`
}

type setup struct {
	// Needs names the programs without which the scenarios are skipped.
	Needs []string `yaml:"needs"`
	// Probes gives a shell command for each other need. It runs in an empty directory.
	Probes map[string]string `yaml:"probes"`
	// Env holds variables. $NAME in a value is the machine's own variable.
	Env map[string]string `yaml:"env"`
	// Fill gives the text for each {{mark}} in a scenario or a variable, and may use other marks. Two are
	// built in: {{files}}, and {{server}}, a loopback address that stands for the network outside the sandbox.
	Fill map[string]string `yaml:"fill"`
}

// mixed is the directory whose scenarios mix languages.
const mixed = "all"

// languageDirs returns the directory of each language in the list, and of the custom one.
func languageDirs() []string {
	var dirs []string
	for _, lang := range append(all.Languages(), custom.Language{}) {
		dirs = append(dirs, path.Base(reflect.TypeOf(lang).PkgPath()))
	}
	return dirs
}

func testdata(dir string) string { return filepath.Join("../../internal/language", dir, "testdata") }

func readSuite(t *testing.T, dir string) *suite {
	name := filepath.Join(testdata(dir), "suite.txtar")
	archive, err := txtar.ParseFile(name)
	check(t, err)
	s := &suite{dir: dir, files: archive.Files}
	decode(t, name, archive.Comment, s)
	for i, v := range s.Variants {
		s.Variants[i].setup = setup{
			Needs:  slices.Concat(s.Needs, v.Needs),
			Probes: merged(s.Probes, v.Probes),
			Env:    merged(s.Env, v.Env),
			Fill:   merged(s.Fill, v.Fill),
		}
	}
	return s
}

func merged(general, special map[string]string) map[string]string {
	both := map[string]string{}
	maps.Copy(both, general)
	maps.Copy(both, special)
	return both
}

func decode(t *testing.T, name string, text []byte, into any) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(into); err != nil {
		t.Fatalf("%s: %v", name, err)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var mark = regexp.MustCompile(`\{\{([\w ./-]+)\}\}`)

// fill leaves marks that it does not know as they are, since code can look like one.
func (s setup) fill(text string) string {
	return mark.ReplaceAllStringFunc(text, func(found string) string {
		if value, known := s.Fill[strings.Trim(found, "{}")]; known {
			return s.fill(value)
		}
		return found
	})
}

// checkNeeds skips the test on a machine that lacks something.
func (s setup) checkNeeds(t *testing.T) {
	for _, program := range s.Needs {
		testutil.NeedProgram(t, program)
	}
	for need, script := range s.Probes {
		probe := exec.CommandContext(t.Context(), "sh", "-c", script)
		probe.Dir = t.TempDir()
		if probe.Run() != nil {
			testutil.Lacks(t, need)
		}
	}
}

// apply fills the built-in marks, and sets the variables.
func (s setup) apply(t *testing.T, files []txtar.File) {
	server, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { _ = server.Close() })
	s.Fill["server"] = server.Addr().String()
	s.Fill["files"] = writeFiles(t, files)
	for name, value := range s.Env {
		t.Setenv(name, strings.TrimSpace(s.fill(os.ExpandEnv(value))))
	}
}

var inArchive = regexp.MustCompile(`^(.+?\.(?:zip|whl))/(.+)$`)

func writeFiles(t *testing.T, files []txtar.File) string {
	contents := map[string][]byte{}
	archives := map[string][]txtar.File{}
	for _, file := range files {
		if match := inArchive.FindStringSubmatch(file.Name); match != nil {
			archives[match[1]] = append(archives[match[1]], txtar.File{Name: match[2], Data: file.Data})
		} else {
			contents[file.Name] = file.Data
		}
	}
	for name, members := range archives {
		contents[name] = zipped(t, members)
	}
	dir := t.TempDir()
	for name, data := range contents {
		mode := os.FileMode(0o644)
		if bytes.HasPrefix(data, []byte("#!")) {
			mode = 0o755
		}
		name = filepath.Join(dir, name)
		check(t, os.MkdirAll(filepath.Dir(name), 0o755))
		check(t, os.WriteFile(name, data, mode))
	}
	return dir
}

func zipped(t *testing.T, files []txtar.File) []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, file := range files {
		member, err := archive.Create(file.Name)
		check(t, err)
		_, err = member.Write(file.Data)
		check(t, err)
	}
	check(t, archive.Close())
	return data.Bytes()
}

// scenarios reads those of a variant.
func (s *suite) scenarios(t *testing.T, v variant) []*scenario {
	var found []*scenario
	for _, glob := range v.Scenarios {
		glob = filepath.Join(testdata(s.dir), "scenarios", glob+".txtar")
		paths, err := filepath.Glob(glob)
		if err != nil || len(paths) == 0 {
			t.Fatalf("no scenario matches %s", glob)
		}
		for _, name := range paths {
			found = append(found, readScenario(t, name, v.setup))
		}
	}
	return found
}
