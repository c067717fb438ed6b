package language

import (
	"slices"
	"testing"
	"testing/fstest"
)

var sampleTree = fstest.MapFS{
	"go.mod":       {Data: []byte("root")},
	"a/b/go.mod":   {Data: []byte("nested")},
	"a/b/c/x.go":   {},
	".git/config":  {},
	"vendor/v.go":  {},
	"a/.gitignore": {},
}

func TestDigestCoversTheFilesThatWereRead(t *testing.T) {
	base := NewManifests(sampleTree)
	base.ReadGlobs([]string{"**/go.mod", "["})
	fix := NewManifests(sampleTree)
	for _, name := range []string{"a/b/go.mod", "missing", "a"} {
		fix.Read(name)
	}
	if got := Digests(base, fix); len(got) != 2 {
		t.Errorf("different files give %q", got)
	}
	fix.Read("go.mod")
	if got := Digests(base, fix); len(got) != 1 {
		t.Errorf("the same files give %q", got)
	}
}

func TestAbove(t *testing.T) {
	if got := Above(sampleTree, "a/b/c", "go.work", "go.mod"); !slices.Equal(got, []string{"a/b", "."}) {
		t.Errorf("got %q", got)
	}
}

func TestWalkSkipsHiddenAndNamedDirectories(t *testing.T) {
	var got []string
	Walk(sampleTree, func(name string) { got = append(got, name) }, "vendor")
	if want := []string{"a/.gitignore", "a/b/c/x.go", "a/b/go.mod", "go.mod"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
