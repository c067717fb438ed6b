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

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/task"
)

// part is one project of a bed. Its plan knows nothing of the directories above it,
// so paths and test ids gain and lose its prefix here.
type part struct {
	project
	plan  language.Plan
	place language.Place
}

func (p part) prefix() string { return strings.TrimPrefix(p.dir+"/", "./") }

func (p project) tree(t *tree) fs.FS {
	sub, _ := fs.Sub(t.root.FS(), p.dir) // The path is valid.
	return sub
}

// shell works in the part's directory. Among several parts, its own variables and programs come first.
func (p part) shell(sh *shell) *shell {
	inside := *sh
	inside.dir = path.Join(language.TestbedDir, p.dir)
	if len(sh.bed.parts) > 1 {
		access := p.plan.Facts().Access
		inside.spec.Env = slices.Concat(sh.spec.Env, access.Env)
		inside.path = slices.Concat(access.Path, sh.path)
		inside.latePath = slices.Concat(access.LatePath, sh.latePath)
	}
	return &inside
}

// placeAfter is where the project keeps its own, given those that come before it.
func (p project) placeAfter(earlier []project) language.Place {
	count := 1
	for _, other := range earlier {
		if p.sameLanguage(other) {
			count++
		}
	}
	if count == 1 {
		return ""
	}
	return language.Place(fmt.Sprint("projects/", count))
}

// makeParts passes over the projects that have no test runner, unless all are such.
func (b *Workspace) makeParts(ctx context.Context, base, fix *tree) error {
	projects, err := b.subject.projects(fix.root.FS())
	if err != nil {
		return setupFailure("detecting the toolchain", err)
	}
	if err := b.chooseMachine(ctx, projects, fix); err != nil {
		return setupFailure("preparing the image", err)
	}
	var planned []project
	for i, project := range projects {
		p := part{project: project, place: project.placeAfter(planned)}
		described := b.describe(p, projects)
		for j, other := range projects {
			if j != i && p.sameLanguage(other) {
				described.Others = append(described.Others, language.Project{
					Base: other.tree(base), Fix: other.tree(fix),
					Dir: path.Join(language.TestbedDir, other.dir), Place: other.placeAfter(projects[:j]),
				})
			}
		}
		p.plan, err = p.Plan(ctx, described)
		isLastHope := len(planned) == 0 && i == len(projects)-1
		if errors.Is(err, language.ErrNoTests) && !isLastHope {
			continue
		}
		if err != nil {
			return setupFailure(fmt.Sprintf("setting %s up", p.Name()), p.blame(err, len(projects)))
		}
		planned = append(planned, project)
		b.parts = append(b.parts, p)
	}
	return nil
}

// blame names the project in an error, where there are several.
func (p project) blame(err error, projects int) error {
	if projects == 1 {
		return err
	}
	return fmt.Errorf("in %s: %w", p.dir, err)
}

func (b *Workspace) describe(p part, all []project) language.Project {
	subject := b.subject
	described := language.Project{
		Base:        p.tree(b.trees[Base]),
		Fix:         p.tree(b.trees[After]),
		Dir:         path.Join(language.TestbedDir, p.dir),
		Place:       p.place,
		Paths:       p.paths(subject.Recipe.Paths),
		Machine:     b.machine,
		Version:     subject.Task.Version,
		Recipe:      subject.Recipe,
		Frozen:      p.ownRecord(subject.Recorded, all),
		Preferred:   subject.Preferred[p.Name()],
		ReportDepth: b.lab.limits.ReportDepth,
	}
	if landed, err := time.Parse(time.RFC3339, subject.Task.LandedAt); err == nil {
		described.Date = landed.UTC().Truncate(24 * time.Hour).Add(24*time.Hour - time.Second)
	}
	if p.detected {
		described.Recipe.Install = nil
		described.Recipe.Build = nil
		described.Recipe.Test = ""
	}
	return described
}

// label goes before the part's dependencies and locks in a task's record.
func (p part) label() string {
	if p.place == "" {
		return ""
	}
	return p.dir + ": "
}

// ownRecord picks what is the part's from a task's record.
func (p part) ownRecord(env task.Environment, all []project) task.Environment {
	own := func(entry string) (string, bool) {
		if p.place != "" {
			return strings.CutPrefix(entry, p.label())
		}
		return entry, !slices.ContainsFunc(all, func(other project) bool { return strings.HasPrefix(entry, other.dir+": ") })
	}
	record := task.Environment{ToolchainVersion: p.version, Locks: map[string]string{}}
	for _, entry := range env.Dependencies {
		if dependency, ok := own(entry); ok {
			record.Dependencies = append(record.Dependencies, dependency)
		}
	}
	for entry, text := range env.Locks {
		if name, ok := own(entry); ok {
			record.Locks[name] = text
		}
	}
	return record
}

