package java

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
)

//go:embed scripts/init.gradle
var initScript string

const (
	// gradleName holds the read-only cache of dependencies, and the wrapper's Gradle.
	gradleName = "gradle"
	modulesDir = gradleName + "/modules-2/files-2.1"
)

var gradleFlags = []string{
	"--no-daemon", "--no-watch-fs", "--no-build-cache", "--continue", "--console=plain", "-I", language.ExchangeDir + "/init.gradle",
	"-Dorg.gradle.configuration-cache=false", "-Dorg.gradle.unsafe.configuration-cache=false", "-Pkotlin.compiler.execution.strategy=in-process",
}

type gradle struct{ *plan }

func newGradle(ctx context.Context, p *plan, machine *language.Machine) (builder, error) {
	gradleDir := p.place.Deps(gradleName)
	p.Known.Access.Path = append(p.Known.Access.Path, gradleDir+"/wrapper/bin")
	if _, wrapped := p.fix.manifests.Files["gradle/wrapper/gradle-wrapper.properties"]; !p.findTool(ctx, machine, "gradle") && !wrapped {
		return nil, errors.New("found no Gradle, and the project has no wrapper; install it and put gradle on PATH")
	}
	p.Known.TestCommand = cmp.Or(strings.TrimSpace(p.recipe.Test), "gradle test")
	p.Known.Access.Env = append(p.Known.Access.Env, "GRADLE_USER_HOME="+p.place.Build(gradleName), "GRADLE_RO_DEP_CACHE="+gradleDir, "JAVA_TOOL_OPTIONS="+quickStart)
	p.Known.InstallAccess.Env = append(p.Known.InstallAccess.Env, "GRADLE_USER_HOME="+gradleDir+"/home", "GRADLE_RO_DEP_CACHE=")
	return gradle{p}, nil
}

// unwrap prefers the Gradle that the project names, and else leaves the machine's on PATH.
const unwrap = `[ -f gradlew ] && sh gradlew --version || exit 0
for found in %[1]s/home/wrapper/dists/*/*/*/; do [ -d %[1]s/wrapper ] || mv "$found" %[1]s/wrapper; done`

// keepModules drops all else, since Gradle also caches what it made of the project's build logic.
const keepModules = `cd %s; mkdir -p home/caches/modules-2; mv home/caches/modules-2 .; rm -rf home modules-2/*.lock modules-2/gc.properties`

func (g gradle) install(ctx context.Context, site language.Site) (language.Installed, error) {
	installed := language.Installed{Commands: []string{"gradle fixmineResolve"}}
	gradleDir := g.place.Deps(gradleName)
	titled := func(title string, command language.Command) language.Command {
		command.Title = title
		command.Inputs = map[string]string{"init.gradle": initScript}
		return command
	}
	err := site.Last().Run(ctx, titled("gradlew --version", language.Script(fmt.Sprintf(unwrap, gradleDir))))
	for _, shell := range site.Sides {
		if err == nil {
			err = shell.Run(ctx, titled(installed.Commands[0], language.Script("unset GRADLE_RO_DEP_CACHE; "+installed.Commands[0], gradleFlags...)))
		}
	}
	if err == nil {
		err = site.Last().Run(ctx, titled("keeping the dependencies", language.Script(fmt.Sprintf(keepModules, gradleDir))))
	}
	found, _ := fs.Glob(site.Root.FS(), g.place.InSite(modulesDir)+"/*/*/*")
	for _, dir := range found {
		installed.Dependencies = append(installed.Dependencies, strings.ReplaceAll(strings.TrimPrefix(dir, g.place.InSite(modulesDir)+"/"), "/", ":"))
	}
	return installed, err
}

// build leaves the tree's Gradle home warm, and the classes compiled, for its runs.
func (g gradle) build(ctx context.Context, shell language.Shell) error {
	command := language.Script("gradle testClasses", append(slices.Clip(gradleFlags), "--offline")...)
	command.Inputs = map[string]string{"init.gradle": initScript}
	_, _, err := language.Ended(shell.Run(ctx, command)) // The tests will show what did not compile.
	return err
}

func (g gradle) test(classes map[string][]string) language.Command {
	var patterns []string
	for _, class := range slices.Sorted(maps.Keys(classes)) {
		for _, method := range classes[class] {
			patterns = append(patterns, class+"."+method, class+"."+method+"[*")
		}
		if len(classes[class]) == 0 {
			patterns = append(patterns, class, class+"$*")
		}
	}
	command := language.Script(g.Known.TestCommand, append(slices.Clip(gradleFlags), "--offline")...)
	command.Inputs = map[string]string{"init.gradle": initScript}
	command.Env = []string{"FIXMINE_TESTS=" + strings.Join(patterns, ",")}
	return command
}

var (
	groupText   = regexp.MustCompile(`(?im)^\s*group(?:Id)?\s*=?\s*['"]?([\w.-]+)`)
	versionText = regexp.MustCompile(`(?im)^\s*version(?:_name)?\s*=?\s*['"]?(\d[\w.-]*)`)
	projectName = regexp.MustCompile(`rootProject\.name\s*=\s*['"]([\w.-]+)`)
)

func (g gradle) copies(deps fs.FS) (folders []string) {
	var all string
	var artifacts []string
	for _, name := range slices.Sorted(maps.Keys(g.base.manifests.Files)) {
		all = all + g.base.manifests.Files[name] + "\n"
		artifacts = append(artifacts, path.Base(path.Dir(name)))
	}
	first := func(pattern *regexp.Regexp) string { return append(pattern.FindStringSubmatch(all), "", "")[1] }
	for _, artifact := range append(artifacts, first(projectName)) {
		if group := first(groupText); group != "" && artifact != "." && artifact != "" {
			folders = append(folders, laterReleases(deps, path.Join(g.place.InDeps(modulesDir), group, artifact), first(versionText))...)
		}
	}
	return folders
}
