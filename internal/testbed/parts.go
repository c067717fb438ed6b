package testbed

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/fixmine/fixmine/internal/toolchain"
)

// part is one project of a bed. Its plan knows nothing of the folders above it,
// so paths and test ids gain and lose its prefix here.
type part struct {
	project
	plan toolchain.Plan
}

func (p part) prefix() string { return strings.TrimPrefix(p.dir+"/", "./") }

func (p part) tree(t *tree) fs.FS {
	sub, _ := fs.Sub(t.root.FS(), p.dir) // The path is valid.
	return sub
}

func (p part) shell(sh *shell) *shell {
	inside := *sh
	inside.dir = path.Join(toolchain.TestbedDir, p.dir)
	return &inside
}

func (b *Bed) makeParts(ctx context.Context, base, fix *tree) error {
	subject := b.subject
	projects, err := subject.projects(fix.root.FS())
	if err != nil {
		return setupFailure("detecting the toolchain", err)
	}
	if err := b.chooseMachine(ctx, projects, fix); err != nil {
		return setupFailure("preparing the image", err)
	}
	var date time.Time
	if landed, err := time.Parse(time.RFC3339, subject.Task.LandedAt); err == nil {
		date = landed.UTC().Truncate(24 * time.Hour).Add(24*time.Hour - time.Second)
	}
	versions := strings.Split(subject.Frozen.ToolchainVersion+strings.Repeat("+", len(projects)), "+")
	for i, project := range projects {
		p, frozen := part{project: project}, subject.Frozen
		frozen.ToolchainVersion = versions[i]
		p.plan, err = p.Plan(ctx, toolchain.Project{
			Base: p.tree(base), Fix: p.tree(fix), Dir: path.Join(toolchain.TestbedDir, p.dir), Paths: p.paths(subject.Recipe.Paths),
			Machine: b.machine, Version: subject.Task.Version, Date: date, Recipe: subject.Recipe, Frozen: frozen, ReportDepth: b.lab.limits.ReportDepth,
			Preferred: subject.Preferred[p.Language()],
		})
		if err == nil {
			b.parts = append(b.parts, p)
		} else if !errors.Is(err, toolchain.ErrNoTests) || len(b.parts) == 0 && i == len(projects)-1 {
			return setupFailure(fmt.Sprintf("setting %s up", p.Language()), err)
		}
	}
	return nil
}

func (p part) paths(all toolchain.Paths) (own toolchain.Paths) {
	for _, dir := range all {
		if inside, ok := strings.CutPrefix(dir, p.prefix()); ok && !all.Hold(p.dir) {
			own = append(own, inside)
		}
	}
	return own
}

// facts joins those of the parts.
func (b *Bed) facts() toolchain.Facts {
	all := b.parts[0].plan.Facts()
	for _, p := range b.parts[1:] {
		f := p.plan.Facts()
		all.ToolchainVersion += "+" + f.ToolchainVersion
		all.TestCommand += "; " + f.TestCommand
		all.Manifests = slices.Concat(all.Manifests, []string{p.Language()}, f.Manifests)
		all.Dated, all.ChangesDependencies = all.Dated || f.Dated, all.ChangesDependencies || f.ChangesDependencies
		all.ProcessPerUnit = all.ProcessPerUnit || f.ProcessPerUnit
		all.Access.Add(f.Access)
		all.InstallAccess.Add(f.InstallAccess)
	}
	return all
}

// testParts runs each part's share of the selection.
func (b *Bed) testParts(ctx context.Context, sh *shell, selection toolchain.Selection) (*toolchain.Report, error) {
	report := toolchain.NewReport()
	for _, p := range b.parts {
		own := func(names []string) (kept []string) {
			for _, name := range names {
				if inside, ok := strings.CutPrefix(name, p.prefix()); ok && (len(b.parts) == 1 || p.plan.Owns(toolchain.UnitOf(inside))) {
					kept = append(kept, inside)
				}
			}
			return kept
		}
		share := toolchain.Selection{Units: own(selection.Units), Tests: own(selection.Tests)}
		if len(selection.Wanted()) > 0 && len(share.Wanted()) == 0 || len(selection.Tests) > 0 && len(share.Tests) == 0 {
			continue
		}
		ran, err := p.plan.Test(ctx, p.shell(sh), share)
		if err != nil {
			return nil, err
		}
		report.Add(ran, p.prefix())
	}
	return report, nil
}

// unitOfFile asks the parts that hold the file.
func (b *Bed) unitOfFile(file string) (string, bool) {
	for _, p := range b.parts {
		if inside, ok := strings.CutPrefix(file, p.prefix()); ok {
			if unit, ok := p.plan.UnitOfFile(inside); ok {
				return p.prefix() + unit, true
			}
		}
	}
	return "", false
}
