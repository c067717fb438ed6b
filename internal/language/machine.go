package language

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fixmine/fixmine/internal/sandbox"
)

// Machine is where a toolchain's programs are installed: the host, or a container
// image. Its zero value is the host. It is safe for concurrent use.
type Machine struct {
	Image string
	// Source is what Image was pulled or built from.
	Source sandbox.Image
	// Sandbox runs the image.
	Sandbox sandbox.Sandbox
	answers sync.Map
}

// Ask runs one of the machine's own programs, once. It runs outside any project,
// so that no project's files steer it.
func (m *Machine) Ask(ctx context.Context, argv ...string) (string, error) {
	key := strings.Join(argv, "\x00")
	if known, ok := m.answers.Load(key); ok {
		return known.(string), nil
	}
	var out bytes.Buffer
	var err error
	if m.Image == "" {
		cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
		cmd.Dir = "/"
		cmd.Stdout = &out
		err = cmd.Run()
	} else {
		var result sandbox.Result
		result, err = m.Sandbox.Run(ctx, sandbox.Spec{Image: m.Image, Argv: argv, Stdout: &out, Limits: sandbox.Limits{Time: time.Minute}})
		if err == nil && result.ExitCode != 0 {
			err = fmt.Errorf("exit status %d in the image %s", result.ExitCode, m.Image)
		}
	}
	if err != nil {
		return "", fmt.Errorf("running %s: %w", argv[0], err)
	}
	m.answers.Store(key, strings.TrimSpace(out.String()))
	return strings.TrimSpace(out.String()), nil
}

// Find returns the paths that the shell patterns match, in order.
func (m *Machine) Find(ctx context.Context, patterns ...string) []string {
	out, _ := m.Ask(ctx, "sh", "-c", `for p in `+strings.Join(patterns, " ")+`; do [ ! -e "$p" ] || echo "$p"; done`)
	return slices.DeleteFunc(strings.Split(out, "\n"), func(path string) bool { return !filepath.IsAbs(path) })
}

// Programs returns the real paths of a program: the one on PATH, and then those
// that the patterns match.
func (m *Machine) Programs(ctx context.Context, name string, patterns ...string) (found []string) {
	out, _ := m.Ask(ctx, "sh", "-c", `for p in "$(command -v `+name+`)" `+strings.Join(patterns, " ")+`; do [ ! -x "$p" ] || readlink -f "$p"; done`)
	for path := range strings.SplitSeq(out, "\n") {
		if filepath.IsAbs(path) && !slices.Contains(found, path) {
			found = append(found, path)
		}
	}
	return found
}

// Path is where the system's programs are.
func (m *Machine) Path(ctx context.Context) string {
	const system = "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin"
	if m.Image != "" {
		if own, err := m.Ask(ctx, "sh", "-c", `echo "$PATH"`); err == nil {
			return own
		}
	}
	return system
}

// Show lets the sandbox read a part of a toolchain, where it does not already.
func (m *Machine) Show(access *Access, path string) {
	for _, system := range []string{"/usr", "/bin", "/lib"} {
		if strings.HasPrefix(filepath.Clean(path)+"/", system+"/") && !strings.Contains(path, "/src/") && !strings.HasPrefix(path, "/usr/home/") {
			return
		}
	}
	if m.Image == "" {
		access.Show(path, path)
	}
}

// Home is the user's home directory on the host.
func Home() string {
	home, _ := os.UserHomeDir()
	return home
}
