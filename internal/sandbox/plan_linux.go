package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/fixmine/fixmine/internal/sandbox/internal/guest"
)

const defaultPath = "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// plan turns a spec whose limits are all set into the guest's instructions.
func (b *builtin) plan(spec Spec) (guest.Plan, error) {
	plan := guest.Plan{
		Argv:    spec.Argv,
		Dir:     cmp.Or(spec.Dir, Home),
		Home:    Home,
		System:  b.system,
		Files:   etcFiles(spec.Network),
		Network: spec.Network,
		Ports:   spec.Listener.ports(),
		Host:    b.host,
		// The kernel's caps are above the limits, so that the watcher can report an exceeded
		// limit before the command fails with an obscure error.
		StoreBytes: spec.Limits.Memory + 64<<20,
		Tasks:      2*spec.Limits.Processes + 64,
	}
	env := append([]string{defaultPath}, DefaultEnv()...)
	if spec.Terminal {
		size, err := windowOf(spec)
		if err != nil {
			return plan, err
		}
		plan.Terminal = &size
		env = append(env, "TERM="+cmp.Or(os.Getenv("TERM"), "xterm"))
	}
	plan.Env = lastWins(append(env, spec.Env...))

	for _, name := range slices.Concat(b.private, spec.Hide) {
		switch resolved, err := realPath(name); {
		case err == nil:
			plan.Hide = append(plan.Hide, resolved)
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.ENOTDIR):
			// What the caller cannot reach, the command cannot either.
		default:
			return plan, fmt.Errorf("hiding %s: %w", name, err)
		}
	}
	for _, m := range spec.Mounts {
		planned, err := b.planMount(m)
		if err != nil {
			return plan, fmt.Errorf("showing %s at %s: %w", m.Source, m.Target, err)
		}
		plan.Mounts = append(plan.Mounts, planned)
	}
	return plan, nil
}

func (b *builtin) planMount(m Mount) (guest.Mount, error) {
	if m.Source == "" || !filepath.IsAbs(m.Target) {
		return guest.Mount{}, errors.New("a mount needs a source and an absolute target")
	}
	source, err := realPath(m.Source)
	planned := guest.Mount{Source: source, Target: filepath.Clean(m.Target), Kind: guest.ReadOnly}
	switch {
	case m.Access == Writable:
		planned.Kind = guest.Writable
	case m.Access == Scratch && b.scratch == copyInMemory:
		planned.Kind = guest.Copy
	case m.Access == Scratch:
		planned.Kind = guest.Overlay
	}
	return planned, err
}

// lastWins keeps only the last pair for each name, because programs differ in which duplicate they use.
func lastWins(env []string) []string {
	var kept []string
	position := map[string]int{}
	for _, pair := range env {
		name, _, _ := strings.Cut(pair, "=")
		if i, seen := position[name]; seen {
			kept[i] = pair
			continue
		}
		position[name] = len(kept)
		kept = append(kept, pair)
	}
	return kept
}
