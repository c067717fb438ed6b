package java

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/sandbox"
)

const repositoryName = "m2"

// mavenFlags let each module and test run whatever the others do, and turn the usual linters off.
var mavenFlags = strings.Fields(`-B -ntp -fae -Dstyle.color=never -Dmaven.test.failure.ignore=true -DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false
	-Denforcer.skip -Dcheckstyle.skip -Dspotless.check.skip -Dspotless.apply.skip -Drat.skip -Djacoco.skip -Danimal.sniffer.skip -Dlicense.skip -Dpmd.skip
	-Dspotbugs.skip -Dformatter.skip -Dfmt.skip -Dimpsort.skip -Dsort.skip -Djapicmp.skip -Dmaven.javadoc.skip -Dmaven.gitcommitid.skip -Dbuildnumber.skip`)

// mavenSettings put the downloads of earlier installs first. So each environment
// holds what its own build asks for, and little is fetched twice.
const mavenSettings = `<settings><profiles><profile><id>fixmine</id>
<repositories><repository><id>fixmine-cache</id><url>file://` + language.CacheDir + `/m2</url><releases><checksumPolicy>ignore</checksumPolicy></releases><snapshots><enabled>false</enabled></snapshots></repository></repositories>
<pluginRepositories><pluginRepository><id>fixmine-cache</id><url>file://` + language.CacheDir + `/m2</url><releases><checksumPolicy>ignore</checksumPolicy></releases><snapshots><enabled>false</enabled></snapshots></pluginRepository></pluginRepositories>
</profile></profiles><activeProfiles><activeProfile>fixmine</activeProfile></activeProfiles></settings>`

// fetchNewer gets the latest Maven 3 that is known to work, for plug-ins that refuse the machine's.
const (
	newerDir   = language.DepsDir + "/maven/newer"
	fetchNewer = `cd; mvn -B -q -Dmaven.repo.local=/tmp/m2 org.apache.maven.plugins:maven-dependency-plugin:2.8:get -Dtransitive=false -Dartifact=org.apache.maven:apache-maven:3.9.11:tar.gz:bin
mkdir -p ` + newerDir + `; tar -xzf /tmp/m2/org/apache/maven/apache-maven/*/*.tar.gz --strip-components=1 -C ` + newerDir
)

type maven struct{ *plan }

func newMaven(ctx context.Context, p *plan, machine *language.Machine) (builder, error) {
	p.Known.Access.Path = append(p.Known.Access.Path, newerDir+"/bin")
	if !p.findTool(ctx, machine, "mvn") {
		return nil, errors.New("found no Maven; install it and put mvn on PATH")
	}
	p.Known.TestCommand = cmp.Or(strings.TrimSpace(p.recipe.Test), "mvn test")
	// The compiler runs in this JVM, and a long expression takes more stack in quickly compiled code.
	p.Known.Access.Env = append(p.Known.Access.Env, "MAVEN_CONFIG=", "MAVEN_OPTS="+quickStart+" -Xss16m -XX:+UseSerialGC -Dmaven.repo.local="+language.DepsDir+"/"+repositoryName)
	return maven{p}, nil
}

// install goes as far as starting the tests, since Maven fetches their runner only then.
func (m maven) install(ctx context.Context, site language.Site) (language.Installed, error) {
	installed := language.Installed{
		Commands: []string{m.Known.TestCommand + " -Dtest=*#none"},
		Binds:    []language.Bind{{From: "maven/settings.xml", To: sandbox.Home + "/.m2/settings.xml"}},
	}
	var failure error
	for _, shell := range site.Sides {
		command := language.Script(m.Known.TestCommand, slices.Concat(mavenFlags, m.modules(nil), []string{"-gs", language.ExchangeDir + "/settings.xml", "-Dtest=*#fixmineNone"})...)
		command.Inputs = map[string]string{"settings.xml": mavenSettings}
		failure = shell.Run(ctx, command)
		if tail, _, _ := language.Ended(failure); strings.Contains(tail, "requires Maven version") {
			if err := shell.Run(ctx, language.Script(fetchNewer)); err != nil {
				return installed, fmt.Errorf("the project needs a newer Maven; put one on PATH, since downloading it failed: %w", err)
			}
			failure = shell.Run(ctx, command)
		}
		if _, _, err := language.Ended(failure); err != nil {
			return installed, err
		}
	}
	repository := path.Join(language.SiteDeps, repositoryName)
	err := fs.WalkDir(site.Root.FS(), repository, func(name string, entry fs.DirEntry, err error) error {
		inside := strings.TrimPrefix(name, repository+"/")
		switch {
		case err != nil || !entry.Type().IsRegular():
			return err
		case entry.Name() == "_remote.repositories", strings.HasSuffix(name, ".lastUpdated"):
			return site.Root.Remove(name) // Offline, Maven trusts only files that name no source.
		case path.Ext(name) == ".jar":
			installed.Dependencies = append(installed.Dependencies, coordinates(path.Dir(inside)))
		}
		return share(site.Root, name, path.Join(language.SiteCache, repositoryName, inside))
	})
	if len(installed.Dependencies) == 0 && failure != nil {
		return installed, failure
	}
	if len(installed.Dependencies) == 0 {
		return installed, err
	}
	// A module that does not compile shows in the tests. A failed download must not be kept.
	if tail, _, _ := language.Ended(failure); strings.Contains(tail, "Could not transfer") || strings.Contains(tail, "could not be resolved") {
		installed.Missing = tail
	}
	return installed, errors.Join(err, site.Root.MkdirAll(language.SiteDeps+"/maven", 0o755),
		site.Root.WriteFile(language.SiteDeps+"/maven/settings.xml", []byte("<settings><offline>true</offline></settings>\n"), 0o644))
}

