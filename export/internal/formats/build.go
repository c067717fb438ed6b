package formats

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/image"
	"github.com/fixmine/fixmine/internal/sandbox"
	"github.com/fixmine/fixmine/internal/setup/trust"
	"github.com/fixmine/fixmine/internal/testbed"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

// mayBuild refuses to build with commands or an image that came with a dataset and that the user has not
// accepted. A build has the host's network and the user's registry settings, and no sandbox can limit them.
func mayBuild(env task.Environment, base sandbox.Image, opts ImageOptions) error {
	if !opts.Build {
		return nil
	}
	if trust.Steers(env) {
		return usage.Errorf("its record of dependencies has been changed to hold an address or a variable; " +
			"get the dataset again from its maker")
	}
	trustsImage := opts.Base != "" || trust.Image(base.Name, base.Dockerfile)
	if trustsImage && trust.Commands(env.Overrides) {
		return nil
	}
	return usage.Errorf("its commands or its image came with the dataset, and --build-images would give them "+
		"this machine's network and your registry settings; %s", trust.Accept)
}

// mayShareCredentials refuses to build an untrusted task when the user's network settings hold passwords.
// The task's build files and tests could read them, and would have the host's network.
func mayShareCredentials(t task.Task, hasCredentials func() bool) error {
	if trust.CodeOf(t).Known() || !hasCredentials() {
		return nil
	}
	return usage.Errorf("it was not built on this machine, and --build-images would give its code the passwords " +
		"in your registry and proxy settings; take those out, or accept the dataset with `fixmine trust DIR --yes`")
}

// buildAll builds one image at a time, so that each reuses the layers of the last. It goes on after a failure.
func buildAll(ctx context.Context, images []taskImage, opts Options) error {
	engine, err := sandbox.OpenEngine(ctx)
	if err != nil {
		return fmt.Errorf("%s is written, but its images cannot be built: %w", opts.To, err)
	}
	relay, server, err := image.ServeNetwork(ctx)
	if err != nil {
		return err
	}
	defer server.Close()
	progress := task.Progress{Stage: "build images", Total: len(images)}
	progress.Send(opts.Progress)
	var failures []error
	for _, im := range images {
		outcome := "built"
		err := im.build(ctx, engine, relay, opts)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			outcome = "failed"
			failures = append(failures, fmt.Errorf("%s: %w", im.id, err))
		}
		progress.Step(im.id, outcome).Send(opts.Progress)
	}
	if len(failures) > 0 {
		return fmt.Errorf("%s is written, but %d of its %d images did not build; the same command tries those again\n%w",
			opts.To, len(failures), len(images), errors.Join(failures...))
	}
	return nil
}

func (im taskImage) build(ctx context.Context, engine sandbox.Engine, relay string, opts Options) error {
	if im.base.Dockerfile != "" {
		if _, err := engine.Prepare(ctx, sandbox.Image{Dockerfile: im.base.Dockerfile}); err != nil {
			return err
		}
	}
	// A build argument without a value is taken from the environment, so other users cannot see it with ps.
	args := []string{"build", "--force-rm", "--network=host", "--tag", im.name, "--build-arg", image.RelayVariable}
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"} {
		if os.Getenv(name) != "" {
			args = append(args, "--build-arg", name)
		}
	}
	args = append(args, filepath.Join(opts.To, im.contextDir))
	var output testbed.Excerpt
	cmd := exec.CommandContext(ctx, engine.Name(), args...)
	cmd.Env = append(os.Environ(), image.RelayVariable+"="+relay, "BUILDKIT_PROGRESS=plain")
	cmd.Stdout = &output
	cmd.Stderr = &output
	err := cmd.Run()
	printed := git.WithoutCredentials(output.String())
	for line := range strings.Lines(printed) {
		if _, message, ok := strings.Cut(line, image.Warning); ok {
			opts.Warn(strings.TrimSpace(message))
		}
	}
	if err == nil {
		return nil
	}
	if at := strings.LastIndex(printed, "fixmine: "); at >= 0 { // The copy of fixmine in the build has given the cause.
		return errors.New(testbed.LastLines(printed[at:min(len(printed), at+3000)]))
	}
	return fmt.Errorf("`%s build`: %w\n%s", engine.Name(), err, testbed.LastLines(printed))
}
