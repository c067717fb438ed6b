package sandboxtest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fixmine/fixmine/internal/sandbox"
)

// patience bounds what should be prompt. Only a broken sandbox gets near it.
const patience = time.Minute

// subject is a sandbox under one test.
type subject struct {
	*testing.T
	box sandbox.Sandbox
}

// run returns both streams together, unless the spec has writers of its own.
func (s subject) run(spec sandbox.Spec) (sandbox.Result, string) {
	s.Helper()
	var output strings.Builder
	if spec.Stdout == nil {
		spec.Stdout = &output
		spec.Stderr = &output
	}
	result, err := s.box.Run(s.Context(), spec)
	s.must(err)
	return result, strings.TrimSpace(output.String())
}

// output runs a command that has to succeed.
func (s subject) output(spec sandbox.Spec) string {
	s.Helper()
	result, output := s.run(spec)
	if result != (sandbox.Result{}) {
		s.Fatalf("%q: %+v\n%s", spec.Argv, result, output)
	}
	return output
}

func (s subject) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// directory makes a directory with files that hold their own names.
func (s subject) folder(names ...string) string {
	s.Helper()
	dir := s.TempDir()
	for _, name := range names {
		path := filepath.Join(dir, name)
		s.must(os.MkdirAll(filepath.Dir(path), 0o755))
		s.must(os.WriteFile(path, []byte(name+"\n"), 0o644))
	}
	return dir
}

// shell is a spec for a script with positional arguments.
func shell(script string, args ...string) sandbox.Spec {
	return sandbox.Spec{Argv: append([]string{"sh", "-c", script, "sh"}, args...)}
}

// sharing adds a mount at the source's own path, so that a script means the
// same where nothing is isolated.
func sharing(spec sandbox.Spec, path string, access sandbox.Access) sandbox.Spec {
	spec.Mounts = append(spec.Mounts, sandbox.Mount{Source: path, Target: path, Access: access})
	return spec
}

func expect[T comparable](what string, got, want T) error {
	if got != want {
		return fmt.Errorf("%s: got %#v, want %#v", what, got, want)
	}
	return nil
}

// eventually reports whether done came true in time.
func eventually(limit time.Duration, done func() bool) bool {
	for end := time.Now().Add(limit); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(end) {
			return false
		}
	}
	return true
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
