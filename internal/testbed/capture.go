package testbed

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"

	"github.com/fixmine/fixmine/internal/dataset/seal"
	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/language/all"
)

var programStart = regexp.MustCompile(`^(?:\x7fELF|!<arch>)`)

// capture turns what has changed since the listing into a patch of the base. No
// file voids it: one that cannot be carried is left out, and named.
func (b *Workspace) capture(ctx context.Context, t *tree, before listing) (patch string, leftOut []string, err error) {
	after, err := b.list(t, before)
	if err != nil {
		return "", nil, fmt.Errorf("reading the agent's tree: %w", err)
	}
	changed := slices.DeleteFunc(slices.Collect(maps.Keys(after)), func(name string) bool { return after[name] == before[name] })
	left := map[string][]string{}
	err = b.subject.Snapshot.Draft(ctx, func(draft *seal.Draft) error {
		fix, err := draft.Load(b.subject.Task.TestPatch, b.subject.Task.Patch)
		if err != nil {
			return err
		}
		base, err := draft.Load()
		if err != nil {
			return err
		}
		ignored, err := draft.Ignored(base, changed)
		if err != nil {
			return err
		}
		// Where the limits cannot hold all, tracked files and small ones come first.
		slices.SortFunc(changed, func(x, y string) int {
			return cmp.Or(len(base[y].ID)-len(base[x].ID), cmp.Compare(after[x].size, after[y].size), cmp.Compare(x, y))
		})
		source, err := newIgnoredSource(draft, t, base, fix, changed, ignored)
		if err != nil {
			return err
		}
		var kept []string
		room := b.lab.limits.PatchBytes
		for _, name := range changed {
			_, setUp := before[name]
			_, tracked := base[name]
			_, ofFix := fix[name]
			grown := max(0, after[name].size-before[name].size)
			why := ""
			switch {
			case inside(name, func(dir string) bool { return base[dir].Mode == git.ModeSubmodule }):
				why = "in a submodule"
			case !tracked && !ofFix && (setUp || ignored[name] && !source.holds(name) || all.Byproduct.MatchString(name) || isProgram(t, name) || inside(name, func(dir string) bool {
				return all.IsByproductDir(func(marker string) bool { return after[dir+"/"+marker].size > 0 })
			})):
				why = "build output or ignored"
			case after[name].size > b.lab.limits.FileBytes || grown > room || len(kept) >= b.lab.limits.Files:
				why = "past the limits of a patch"
			}
			if why != "" {
				left[why] = append(left[why], name)
			} else {
				kept = append(kept, name)
				room = room - grown
			}
		}
		gone := seal.Files{}
		for name := range before {
			if _, stays := after[name]; !stays {
				gone[name] = git.Entry{}
			}
		}
		if err := draft.Set(gone); err != nil {
			return err
		}
		if draft.Take(t.root, kept) != nil {
			for _, name := range kept {
				if draft.Take(t.root, []string{name}) != nil {
					left["refused by git"] = append(left["refused by git"], name)
				}
			}
		}
		patch, err = draft.Patch()
		return err
	})
	for _, why := range slices.Sorted(maps.Keys(left)) {
		leftOut = append(leftOut, why+": "+Some(left[why]))
	}
	return patch, leftOut, err
}

// inside reports whether one of the directories above a file is of a kind.
func inside(name string, is func(dir string) bool) bool {
	dir := path.Dir(name)
	return dir != "." && (is(dir) || inside(dir, is))
}

func isProgram(t *tree, name string) bool { return programStart.MatchString(readStart(t, name, 8)) }

// Some names the first few of a list.
func Some(names []string) string {
	const most = 5
	names = slices.Sorted(slices.Values(names))
	text := fmt.Sprintf("%q", names[:min(len(names), most)])
	if text = text[1 : len(text)-1]; len(names) > most {
		text += fmt.Sprintf(" and %d more", len(names)-most)
	}
	return text
}
