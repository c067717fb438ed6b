// Package languages runs small histories through the whole pipeline, with real
// git, the real sandbox and real test runners. Each subpackage holds the
// histories of one toolchain, and so passes the same conformance suite.
//
// A scenario is a txtar file. Its comment is a [Scenario] in YAML. The files
// under base/ make the first commit, and those under fix/ change it.
package languages

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"go.yaml.in/yaml/v3"

	"github.com/fixmine/fixmine/internal/config"
	"github.com/fixmine/fixmine/internal/testutil/gittest"
	"github.com/fixmine/fixmine/task"
)

// Scenario is one change, and what must become of it.
type Scenario struct {
	// Needs names programs without which the scenario is skipped.
	Needs []string `yaml:"needs"`
	// Config is the content of a config file.
	Config yaml.Node `yaml:"config"`
	// Day is when the change lands, if that matters.
	Day time.Time `yaml:"day"`
	// Elsewhere has the task verified with new caches, and so from its record alone.
	Elsewhere bool `yaml:"elsewhere"`
	// Tag names the base, and Remove lists the files that the fix deletes.
	Tag    string   `yaml:"tag"`
	Remove []string `yaml:"remove"`

	// Reason is empty for a task. Detail is a part of the reason's detail.
	Reason task.Reason `yaml:"reason"`
	Detail string      `yaml:"detail"`
	// FailToPass, PassToPass and Flags are the task's whole lists, but for the flags of fairness.
	FailToPass []string `yaml:"fail_to_pass"`
	PassToPass []string `yaml:"pass_to_pass"`
	Flags      []string `yaml:"flags"`
	// Shared holds ids that stand for several tests, of which the fix mends some. A stored task may list them.
	Shared []string `yaml:"shared"`
	// Skipped and Failing count the tests that do so on both sides.
	Skipped int `yaml:"skipped"`
	Failing int `yaml:"failing"`
	// Environment holds parts of the task's environment column.
	Environment []string `yaml:"environment"`
	// LogLacks is a command that must not have been run.
	LogLacks string `yaml:"log_lacks"`
	// Graded has the fix and the empty patch graded, in place of verifying the task.
	Graded bool `yaml:"graded"`
	// Agent is a shell script that must succeed in the sandbox that an agent gets.
	// What it prints must not hold the task's id or its commits.
	Agent string `yaml:"agent"`

	name, fixCommit string
	base, fix       gittest.Files
}

func read(t *testing.T, path string) *Scenario {
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	s := &Scenario{name: strings.TrimSuffix(filepath.Base(path), ".txtar"), base: gittest.Files{}, fix: gittest.Files{}}
	decoder := yaml.NewDecoder(bytes.NewReader(archive.Comment))
	decoder.KnownFields(true)
	if err := decoder.Decode(s); err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	for _, file := range archive.Files {
		side, name, _ := strings.Cut(file.Name, "/")
		files, ok := map[string]gittest.Files{"base": s.base, "fix": s.fix}[side]
		if !ok {
			t.Fatalf("%s: %s is under neither base/ nor fix/", path, file.Name)
		}
		files[name] = string(file.Data)
	}
	return s
}

// commit puts the scenario on a branch of its own, with no parent.
func (s *Scenario) commit(repo *gittest.Repo) {
	if now := repo.Now; !s.Day.IsZero() {
		repo.Now = s.Day
		defer func() { repo.Now = now }()
	}
	repo.Git("switch", "--quiet", "--orphan", s.name)
	repo.Commit("Start", s.base)
	if s.Tag != "" {
		repo.Git("tag", s.Tag)
	}
	if len(s.Remove) > 0 {
		repo.Git(append([]string{"rm", "--quiet", "-r", "--"}, s.Remove...)...)
	}
	s.fixCommit = repo.Commit("Fix the reported fault", s.fix)
}

func (s *Scenario) settings(t *testing.T) config.Config {
	var settings config.Config
	if !s.Config.IsZero() {
		path := filepath.Join(t.TempDir(), "config.yaml")
		text, err := yaml.Marshal(&s.Config)
		if err == nil {
			err = os.WriteFile(path, text, 0o644)
		}
		if err == nil {
			settings, err = config.Load(path)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	settings.Repo = "acme/app"
	settings.Ref = s.name
	settings.Since = "2010-01-01"
	return settings
}