func (p part) paths(all language.Paths) (own language.Paths) {
	for _, dir := range all {
		if inside, ok := strings.CutPrefix(dir, p.prefix()); ok && !all.Hold(p.dir) {
			own = append(own, inside)
		}
	}
	return own
}

// repeatsLanguage reports whether a language has several parts.
func (b *Workspace) repeatsLanguage() bool {
	return slices.ContainsFunc(b.parts, func(p part) bool { return p.place != "" })
}

// facts joins those of the parts. Variables, programs and the version are those of each language's first.
func (b *Workspace) facts() language.Facts {
	all := b.parts[0].plan.Facts()
	for _, p := range b.parts[1:] {
		f := p.plan.Facts()
		all.TestCommand += "; " + f.TestCommand
		all.Manifests = slices.Concat(all.Manifests, []string{p.Name()}, f.Manifests)
		all.Dated = all.Dated || f.Dated
		all.ChangesDependencies = all.ChangesDependencies || f.ChangesDependencies
		all.ProcessPerUnit = all.ProcessPerUnit || f.ProcessPerUnit
		all.InstallAccess.Add(f.InstallAccess)
		if p.place == "" {
			all.ToolchainVersion += "+" + f.ToolchainVersion
			all.Access.Add(f.Access)
			continue
		}
		all.Access.Add(language.Access{
			LatePath: slices.Concat(f.Access.Path, f.Access.LatePath),
			Mounts:   Without(f.Access.Mounts, all.Access.Mounts),
			Blank:    Without(f.Access.Blank, all.Access.Blank),
		})
	}
	if b.repeatsLanguage() {
		all.Access.Path = slices.Concat([]string{switchDir}, all.Access.Path)
	}
	return all
}

// cedes reports whether a path or an id lies in a project that is nested in the part, and of its language.
func (b *Workspace) cedes(p part, name string) bool {
	return slices.ContainsFunc(b.parts, func(inner part) bool {
		return inner.sameLanguage(p.project) && len(inner.prefix()) > len(p.prefix()) && strings.HasPrefix(name, inner.prefix())
	})
}

// share picks the part's units or ids. What no part claims goes to each that may hold it.
func (b *Workspace) share(p part, names []string) (own []string) {
	for _, name := range names {
		claims := func(other part) bool {
			inside, ok := strings.CutPrefix(name, other.prefix())
			return ok && other.plan.Owns(language.UnitOf(inside))
		}
		inside, ok := strings.CutPrefix(name, p.prefix())
		if ok && !b.cedes(p, name) && (claims(p) || !slices.ContainsFunc(b.parts, claims)) {
			own = append(own, inside)
		}
	}
	return own
}

// testParts runs the chosen tests once.
func (b *Workspace) testParts(ctx context.Context, sh *shell, selection language.Selection) (*language.Report, error) {
	asked := selection
	widened := b.colons.chosenBy(selection)
	if widened {
		asked = language.Selection{}
	}
	report, err := b.testShares(ctx, sh, asked)
	if err != nil {
		return nil, err
	}
	report = b.colons.escape(report)
	if widened {
		report.Keep(selection)
	}
	// A stored task may list an id that several tests share, and a sentinel may run several times.
	if b.subject.Recorded.Language != "" {
		report.AnswerShared()
	}
	return report, nil
}

// testShares runs each part's share of the selection.
func (b *Workspace) testShares(ctx context.Context, sh *shell, selection language.Selection) (*language.Report, error) {
	report := language.NewReport()
	for i, p := range b.parts {
		share := language.Selection{Units: b.share(p, selection.Units), Tests: b.share(p, selection.Tests)}
		if len(selection.Wanted()) > 0 && len(share.Wanted()) == 0 || len(selection.Tests) > 0 && len(share.Tests) == 0 {
			continue
		}
		ran := language.NewReport()
		if cause, failed := sh.tree.unbuilt[i]; failed {
			ran.Broken[language.WholeSuite] = cause
			report.Add(ran, p.prefix())
			continue
		}
		ran, err := p.plan.Test(ctx, p.shell(sh), share)
		if err != nil {
			return nil, err
		}
		ran.Drop(func(name string) bool { return b.cedes(p, p.prefix()+name) })
		report.Add(ran, p.prefix())
	}
	return report, nil
}

// unitOfFile asks the parts that hold the file.
func (b *Workspace) unitOfFile(file string) (string, bool) {
	for _, p := range b.parts {
		if inside, ok := strings.CutPrefix(file, p.prefix()); ok && !b.cedes(p, file) {
			if unit, ok := p.plan.UnitOfFile(inside); ok {
				return escapeColons.Replace(p.prefix() + unit), true
			}
		}
	}
	return "", false
}
