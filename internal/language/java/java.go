// Package java is the toolchain for the JVM: Maven or Gradle, read through their JUnit XML reports.
package java

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/task"
)

// Language implements [toolchain.Toolchain].
type Language struct{}

func (Language) Name() string { return "java" }

func (Language) Claims(file string) bool {
	return slices.Contains([]string{".java", ".kt", ".groovy"}, path.Ext(file))
}

func (Language) ManifestNames() []string { return buildNames }
func (Language) Programs() []string      { return []string{"mvn", "gradle"} }

func (Language) Image(tree fs.FS) string {
	s := readSide(tree, nil)
	release := cmp.Or(append(slices.DeleteFunc([]int{8, 17, 21, 25}, func(n int) bool { return !s.buildsWith(n) || n == 8 && s.buildsWith(17) }), 25)...)
	if s.maven {
		return fmt.Sprint("docker.io/library/maven:3-eclipse-temurin-", release)
	}
	return fmt.Sprint("docker.io/library/gradle:jdk", release)
}

func (Language) Installed(ctx context.Context, machine *language.Machine) (string, error) {
	found, err := chooseJDK(ctx, machine, &side{}, "")
	tools := slices.Concat(machine.Programs(ctx, "mvn"), machine.Programs(ctx, "gradle"))
	return fmt.Sprintf("JDK %s at %s, with %s", found.version, found.home, cmp.Or(strings.Join(tools, " and "), "neither Maven nor Gradle")), err
}

// builder is what differs between Maven and Gradle.
type builder interface {
	install(ctx context.Context, site language.Site) (language.Installed, error)
	build(ctx context.Context, shell language.Shell) error
	// test returns the command for the classes, each with its chosen methods or none.
	test(classes map[string][]string) language.Command
	// copies is [toolchain.Plan.Copies].
	copies(deps fs.FS) []string
}

type plan struct {
	language.Plain
	reportDepth int
	builder
	recipe    task.Recipe
	paths     language.Paths
	base, fix *side
	place     language.Place
	// sources holds the fix's test classes.
	sources map[string][]source
}

func (Language) Plan(ctx context.Context, project language.Project) (language.Plan, error) {
	nested := project.Nested()
	p := &plan{recipe: project.Recipe, reportDepth: project.ReportDepth, paths: project.Paths, base: readSide(project.Base, nested), fix: readSide(project.Fix, nested)}
	p.place = project.Place
	p.sources = readSources(project.Fix, p.fix.tests)
	version := project.Frozen.ToolchainVersion
	if version == "" && p.fix.buildsWith(jdk{version: project.Preferred}.feature()) {
		version = project.Preferred
	}
	jdk, err := chooseJDK(ctx, project.Machine, p.fix, version)
	if err != nil {
		return nil, err
	}
	p.Known = language.Facts{
		ToolchainVersion: jdk.version, Manifests: language.Digests(p.base.manifests, p.fix.manifests),
		ChangesDependencies: !slices.Equal(p.base.declared(), p.fix.declared()),
		Access:              jdk.access(project.Machine), InstallAccess: installAccess(),
	}
	if p.fix.maven {
		p.builder, err = newMaven(ctx, p, project.Machine)
	} else {
		p.builder, err = newGradle(ctx, p, project.Machine)
	}
	p.Known.Detected.Test = p.Known.TestCommand
	return p, err
}

func (p *plan) Install(ctx context.Context, site language.Site) (language.Installed, error) {
	for _, shell := range site.Sides {
		if err := language.RunScripts(ctx, shell, p.recipe.Install); err != nil {
			return language.Installed{}, err
		}
	}
	installed, err := p.install(ctx, site)
	installed.Commands = slices.Concat(p.recipe.Install, installed.Commands)
	slices.Sort(installed.Dependencies)
	installed.Dependencies = slices.Compact(installed.Dependencies)
	return installed, err
}

func (p *plan) Build(ctx context.Context, shell language.Shell, _ fs.FS) error {
	return p.build(ctx, shell)
}

func (p *plan) Copies(deps fs.FS) []string { return p.copies(deps) }

// Align takes each of the fix's build files that names all that the base's does, and more.
func (p *plan) Align(tree *os.Root) error {
	for name, old := range p.base.manifests.Files {
		fixed, ok := p.fix.manifests.Files[name]
		if language.Text(tree.FS(), name) != old {
			continue // A patch has changed it.
		}
		had := names(old)
		has := names(fixed)
		if ok && old != "" && len(has) > len(had) && !slices.ContainsFunc(had, func(name string) bool { return !slices.Contains(has, name) }) {
			if err := tree.WriteFile(name, []byte(fixed), 0o644); err != nil {
				return err
			}
		}
	}
	return nil
}

var (
	testSource = regexp.MustCompile(`(?:^|/)src/\w*[tT]est/(?:java|kotlin|groovy)/(.+)\.(?:java|kt|groovy)$`)
	testClass  = regexp.MustCompile(`\.Test\w*$|(?:Tests?|TestCase|Spec)$`)
)

// classOf is empty for a file that is not among the tests.
func classOf(file string) string {
	return strings.ReplaceAll(append(testSource.FindStringSubmatch(file), "", "")[1], "/", ".")
}

func (*plan) UnitOfFile(file string) (string, bool) {
	return classOf(file), testClass.MatchString(classOf(file))
}

func (p *plan) Owns(unit string) bool { return len(p.sources[unit]) > 0 }
