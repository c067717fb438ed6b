package sandbox

import (
	"slices"

	"github.com/fixmine/fixmine/internal/sandbox/internal/guest"
)

func changed(s Sandbox, change func(*builtin)) Sandbox {
	b := *s.(*builtin)
	change(&b)
	return &b
}

// Variants returns s and the ways in which it works on older kernels.
func Variants(s Sandbox) map[string]Sandbox {
	return map[string]Sandbox{
		"Default": s,
		"OverlayOnDisk": changed(s, func(b *builtin) {
			b.scratch = overlayOnDisk
			b.cgroups = cgroup{}
		}),
		"OldKernel": changed(s, func(b *builtin) {
			b.scratch = copyInMemory
			b.cgroups = cgroup{}
			b.host.Kernel = guest.Version{Major: 4, Minor: 18}
		}),
	}
}

// WithSystem treats dir as one more system directory.
func WithSystem(s Sandbox, dir string) Sandbox {
	return changed(s, func(b *builtin) { b.system = append(slices.Clone(b.system), dir) })
}

// GuardingPrivateFiles turns on or off the guard that a caller who is root gets.
func GuardingPrivateFiles(s Sandbox, on bool) Sandbox {
	return changed(s, func(b *builtin) { b.host.Root = on })
}
