// Package languagetest lets a language's plan be tested without its toolchain.
// Trees are written as txtar archives, and the shell and the machine answer with prepared text.
package languagetest

import (
	"archive/tar"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/sandbox"
)

// Tree returns the files of an archive. Of two with one name, the later counts.
func Tree(archive string) fstest.MapFS {
	tree := fstest.MapFS{}
	for _, file := range txtar.Parse([]byte(archive)).Files {
		tree[file.Name] = &fstest.MapFile{Data: file.Data}
	}
	return tree
}

// Root writes the files of an archive to a temporary directory.
func Root(t *testing.T, archive string) *os.Root {
	t.Helper()
	root, err := os.OpenRoot(t.TempDir())
	Equal(t, err, nil)
	t.Cleanup(func() { _ = root.Close() })
	Equal(t, os.CopyFS(root.Name(), Tree(archive)), nil)
	return root
}

// Project returns a project in /testbed whose fix writes the files of change over those of base.
func Project(base, change string, answers Answers) language.Project {
	machine := &language.Machine{Image: "fake", Sandbox: answers}
	return language.Project{Base: Tree(base), Fix: Tree(base + change), Dir: language.TestbedDir, Machine: machine, ReportDepth: 10}
}

// Answers is a fake machine. A command prints the value of the longest key that it contains, and fails if there is none.
type Answers map[string]string

func (a Answers) Run(_ context.Context, spec sandbox.Spec) (sandbox.Result, error) {
	longest := ""
	for key := range a {
		if len(key) > len(longest) && strings.Contains(strings.Join(spec.Argv, " "), key) {
			longest = key
		}
	}
	if longest == "" {
		return sandbox.Result{ExitCode: 127}, nil
	}
	_, err := io.WriteString(spec.Stdout, a[longest])
	return sandbox.Result{}, err
}

// Reply is what a command prints and leaves in its output file. With a Failure, it fails with that as the end of its log.
type Reply struct{ Stdout, Output, Failure string }

// Shell records commands, and gives each the next of its replies. Once those are used up, commands succeed.
type Shell struct {
	Replies  []Reply
	Commands []language.Command
}

func (*Shell) Log() io.Writer { return io.Discard }

func (s *Shell) Run(_ context.Context, command language.Command) error {
	var reply Reply
	if len(s.Commands) < len(s.Replies) {
		reply = s.Replies[len(s.Commands)]
	}
	s.Commands = append(s.Commands, command)
	if command.Stdout != nil {
		fmt.Fprint(command.Stdout, reply.Stdout)
	}
	if reply.Output != "" {
		if err := command.Output(strings.NewReader(reply.Output)); err != nil {
			return err
		}
	}
	if reply.Failure != "" {
		return &language.ExitError{Title: command.Title, Code: 1, Tail: reply.Failure}
	}
	return nil
}

// Titles returns the title of each command that has run.
func (s *Shell) Titles() []string {
	var titles []string
	for _, command := range s.Commands {
		titles = append(titles, command.Title)
	}
	return titles
}

// Run tests a selection on a new shell, and returns that with the report as sorted lines, such as "failed a::b: why".
func Run(t *testing.T, plan language.Plan, selection language.Selection, replies ...Reply) ([]string, *Shell) {
	t.Helper()
	shell := &Shell{Replies: replies}
	report, err := plan.Test(t.Context(), shell, selection)
	Equal(t, err, nil)
	var lines []string
	outcomes := map[language.Outcome]string{language.Passed: "passed", language.Skipped: "skipped", language.Failed: "failed"}
	for id, result := range report.Results {
		lines = append(lines, strings.TrimSuffix(outcomes[result.Outcome]+" "+id+": "+result.Message, ": "))
	}
	for unit, cause := range report.Broken {
		lines = append(lines, "broken "+unit+": "+language.Summary(cause))
	}
	for unit := range report.Crashed {
		lines = append(lines, "crashed "+unit)
	}
	for _, id := range report.Unreached {
		lines = append(lines, "unreached "+id)
	}
	return language.SortedSet(lines), shell
}

// Tar returns an archive's files as a command hands them on when it collects reports.
func Tar(t *testing.T, archive string) string {
	t.Helper()
	var out strings.Builder
	Equal(t, tar.NewWriter(&out).AddFS(Tree(archive)), nil)
	return out.String()
}

// Equal ends the test unless got is want.
func Equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}
}

// Contains ends the test unless got, printed, contains want.
func Contains(t *testing.T, got any, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got), want) {
		t.Fatalf("%q is not in:\n%v", want, got)
	}
}

// Install runs a plan's install with one shell for each side that it has.
// site holds what the commands would have written, and is returned for the test to read.
func Install(t *testing.T, plan language.Plan, shell *Shell, site string) (language.Installed, fs.FS, error) {
	t.Helper()
	root := Root(t, site)
	sides := slices.Repeat([]language.Shell{shell}, len(plan.Facts().Digests))
	installed, err := plan.Install(t.Context(), language.Site{Sides: sides, Root: root})
	return installed, root.FS(), err
}

// Plant plants sentinels named "good" and "bad", and returns their ids and the text of a file.
func Plant(t *testing.T, plan language.Plan, archive, unit, file string) (language.Sentinels, string) {
	t.Helper()
	root := Root(t, archive)
	ids, err := plan.Plant(root, unit, language.Sentinels{Passes: "good", Fails: "bad"})
	Equal(t, err, nil)
	return ids, language.Text(root.FS(), file)
}
