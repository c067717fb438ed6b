// Package sandbox_test runs the conformance suite against Docker and Podman, and against no sandbox at all.
package sandbox_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fixmine/fixmine/internal/sandbox"
	"github.com/fixmine/fixmine/internal/testutil/sandboxtest"
)

func TestEngines(t *testing.T) {
	for _, program := range []string{"docker", "podman"} {
		t.Run(program, func(t *testing.T) {
			engine, image := sandboxtest.Engine(t, program)
			sandboxtest.Run(t, withImage{engine, image})
			t.Run("BuildsAnImage", func(t *testing.T) { buildsAnImage(t, engine, image) })
			t.Run("KeepsTheUsersProxyOut", func(t *testing.T) { keepsTheUsersProxyOut(t, engine, image) })
			// One of the checks has killed its caller.
			t.Run("LeavesNothing", func(t *testing.T) {
				var left []byte
				for range 300 {
					var err error
					left, err = exec.Command(program, "ps", "--all", "--quiet", "--filter", "ancestor="+image).Output()
					if err == nil && len(left) == 0 {
						return
					}
					time.Sleep(100 * time.Millisecond)
				}
				t.Errorf("containers are left: %s", left)
			})
		})
	}
}

// keepsTheUsersProxyOut names a proxy for FTP, which no engine uses itself.
func keepsTheUsersProxyOut(t *testing.T, engine sandbox.Engine, image string) {
	const proxy = "http://me:s3cret@proxy.example"
	t.Setenv("FTP_PROXY", proxy)
	if os.Getenv("DOCKER_HOST") != "" { // Else the user's own config may say where the engine is.
		dir := t.TempDir()
		t.Setenv("DOCKER_CONFIG", dir)
		config := `{"proxies": {"default": {"ftpProxy": "` + proxy + `"}}}`
		if err := os.WriteFile(filepath.Join(dir, "config.json"), []byte(config), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var out strings.Builder
	spec := sandbox.Spec{Image: image, Argv: []string{"sh", "-c", "env; cat /proc/1/environ"}, Stdout: &out}
	if _, err := engine.Run(t.Context(), spec); err != nil || out.Len() == 0 || strings.Contains(out.String(), "s3cret") {
		t.Errorf("%q, %v", &out, err)
	}
}

// buildsAnImage adds a package with a stand-in for the system's installer.
func buildsAnImage(t *testing.T, engine sandbox.Engine, base string) {
	id, err := engine.Prepare(t.Context(), sandbox.Image{Packages: []string{"libfoo"}, Dockerfile: "FROM " + base + `
RUN printf '#!/bin/sh\necho "$@" >/added\n' >/bin/apk && chmod +x /bin/apk && mkdir /data
VOLUME /data`})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = exec.Command(engine.Name(), "rmi", "--force", id).Run() }()
	var out strings.Builder
	spec := sandbox.Spec{Image: id, Argv: []string{"sh", "-c", "cat /added; grep ' /data ' /proc/self/mountinfo"}, Stdout: &out}
	if _, err := engine.Run(t.Context(), spec); err != nil || !strings.HasPrefix(out.String(), "add --no-cache libfoo\n") {
		t.Fatalf("%q, %v", &out, err)
	}
	volume := filepath.Base(filepath.Dir(strings.Fields(strings.Split(out.String(), "\n")[1])[3]))
	if exec.Command(engine.Name(), "volume", "inspect", volume).Run() == nil {
		t.Errorf("the volume %s is left", volume)
	}
	if _, err := engine.Prepare(t.Context(), sandbox.Image{Dockerfile: "FROM " + base + "\nCOPY engine_test.go /"}); err == nil {
		t.Error("a Dockerfile could copy a file in")
	}
}

// withImage runs every command in one image.
type withImage struct {
	sandbox.Sandbox
	image string
}

func (w withImage) Run(ctx context.Context, spec sandbox.Spec) (sandbox.Result, error) {
	spec.Image = w.image
	return w.Sandbox.Run(ctx, spec)
}
