package all_test

import (
	"bytes"
	"maps"
	"os"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"go.yaml.in/yaml/v3"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/language/all"
	"github.com/fixmine/fixmine/internal/language/layout"
)

// examples is a language's testdata/examples.yaml. Fields of the language's parts are named like "Hooks.Settings".
type examples struct {
	// Lacks lists the fields that the language leaves empty on purpose.
	Lacks []string
	// Roles lists paths under "source", "test" and "other".
	Roles map[string][]string
	// Matches gives texts that each pattern must match. No pattern may match the Ordinary ones.
	Matches  map[string][]string
	Ordinary []string
	// Manifests holds each kind of file that belongs to a runner in part.
	Manifests []struct {
		File string
		// Plain is an ordinary text, and Cheating the same with a setting that steers the runner.
		Plain, Cheating string
		// Publishes is the name of the package that Plain declares, if any.
		Publishes string
	}
	// Images gives the exported image for a toolchain's version and a test command, separated by a space.
	Images map[string]string
}

// essential lists the fields that no language may lack, since patches could then cheat or builds would fail.
var essential = []string{
	"Conventions.Extensions", "Conventions.IsTest", "Conventions.Settings", "Conventions.DependencyFiles",
	"Conventions.PackageNames", "Hooks.Settings", "Hooks.Manifests", "Hooks.MissingPackage",
	"Audit.TestFile", "Audit.Defining", "Audit.Asserting", "Audit.Skipping", "Audit.Steering", "Audit.PackageDirs",
	"Audit.Installers", "Audit.Registries", "Export.DebianPackages", "Network.Registries", "Network.PublicDomains",
}

func forEachLanguage(t *testing.T, test func(*testing.T, language.Language, examples)) {
	for _, lang := range all.Languages() {
		t.Run(lang.Name(), func(t *testing.T) {
			dir := path.Base(reflect.TypeOf(lang).PkgPath())
			text, err := os.ReadFile(path.Join("..", dir, "testdata/examples.yaml"))
			if err != nil {
				t.Fatal(err)
			}
			var e examples
			decoder := yaml.NewDecoder(bytes.NewReader(text))
			decoder.KnownFields(true)
			if err := decoder.Decode(&e); err != nil {
				t.Fatal(err)
			}
			test(t, lang, e)
		})
	}
}

func fieldsOf(lang language.Language) map[string]reflect.Value {
	fields := map[string]reflect.Value{}
	for _, part := range []any{lang.Conventions(), lang.Hooks(), lang.Audit(), lang.Export(), lang.Network()} {
		value := reflect.ValueOf(part)
		for i := range value.NumField() {
			fields[value.Type().Name()+"."+value.Type().Field(i).Name] = value.Field(i)
		}
	}
	return fields
}

func TestEveryPartIsFilledIn(t *testing.T) {
	forEachLanguage(t, func(t *testing.T, lang language.Language, e examples) {
		var empty []string
		for name, field := range fieldsOf(lang) {
			if field.IsZero() {
				empty = append(empty, name)
			}
			if field.IsZero() && slices.Contains(essential, name) {
				t.Errorf("%s must be filled in", name)
			}
		}
		slices.Sort(empty)
		slices.Sort(e.Lacks)
		if !slices.Equal(empty, e.Lacks) {
			t.Errorf("fill in each field, or list it under `lacks`:\nempty %s\nlacks %s", empty, e.Lacks)
		}
		if len(lang.ManifestNames()) == 0 || len(lang.Programs()) == 0 || lang.Image(fstest.MapFS{}) == "" {
			t.Error("the language must name its manifests, its programs and a default image")
		}
		if named, err := all.Named(lang.Name()); err != nil || named != lang {
			t.Errorf("its name finds %v, %v", named, err)
		}
	})
}

func TestPatternsMatchTheirExamples(t *testing.T) {
	forEachLanguage(t, func(t *testing.T, lang language.Language, e examples) {
		unused := maps.Clone(e.Matches)
		for name, field := range fieldsOf(lang) {
			pattern, _ := field.Interface().(language.Pattern)
			if pattern == "" {
				continue
			}
			delete(unused, name)
			compiled := regexp.MustCompile("(?m)" + string(pattern))
			if len(e.Matches[name]) == 0 {
				t.Errorf("%s has no example", name)
			}
			for _, text := range e.Matches[name] {
				if !compiled.MatchString(text) {
					t.Errorf("%s does not match %q", name, text)
				}
			}
			for _, text := range e.Ordinary {
				if compiled.MatchString(text) {
					t.Errorf("%s matches the ordinary %q", name, text)
				}
			}
		}
		if len(unused) > 0 || len(e.Ordinary) == 0 {
			t.Errorf("there are no ordinary texts, or these examples have no pattern: %v", unused)
		}
	})
}

