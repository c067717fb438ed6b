package rust

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
)

func (p *plan) targetDir() string { return p.place.Build("target") }

// messagesFile holds what cargo said of a tree, and of its build.
func (p *plan) messagesFile() string { return p.place.Build("cargo.json") }

// buildCommand builds the test programs. Cargo's own test command stops at the first that fails to.
func (p *plan) buildCommand() string {
	if p.recipe.Test != "" {
		return p.testCommand() + " --no-run"
	}
	return "cargo build --workspace --tests --profile test --keep-going"
}

// Build gives the tree a target directory of its own. Cargo goes by the times of
// files, so in a shared one it could take another tree's program for this one's.
func (p *plan) Build(ctx context.Context, shell language.Shell, _ fs.FS) error {
	prebuilt := p.place.Deps(cargoName) + "/target"
	messagesFile := p.messagesFile()
	command := language.Script(`[ ! -d ` + prebuilt + ` ] || cp -pPR ` + prebuilt + ` ` + p.targetDir() + `
find . -name '*.rs' -type f -exec touch {} +
cargo metadata --no-deps --format-version 1 >` + messagesFile + `
` + p.buildCommand() + ` --message-format=json >>` + messagesFile + ` || grep -q '"level":"error"' ` + messagesFile)
	command.Title = p.buildCommand()
	return shell.Run(ctx, command)
}

type target struct {
	Name    string
	Kind    []string
	Test    bool
	SrcPath string `json:"src_path"`
}

// key tells targets apart, of which several may have one file.
func (t target) key(packageID string) string { return fmt.Sprint(packageID, t.Kind, t.Name) }

// message is cargo's metadata, or a line of its build.
type message struct {
	Packages []struct {
		ID, Name, Version string
		ManifestPath      string `json:"manifest_path"`
		Targets           []target
	}
	PackageID  string `json:"package_id"`
	Target     target
	Executable string
	Profile    struct{ Test bool }
	Message    struct{ Level, Rendered string }
}

// program is a test target. One that did not build has no executable.
type program struct {
	unit, dir, executable string
	env                   []string
	targetDir             string
	// twin is its number among the targets of one file, or zero for the only one.
	twin int
}

func (p *plan) programs(ctx context.Context, shell language.Shell) (programs []program, failure string, err error) {
	var out bytes.Buffer
	if err := shell.Run(ctx, language.Command{Title: "cargo's messages", Argv: []string{"cat", p.messagesFile()}, Stdout: &out}); err != nil {
		return nil, "", err
	}
	var metadata message
	var binaries []string
	executables := map[string]string{}
	for line := range bytes.Lines(out.Bytes()) {
		var m message
		switch _ = json.Unmarshal(line, &m); { // A macro can print anything.
		case m.Packages != nil:
			metadata = m
		case m.Executable != "" && m.Profile.Test:
			executables[m.Target.key(m.PackageID)] = m.Executable
		case m.Executable != "":
			binaries = append(binaries, "CARGO_BIN_EXE_"+m.Target.Name+"="+m.Executable)
		case m.Message.Level == "error" && len(failure) < 2000:
			failure += m.Message.Rendered
		}
	}
	for _, pkg := range metadata.Packages {
		dir := path.Dir(pkg.ManifestPath)
		env := append([]string{"CARGO_MANIFEST_DIR=" + dir, "CARGO_PKG_NAME=" + pkg.Name, "CARGO_PKG_VERSION=" + pkg.Version}, binaries...)
		for _, t := range pkg.Targets {
			if unit := strings.TrimPrefix(path.Clean(t.SrcPath), p.dir+"/"); t.Test && p.paths.Meet(path.Dir(unit)) {
				programs = append(programs, program{
					unit: unit, dir: dir, executable: executables[t.key(pkg.ID)], env: env, targetDir: p.targetDir(),
				})
			}
		}
	}
	numberTwins(programs)
	return programs, failure, nil
}

func numberTwins(programs []program) {
	byUnit := map[string][]int{}
	for i, p := range programs {
		byUnit[p.unit] = append(byUnit[p.unit], i)
	}
	for _, indexes := range byUnit {
		for n, i := range indexes {
			if len(indexes) > 1 {
				programs[i].twin = n + 1
			}
		}
	}
}

