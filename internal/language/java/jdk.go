package java

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/sandbox"
)

type jdk struct{ home, version string }

func (j jdk) feature() int { return language.Major(strings.TrimPrefix(j.version, "1.")) }

var javaVersion = regexp.MustCompile(`JAVA_VERSION="([^"]+)"`)

// chooseJDK takes the release that is recorded, if any, or else the user's if it can
// build the project, or else the oldest that can.
func chooseJDK(ctx context.Context, machine *language.Machine, s *side, recorded string) (jdk, error) {
	var all []jdk
	for _, compiler := range machine.Programs(ctx, `"${JAVA_HOME:+$JAVA_HOME/bin/}javac"`, "/usr/lib/jvm/*/bin/javac", `"$HOME"/.sdkman/candidates/java/*/bin/javac`, `"$HOME"/.jdks/*/bin/javac`) {
		home := path.Dir(path.Dir(compiler))
		if text, _ := machine.Ask(ctx, "cat", home+"/release"); javaVersion.MatchString(text) {
			all = append(all, jdk{home, javaVersion.FindStringSubmatch(text)[1]})
		}
	}
	if len(all) == 0 {
		return jdk{}, errors.New("found no JDK; install one and put javac on PATH")
	}
	slices.SortStableFunc(all[1:], func(a, b jdk) int { return a.feature() - b.feature() })
	if i := slices.IndexFunc(all, func(j jdk) bool { return j.feature() == (jdk{version: recorded}).feature() }); i >= 0 {
		return all[i], nil
	} else if i := slices.IndexFunc(all, func(j jdk) bool { return s.buildsWith(j.feature()) }); i >= 0 {
		return all[i], nil
	} else if s.release < all[0].feature() {
		return all[0], nil // A profile may raise the release for it.
	}
	return jdk{}, fmt.Errorf("the project needs JDK %d and this machine has %s; install it", s.release, all[0].version)
}

// quickStart suits a JVM that lives for seconds.
const quickStart = "-XX:TieredStopAtLevel=1 -Duser.home=" + sandbox.Home

func (j jdk) access(machine *language.Machine) language.Access {
	access := language.Access{Path: []string{j.home + "/bin"}, Env: []string{"JAVA_HOME=" + j.home}}
	machine.Show(&access, j.home)
	return access
}

// installAccess spells the user's proxy as the JVM reads it.
func installAccess() language.Access {
	access := language.NetworkAccess()
	options := os.Getenv("JAVA_TOOL_OPTIONS")
	for _, name := range []string{"https_proxy", "HTTPS_PROXY"} {
		if proxy, err := url.Parse(os.Getenv(name)); err == nil && proxy.Port() != "" {
			options += fmt.Sprintf(" -Dhttps.proxyHost=%s -Dhttps.proxyPort=%s", proxy.Hostname(), proxy.Port())
		}
	}
	access.Set("JAVA_TOOL_OPTIONS", strings.TrimSpace(options))
	return access
}

// findTool shows Maven or Gradle, and returns whether the machine has it.
func (p *plan) findTool(ctx context.Context, machine *language.Machine, name string) bool {
	found := machine.Programs(ctx, name)
	if len(found) > 0 {
		machine.Show(&p.Known.Access, path.Dir(path.Dir(found[0])))
		p.Known.Access.Path = append(p.Known.Access.Path, path.Dir(found[0]))
	}
	return len(found) > 0
}