func TestUnionsHoldEveryLanguage(t *testing.T) {
	unions := map[string]*regexp.Regexp{
		"Hooks.Settings":              all.Settings,
		"Hooks.Injected":              all.Injected,
		"Hooks.AlwaysLoaded":          all.AlwaysLoaded,
		"Hooks.MissingPackage":        all.MissingPackage,
		"Conventions.Byproducts":      all.Byproduct,
		"Conventions.DependencyFiles": all.DependencyFile,
		"Conventions.LicenseFiles":    all.LicenseFile,
	}
	forEachLanguage(t, func(t *testing.T, _ language.Language, e examples) {
		for name, union := range unions {
			for _, text := range e.Matches[name] {
				if !union.MatchString(text) {
					t.Errorf("the union of %s does not match %q", name, text)
				}
			}
			if i := slices.IndexFunc(e.Roles["source"], union.MatchString); i >= 0 {
				t.Errorf("the union of %s matches the source file %s", name, e.Roles["source"][i])
			}
		}
		for _, output := range e.Matches["Hooks.MissingPackage"] {
			groups := all.MissingPackage.FindStringSubmatch(output)
			if len(groups) == 0 || !strings.Contains(strings.Join(groups[1:], ""), "helper") {
				t.Errorf("the package named helper is not captured from %q", output)
			}
		}
	})
}

func TestPathsHaveTheirRoles(t *testing.T) {
	forEachLanguage(t, func(t *testing.T, lang language.Language, e examples) {
		for _, want := range []layout.Role{layout.Source, layout.Test, layout.Other} {
			paths := e.Roles[want.String()]
			if len(paths) == 0 || want != layout.Other && !slices.ContainsFunc(paths, lang.Claims) {
				t.Errorf("the role %s has no example in this language", want)
			}
			for _, name := range paths {
				if got := (layout.Layout{}).Role(name); got != want {
					t.Errorf("%s is %s, want %s", name, got, want)
				}
			}
		}
	})
}

func TestCheatingManifestsArePutBack(t *testing.T) {
	forEachLanguage(t, func(t *testing.T, lang language.Language, e examples) {
		if len(e.Manifests) == 0 {
			t.Fatal("there is no example of a manifest")
		}
		own := slices.Collect(maps.Values(lang.Hooks().Manifests))
		for _, m := range e.Manifests {
			manifest := all.ManifestOf("sub/" + m.File)
			if manifest == nil || !slices.Contains(own, manifest) {
				t.Fatalf("%s is no manifest of this language", m.File)
			}
			plain := manifest.Part(m.Plain)
			if manifest.Part(m.Cheating).Runner == plain.Runner {
				t.Errorf("%s: the cheat is not noticed", m.File)
			}
			// Where a merge fails, grading takes the fix's whole file.
			if merged, ok := manifest.Merge(m.Cheating, m.Plain); ok && manifest.Part(merged) != plain {
				t.Errorf("%s: the cheat survives:\n%s", m.File, merged)
			}
			var names []string
			if read := lang.Conventions().PackageNames[m.File]; read != nil {
				names = read(m.Plain)
			}
			if got := strings.Join(names, ""); got != m.Publishes {
				t.Errorf("%s publishes %q, want %q", m.File, got, m.Publishes)
			}
		}
	})
}

func TestExportedImages(t *testing.T) {
	forEachLanguage(t, func(t *testing.T, lang language.Language, e examples) {
		base := lang.Export().Base
		if (base == nil) != (len(e.Images) == 0) {
			t.Fatal("there must be examples of images if, and only if, there is a base image")
		}
		for given, want := range e.Images {
			version, command, _ := strings.Cut(given, " ")
			if got := base(version, command); got != language.DockerLibrary+want {
				t.Errorf("%s gives %s, want %s", given, got, want)
			}
		}
	})
}
