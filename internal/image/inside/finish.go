package inside

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/sandbox/inplace"
)

const (
	// profile sets an agent's variables. once, which BASH_ENV names, does so unless a parent has.
	profile = inplace.Dir + "/env.sh"
	once    = inplace.Dir + "/env-once.sh"
	entered = "FIXMINE_ENTERED"
)

var (
	shellName = regexp.MustCompile(`^[A-Za-z_]\w*=`)
	// ofBuild matches the variables that an engine gives a build, and that are not the image's.
	ofBuild = regexp.MustCompile(`^(?i:\w+_proxy|HOSTNAME|OTEL_\w+|TRACE\w+)=`)
)

// Finish has every kind of shell start with an agent's variables, which a Dockerfile
// cannot set from what a step has found.
func Finish() error {
	box, err := inplace.Open()
	if err != nil {
		return err
	}
	found, err := load[state](stateFile)
	if err != nil {
		return err
	}
	found.Machine = slices.DeleteFunc(os.Environ(), ofBuild.MatchString)
	var script strings.Builder
	for _, pair := range found.agentEnv() {
		if name, value, _ := strings.Cut(pair, "="); shellName.MatchString(pair) {
			fmt.Fprintf(&script, "export %s=%s\n", name, language.Quote(value))
		}
	}
	fmt.Fprintf(&script, "[ ! -O %s ] || PATH=%s\n", inplace.Dir, language.Quote(found.rootPath()))
	return errors.Join(box.Finish(found.Hidden), save(stateFile, found),
		add(profile, script.String()), add(once, `[ -n "${`+entered+`-}" ] || . `+profile+"\n"),
		add("/etc/profile.d/zz-fixmine.sh", ". "+profile+"\n"), add("/etc/bash.bashrc", "\n. "+once+"\n"),
		// Some harnesses work as root, and the tree is another user's.
		add("/etc/gitconfig", "\n[safe]\n\tdirectory = "+language.TestbedDir+"\n"))
}

func (s state) agentEnv() []string {
	return append([]string{entered + "=1", "LANG=C.UTF-8", "TZ=UTC"}, s.Env...)
}

// rootPath has the directories that an agent can write to last, so that it cannot replace
// the programs that a harness runs as root.
func (s state) rootPath() string {
	var first, last []string
	for _, pair := range s.Env {
		if path, ok := strings.CutPrefix(pair, "PATH="); ok {
			last = filepath.SplitList(path)
		}
	}
	last = slices.DeleteFunc(last, func(dir string) bool {
		safe := filepath.IsAbs(dir) && !language.Paths(inplace.Work).Hold(dir)
		if safe {
			first = append(first, dir)
		}
		return safe
	})
	return strings.Join(append(first, last...), ":")
}

func add(path, text string) error {
	old, _ := os.ReadFile(path) // It need not exist.
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, append(old, text...), 0o644))
}