func share(root *os.Root, from, to string) error {
	if strings.Contains(from, "SNAPSHOT") || strings.Contains(from, "maven-metadata") || language.HasAny(root.FS(), to) {
		return nil
	}
	return errors.Join(root.MkdirAll(path.Dir(to), 0o755), root.Link(from, to))
}

// coordinates spells a directory of a Maven repository as GROUP:ARTIFACT:VERSION.
func coordinates(dir string) string {
	artifact := path.Dir(dir)
	return strings.ReplaceAll(path.Dir(artifact), "/", ".") + ":" + path.Base(artifact) + ":" + path.Base(dir)
}

// modules limits a build to those that hold the classes or the paths, and those that they need.
func (m maven) modules(classes map[string][]string) []string {
	places := slices.Clone(m.paths)
	if len(classes) > 0 {
		places = nil
	}
	for class := range classes {
		if len(m.sources[class]) == 0 {
			places = append(places, ".")
		}
		for _, s := range m.sources[class] {
			places = append(places, path.Dir(s.file))
		}
	}
	var dirs []string
	for _, dir := range places {
		for dir != "." && m.fix.manifests.Files[dir+"/pom.xml"] == "" {
			dir = path.Dir(dir)
		}
		dirs = append(dirs, dir)
	}
	// A directory of modules stands for them all, which -pl cannot say.
	if len(dirs) == 0 || slices.ContainsFunc(dirs, func(dir string) bool {
		return dir == "." || strings.Contains(m.fix.manifests.Files[dir+"/pom.xml"], "<modules>")
	}) {
		return nil
	}
	return []string{"-am", "-pl", strings.Join(slices.Compact(slices.Sorted(slices.Values(dirs))), ",")}
}

func (maven) build(context.Context, language.Shell) error { return nil }

func (m maven) test(classes map[string][]string) language.Command {
	var patterns []string
	for _, class := range slices.Sorted(maps.Keys(classes)) {
		if methods := slices.Compact(classes[class]); len(methods) > 0 {
			patterns = append(patterns, class+"#"+strings.Join(methods, "+")+"+"+strings.Join(methods, "[*]+")+"[*]")
		} else {
			patterns = append(patterns, class, class+"$*")
		}
	}
	args := slices.Concat(mavenFlags, []string{"-o"}, m.modules(classes))
	if len(patterns) > 0 {
		args = append(args, "-Dtest="+strings.Join(patterns, ","))
	}
	return language.Script(m.Known.TestCommand, args...)
}

func (m maven) copies(deps fs.FS) (folders []string) {
	type project struct {
		Group    string `xml:"groupId"`
		Artifact string `xml:"artifactId"`
		Version  string `xml:"version"`
	}
	for _, text := range m.base.manifests.Files {
		var pom struct {
			project
			Parent project `xml:"parent"`
		}
		if xml.Unmarshal([]byte(text), &pom) != nil || pom.Artifact == "" {
			continue
		}
		group := strings.ReplaceAll(cmp.Or(pom.Group, pom.Parent.Group), ".", "/")
		folders = append(folders, laterReleases(deps, path.Join(repositoryName, group, pom.Artifact), cmp.Or(pom.Version, pom.Parent.Version))...)
	}
	return folders
}

// laterReleases takes the base's own version for one too: a snapshot is released under it.
func laterReleases(deps fs.FS, dir, own string) []string {
	found, _ := fs.Glob(deps, dir+"/[0-9]*")
	return slices.DeleteFunc(found, func(folder string) bool { return language.CompareVersions(path.Base(folder), own) < 0 })
}
