package formats

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/fixmine/fixmine/internal/image"
	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/sandbox"
	"github.com/fixmine/fixmine/internal/setup/trust"
	"github.com/fixmine/fixmine/internal/testbed"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

// mayBuild refuses to run a dataset's own commands or image in a build. That has the
// host's network and the user's registry settings, and nothing can stand between.
func mayBuild(env task.Environment, base sandbox.Image, opts Options) error {
	if opts.BuildImages && trust.Steers(env) {
		return usage.Errorf("its record of dependencies has been changed to hold an address or a variable; get the dataset again from its maker")
	}
	ownsImage := opts.BaseImage != "" || trust.Image(base.Name, base.Dockerfile)
	if !opts.BuildImages || ownsImage && trust.Commands(env.Overrides) {
		return nil
	}
	return usage.Errorf("its commands or its image came with the dataset, and --build-images would give them "+
		"this machine's network and your registry settings; %s", trust.Accept)
}

// mayShareCredentials refuses to build a stranger's task with the user's passwords.
// Its build files and tests would run beside them, on the host's network.
func mayShareCredentials(t task.Task, hasCredentials func() bool) error {
	if trust.CodeOf(t).Known() || !hasCredentials() {
		return nil
	}
	return usage.Errorf("it was not built on this machine, and --build-images would give its code the passwords " +
		"in your registry and proxy settings; take those out, or accept the dataset with `fixmine trust DIR --yes`")
}

// build makes the images one after another, so that each finds the layers of the last. A failure stops no other.
func build(ctx context.Context, images []taskImage, opts Options) error {
	engine, err := sandbox.OpenEngine(ctx)
	if err != nil {
		return fmt.Errorf("%s is written, but its images cannot be built: %w", opts.To, err)
	}
	door, server, err := image.ServeNetwork(ctx)
	if err != nil {
		return err
	}
	defer server.Close()
	progress := task.Progress{Stage: "build images", Total: len(images)}
	progress.Send(opts.Progress)
	var failures []error
	for _, im := range images {
		outcome := "built"
		if err := im.build(ctx, engine, door, opts.Warn); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			outcome = "failed"
			failures = append(failures, fmt.Errorf("%s: %w", im.id, err))
		}
		progress.Step(im.id, outcome).Send(opts.Progress)
	}
	if len(failures) > 0 {
		return fmt.Errorf("%s is written, but %d of its %d images did not build; the same command tries those again\n%w", opts.To, len(failures), len(images), errors.Join(failures...))
	}
	return nil
}

func (im taskImage) build(ctx context.Context, engine sandbox.Engine, door string, warn func(string)) error {
	if im.base.Dockerfile != "" {
		if _, err := engine.Prepare(ctx, sandbox.Image{Dockerfile: im.base.Dockerfile}); err != nil {
			return err
		}
	}
	// An argument without a value takes that of the variable, and is not in the list of processes.
	args := []string{"build", "--force-rm", "--network=host", "--tag", im.name, "--build-arg", image.RelayVariable}
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"} {
		if os.Getenv(name) != "" {
			args = append(args, "--build-arg", name)
		}
	}
	dir, err := filepath.Abs(im.context)
	if err != nil {
		return err
	}
	var output testbed.Excerpt
	cmd := exec.CommandContext(ctx, engine.Name(), append(args, dir)...)
	cmd.Env = append(os.Environ(), image.RelayVariable+"="+door, "BUILDKIT_PROGRESS=plain")
	cmd.Stdout = &output
	cmd.Stderr = &output
	err = cmd.Run()
	printed := language.Redact(output.String())
	for line := range strings.Lines(printed) {
		if _, message, ok := strings.Cut(line, image.Warning); ok {
			warn(strings.TrimSpace(message))
		}
	}
	if at := strings.LastIndex(printed, "fixmine: "); err != nil && at >= 0 {
		return errors.New(testbed.LastLines(printed[at:min(len(printed), at+3000)]))
	} else if err != nil {
		return fmt.Errorf("`%s build`: %w\n%s", engine.Name(), err, testbed.LastLines(printed))
	}
	return nil
}
