package testbed

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/language/layout"
)

// copies returns the directories, as a sandbox sees them, that may hold the fix: the
// project's later releases among the dependencies, under any name.
func (b *Workspace) copies() ([]string, error) {
	root, err := os.OpenRoot(b.env.dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	inDeps := b.holdingFix(root.FS())
	for _, p := range b.parts {
		inDeps = append(inDeps, p.plan.Copies(root.FS())...)
	}
	found := slices.Clone(b.env.Private)
	for _, dir := range inDeps {
		found = append(found, path.Join(language.DepsDir, dir))
		for _, graft := range b.env.Binds {
			if inside, ok := strings.CutPrefix(dir+"/", graft.From+"/"); ok && graft.From != "" {
				found = append(found, path.Join(graft.To, inside))
			}
		}
	}
	// Once a directory shows as empty, those in it are not there to be hidden.
	slices.Sort(found)
	var outermost language.Paths
	for _, dir := range found {
		if len(outermost) == 0 || !outermost.Hold(dir) {
			outermost = append(outermost, dir)
		}
	}
	return outermost, nil
}

// holdingFix goes by content, so it also finds a copy that another package has
// bundled: a file of the same name that has all of the fix's new lines, and most of the rest.
func (b *Workspace) holdingFix(deps fs.FS) (dirs []string) {
	type fixed struct{ added, all []string }
	byName := map[string][]fixed{}
	files, _, _ := gitdiff.Parse(strings.NewReader(b.subject.Task.Patch)) // It has been applied, so it parses.
	for _, file := range files {
		if name := file.NewName; !file.IsDelete && (layout.Layout{}).Role(name) == layout.Source && !slices.Contains(strings.Split(name, "/"), "vendor") {
			old := substance(language.Text(b.trees[Base].root.FS(), name))
			all := substance(language.Text(b.trees[After].root.FS(), name))
			if added := lacking(old, all); len(added) > 0 && len(old) > 0 {
				byName[path.Base(name)] = append(byName[path.Base(name)], fixed{added, all})
			}
		}
	}
	_ = fs.WalkDir(deps, ".", func(name string, _ fs.DirEntry, _ error) error { // What cannot be read, an agent cannot read.
		for _, f := range byName[path.Base(name)] {
			if lines := substance(language.Text(deps, name)); len(lacking(lines, f.added)) == 0 && 10*len(lacking(lines, f.all)) <= 3*len(f.all) {
				dirs = append(dirs, path.Dir(name))
			}
		}
		return nil
	})
	return dirs
}

// substance returns the lines that are long enough to tell files apart, sorted.
func substance(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); len(line) >= 12 {
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func lacking(sorted, wanted []string) []string {
	return slices.DeleteFunc(slices.Clone(wanted), func(line string) bool { _, has := slices.BinarySearch(sorted, line); return has })
}

// CheckCopies proves, from inside an agent's sandbox, that no copy of the project shows there.
func (b *AgentSandbox) CheckCopies(ctx context.Context) error {
	copies, err := b.copies()
	if err != nil || len(copies) == 0 {
		return err
	}
	sh := b.agentShell(b.trees[Base], b.lab.empty, copies, language.Access{})
	command := language.Script(`look() { for dir; do if [ -n "$(ls -A "$dir")" ]; then echo "$dir"; exit 1; fi; done; }; look`, copies...)
	tail, shows, err := language.Ended(sh.Run(ctx, command))
	if shows {
		return fmt.Errorf("an agent can read a copy of the project in %s", tail)
	}
	return err
}
