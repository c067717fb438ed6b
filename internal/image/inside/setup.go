package inside

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/fixmine/fixmine/internal/grading"
	"github.com/fixmine/fixmine/internal/image"
	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/sandbox"
	"github.com/fixmine/fixmine/internal/sandbox/inplace"
	"github.com/fixmine/fixmine/internal/testbed"
)

// Seed fills the caches from a base that a repository's tasks share as a layer. It
// only saves time, so what fails here is left for [SetUp] to meet.
func Seed(ctx context.Context, path string, log io.Writer) error {
	return build(ctx, path, log, func(_ *inplace.Box, s session, _ image.Bundle) error {
		workspace, err := s.host.Prepare(ctx, s.subject)
		if err == nil {
			_, err = testbed.NewAgentSandbox(workspace).Enter(ctx, testbed.Session{Argv: []string{"true"}})
			err = errors.Join(err, workspace.Close())
		}
		if err != nil {
			fmt.Fprintln(log, image.Warning, err)
		}
		return ctx.Err()
	})
}

// SetUp makes the layers of a task's image, and then proves that the real fix passes with them.
func SetUp(ctx context.Context, path string, log io.Writer) error {
	return build(ctx, path, log, func(box *inplace.Box, s session, k image.Bundle) error {
		if err := freeze(ctx, box, s, k, log); err != nil {
			return err
		}
		s.subject.Log = nil
		judge, err := grading.For(ctx, s.host, s.subject, k.Settings)
		if err == nil {
			err = judge.Ready(ctx)
		}
		if err != nil {
			return fmt.Errorf("%w; if the base image lacks something, name another with --base-image", err)
		}
		return nil
	})
}

// build is one step of a build, with the user's network settings.
func build(ctx context.Context, path string, log io.Writer, step func(*inplace.Box, session, image.Bundle) error) (err error) {
	box, err := inplace.Open()
	if err != nil {
		return err
	}
	k, err := readKit(path)
	if err != nil {
		return err
	}
	leave, err := image.JoinNetwork(ctx)
	if err != nil {
		fmt.Fprintln(log, image.Warning, err)
	}
	defer func() { err = errors.Join(err, leave()) }()
	s, err := open(ctx, box, k, log)
	if err != nil {
		return err
	}
	defer s.close()
	s.subject.Log = log
	return step(box, s, k)
}

func freeze(ctx context.Context, box *inplace.Box, s session, k image.Bundle, log io.Writer) error {
	workspace, err := s.host.Prepare(ctx, s.subject)
	if err != nil {
		return err
	}
	defer workspace.Close()
	if err := workspace.CheckSeal(ctx); err != nil {
		return err
	}
	if got, want := workspace.Record(), s.subject.Recorded; got.ToolchainVersion != want.ToolchainVersion {
		fmt.Fprintf(log, image.Warning+" the base image has %s %s, and the task was validated with %s\n", got.Language, got.ToolchainVersion, want.ToolchainVersion)
	} else if !slices.Equal(got.Dependencies, want.Dependencies) {
		fmt.Fprintln(log, image.Warning, "the dependencies are not quite those that the task was validated with")
	}
	images := map[string]string{}
	for name, data := range k.Images {
		images[name] = string(data)
	}
	var found state
	spec, frozen, err := testbed.NewAgentSandbox(workspace).Freeze(ctx, images, func(mounts []sandbox.Mount) (_ string, err error) {
		found.Hidden, err = box.Freeze(mounts)
		return inplace.Own + language.TestbedDir, err
	})
	if found.Env = spec.Env; len(s.subject.Recipe.Services) > 0 {
		found.Services = spec.Argv
	}
	if err == nil && k.MayKeepBase() {
		err = os.WriteFile(inplace.Own+baseFile, image.Bundle{Base: k.Base}.Bytes(), 0o644)
	}
	if err != nil {
		return err
	}
	return errors.Join(save(inplace.Own+stateFile, found), save(inplace.Own+filesFile, frozen))
}
