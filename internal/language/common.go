package language

import (
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"slices"
	"strings"
)

// WithoutTrees returns the part of a project that a plan may keep.
func (p Project) WithoutTrees() Project {
	p.Base = nil
	p.Fix = nil
	p.Others = nil
	return p
}

// TestCommand returns the config's test command, or the language's usual one if the config has none.
func (p Project) TestCommand(usual string) string {
	return cmp.Or(strings.TrimSpace(p.Recipe.Test), usual)
}

// WantedVersion returns the recorded toolchain version, or else the preferred one if the project allows it, or else "".
func (p Project) WantedVersion(allows func(version string) bool) string {
	if p.Frozen.ToolchainVersion == "" && allows(p.Preferred) {
		return p.Preferred
	}
	return p.Frozen.ToolchainVersion
}

// ReadSides reads the manifests of a project before and after the change.
func ReadSides[Side any](project Project, read func(fs.FS) (Side, error)) (base, fix Side, err error) {
	if base, err = read(project.Base); err != nil {
		return base, fix, err
	}
	fix, err = read(project.Fix)
	return base, fix, err
}

// Prefer tries the rules in order, and returns the first option that one accepts.
func Prefer[T any](options []T, rules ...func(T) bool) (chosen T, ok bool) {
	for _, accepts := range rules {
		if i := slices.IndexFunc(options, accepts); i >= 0 {
			return options[i], true
		}
	}
	return chosen, false
}

// SortedSet returns a sorted copy of values, without repeats.
func SortedSet(values []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

// Titled returns the command under another title.
func (c Command) Titled(title string) Command {
	c.Title = title
	return c
}

// Wrap returns the command inside a shell script, which runs it as "$@".
func (c Command) Wrap(script string) Command {
	c.Argv = append([]string{"sh", "-c", script, "sh"}, c.Argv...)
	return c
}

// RunScripts runs the scripts on each side.
func (s Site) RunScripts(ctx context.Context, scripts []string) error {
	for _, shell := range s.Sides {
		if err := RunScripts(ctx, shell, scripts); err != nil {
			return err
		}
	}
	return nil
}

// MarkUnreported records a unit whose runner left no report. It counts as both broken and crashed,
// because a failed build and a crash look alike until the runner is started with no test selected.
func (r *Report) MarkUnreported(unit, cause string) {
	r.Broken[unit] = cause
	r.Crashed[unit] = true
}

// LineWriter hands each complete line that is written to it to Take, newline included.
type LineWriter struct {
	// Limit bounds memory: a line stops growing once it has this many bytes.
	Limit int
	Take  func(line []byte)
	line  []byte
}

func (w *LineWriter) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		if len(w.line) < w.Limit {
			w.line = append(w.line, piece...)
		}
		if bytes.HasSuffix(piece, []byte("\n")) {
			w.Take(w.line)
			w.line = w.line[:0]
		}
	}
	return len(data), nil
}
