// Package image is fixmine inside an image that it has exported for another harness.
// It sets the image up while that is built, and grades what an agent has left in it.
//
// The Dockerfile's first stage runs [Seed] and [SetUp], which see the task. The last
// stage takes only what an agent's sandbox would show, and runs [Finish].
package inside

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/fixmine/fixmine/internal/image"
	"github.com/fixmine/fixmine/internal/sandbox/inplace"
	"github.com/fixmine/fixmine/internal/testbed"
	"github.com/fixmine/fixmine/task"
)

// The files that an image keeps. None holds anything of the change.
const (
	stateFile = inplace.Dir + "/state.json"
	filesFile = inplace.Dir + "/files.json"
	baseFile  = inplace.Dir + "/base.kit"
)

// state is what set-up has found out.
type state struct {
	// Env is an agent's variables, and Services the command that starts those.
	Env      []string `json:"env"`
	Services []string `json:"services"`
	// Hidden are the directories of the base image to empty, and Machine its own variables.
	Hidden  []string `json:"hidden"`
	Machine []string `json:"machine"`
}

// session is a host for the task of one kit. The caller closes it.
type session struct {
	host    *testbed.Host
	subject testbed.Subject
	pack    io.Closer
	dir     string
}

func open(ctx context.Context, box *inplace.Box, k image.Bundle, log io.Writer) (s session, err error) {
	var recorded task.Environment
	if err := json.Unmarshal([]byte(k.Task.Environment), &recorded); err != nil {
		return s, fmt.Errorf("reading the task's environment: %w", err)
	}
	if s.dir, err = os.MkdirTemp(inplace.Private, ""); err != nil {
		return s, err
	}
	if err := errors.Join(os.Setenv("FIXMINE_CACHE", inplace.Private+"/cache"), os.Setenv("TMPDIR", s.dir), os.Chdir("/")); err != nil {
		return s, err
	}
	s.subject = testbed.Subject{Task: k.Task, Recipe: recorded.Overrides, Recorded: recorded}
	if s.subject.Snapshot, s.pack, err = k.Base.Open(ctx, s.dir); err != nil {
		return s, err
	}
	s.host, err = testbed.OpenWith(ctx, box, testbed.Options{Settings: k.Settings, Warn: func(message string) { fmt.Fprintln(log, image.Warning, message) }})
	return s, err
}

func (s session) close() { _ = errors.Join(s.host.Close(), s.pack.Close(), os.RemoveAll(s.dir)) }

func readKit(path string) (image.Bundle, error) {
	file, err := os.Open(path)
	if err != nil {
		return image.Bundle{}, err
	}
	defer file.Close()
	return image.ReadBundle(file)
}

func load[T any](path string) (value T, err error) {
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &value)
	}
	return value, err
}

func save[T any](path string, value T) error {
	text, err := json.Marshal(value)
	return errors.Join(err, os.WriteFile(path, text, 0o644))
}
