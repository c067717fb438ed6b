package java

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
)

// side is the build files of one tree. They are programs, so they are only searched.
type side struct {
	manifests *language.Manifests
	maven     bool
	// tests gives the files of each class among the tests.
	tests map[string][]string
	// release is the Java release that the root compiles for, or zero.
	release int
}

var (
	buildFile   = regexp.MustCompile(`(?:^|/)pom\.xml$|\.gradle(?:\.kts)?$|\.versions\.toml$|gradle(?:-wrapper)?\.properties$|\.lockfile$`)
	releaseText = regexp.MustCompile(`(?i)(?:<(?:maven\.compiler\.)?(?:release|source|testRelease)>|<(?:java|jdk)\.?version>|JavaLanguageVersion\.of\(|jvmToolchain\(|sourceCompatibility\s*=\s*['"]?(?:JavaVersion\.VERSION_)?)(?:1[._])?(\d+)\b`)
	// dependency is Maven's, Gradle's with a literal, or a line of a version catalog.
	dependency = regexp.MustCompile(`(?s)<dependency>.*?<artifactId>(.*?)</artifactId>.*?</dependency>|["']([\w.-]+:[\w.-]+)(?::[^"'\n]*)?["']|\b(libs\.[\w.]+)`)
	modules    = regexp.MustCompile(`<module>.*?</module>|(?m)^\s*include\b.*`)
)

// readSide passes over the nested directories, which hold other projects.
func readSide(tree fs.FS, nested language.Paths) *side {
	s := &side{manifests: language.NewManifests(tree), maven: language.HasAny(tree, "pom.xml"), tests: map[string][]string{}}
	language.Walk(tree, func(name string) {
		if len(nested) > 0 && nested.Hold(name) {
			return
		}
		if class := classOf(name); class != "" {
			// A module's first test changes what is installed, though no build file changes.
			module, _, _ := strings.Cut(name, "src/")
			s.manifests.Files[module+"src/"] = ""
			s.tests[class] = append(s.tests[class], name)
		} else if buildFile.MatchString(name) && (path.Base(name) == "pom.xml") == s.maven && !strings.Contains(name, "src/test/") {
			text, _ := s.manifests.Read(name)
			for _, match := range releaseText.FindAllStringSubmatch(text, -1) {
				// The lowest counts: the others are mostly in profiles for later JDKs.
				if n, _ := strconv.Atoi(match[1]); strings.Count(name, "/") <= 1 && (s.release == 0 || n < s.release) {
					s.release = n
				}
			}
		}
	}, "node_modules")
	s.manifests.ReadGlobs([]string{".mvn/*.config", ".mvn/extensions.xml"})
	return s
}

// buildsWith reports whether a JDK can compile for the release. Each drops the oldest ones.
func (s *side) buildsWith(jdk int) bool {
	last, dropped := map[int]int{5: 8, 6: 11, 7: 19}[s.release]
	return jdk >= s.release && (!dropped || jdk <= last)
}

func (s *side) declared() (lines []string) {
	for _, text := range s.manifests.Files {
		for _, found := range dependency.FindAllString(text, -1) {
			lines = append(lines, strings.Join(strings.Fields(found), ""))
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// names lists the dependencies of a build file, without versions. Its modules count
// as one name, since a new one may not be there yet.
func names(text string) (found []string) {
	for _, match := range dependency.FindAllStringSubmatch(text, -1) {
		found = append(found, strings.Join(match[1:], ""))
	}
	return slices.Compact(slices.Sorted(slices.Values(append(found, strings.Join(modules.FindAllString(text, -1), "")))))
}