// id is that of one of the program's tests.
func (p program) id(name string, report *language.Report) string {
	plain := p.unit + "::" + name
	if p.twin == 0 {
		return plain
	}
	id := language.Marked(plain, p.twin)
	report.Shared[id] = plain
	return id
}

// own picks the chosen names that are not another twin's, as libtest knows them.
func (p program) own(names []string) (own []string) {
	for _, name := range names {
		plain := language.WithoutTwinMark(name)
		if name == plain || name == language.Marked(plain, p.twin) {
			own = append(own, plain)
		}
	}
	return own
}

func (p *plan) Test(ctx context.Context, shell language.Shell, selection language.Selection) (*language.Report, error) {
	programs, failure, err := p.programs(ctx, shell)
	report := language.NewReport()
	wanted := selection.Wanted()
	for _, program := range programs {
		names := program.own(selection.Names(program.unit))
		switch {
		case err != nil, len(wanted) > 0 && !slices.Contains(wanted, program.unit), len(selection.Tests) > 0 && len(names) == 0:
		case program.executable != "":
			err = program.run(ctx, shell, names, report)
		case failure != "": // Otherwise it needs a feature that is off.
			report.Broken[program.unit] = failure
			_, _ = io.WriteString(shell.Log(), failure)
		}
	}
	return report.Keep(selection), err
}

// harness gives a test program the variables that cargo would, and the one that
// unlocks libtest's JSON.
const harness = `export CARGO="$(command -v cargo)" LD_LIBRARY_PATH="$1/debug/deps:$(rustc --print target-libdir)" RUSTC_BOOTSTRAP=1
program=$2; shift 2; "$program" --list --format terse "$@" >` + language.OutputFile + ` || true
exec "$program" -Z unstable-options --format json "$@"`

func (p program) run(ctx context.Context, shell language.Shell, names []string, report *language.Report) error {
	if len(strings.Join(names, " ")) < 1<<20 && len(names) > 0 {
		names = append([]string{"--exact"}, names...)
	} else {
		names = nil
	}
	events := &eventReader{program: p, report: report, log: shell.Log()}
	var listed []string
	_, failed, err := language.Ended(shell.Run(ctx, language.Command{
		Title: p.unit, Argv: slices.Concat([]string{"sh", "-c", harness, "sh", p.targetDir, p.executable}, names), Dir: p.dir, Env: p.env, Stdout: events,
		Output: func(r io.Reader) error {
			for lines := bufio.NewScanner(r); lines.Scan(); {
				if name, ok := strings.CutSuffix(lines.Text(), ": test"); ok {
					listed = append(listed, p.id(name, report))
				}
			}
			return nil
		},
	}))
	if !events.ended && (events.began || failed && len(listed) > 0) {
		report.Crashed[p.unit] = true
		report.Unreached = append(report.Unreached, listed...)
	}
	return err
}

// eventReader reads libtest's events. What a test prints is inside them, but a
// program that it starts can write between them.
type eventReader struct {
	program      program
	report       *language.Report
	log          io.Writer
	line         []byte
	began, ended bool
}

const maxEvent = 64 << 20

func (r *eventReader) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		if len(r.line) < maxEvent {
			r.line = append(r.line, piece...)
		}
		if bytes.HasSuffix(piece, []byte("\n")) {
			r.take(r.line[max(0, bytes.LastIndex(r.line, []byte(`{ "type": "`))):])
			r.line = r.line[:0]
		}
	}
	return len(data), nil
}

var outcomes = map[string]language.Outcome{"ok": language.Passed, "ignored": language.Skipped, "failed": language.Failed}

func (r *eventReader) take(line []byte) {
	var e struct{ Type, Event, Name, Stdout, Message string }
	switch _ = json.Unmarshal(line, &e); { // What is no event has no type.
	case e.Type == "suite":
		r.began = true
		r.ended = e.Event != "started"
	case e.Type == "test" && outcomes[e.Event] != 0:
		_, cause, _ := strings.Cut(e.Stdout[max(0, strings.Index(e.Stdout, " panicked at ")):], "\n")
		r.report.Record(r.program.id(e.Name, r.report), outcomes[e.Event], cmp.Or(e.Message, cause))
		_, _ = io.WriteString(r.log, e.Stdout)
	}
}
