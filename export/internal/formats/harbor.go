package formats

import (
	"cmp"
	"errors"
	"path"

	"github.com/pelletier/go-toml/v2"

	"github.com/fixmine/fixmine/internal/sandbox/inplace"
	"github.com/fixmine/fixmine/internal/testbed"
)

const (
	// agentSeconds is the default of `fixmine run`.
	agentSeconds = 30 * 60
	// gradingRuns is how many test runs of the longest kind one grade is given time for.
	gradingRuns = 4
)

// rewardEnd follows the grader. The agent could write to that directory, so it is emptied first. Any status
// but those two is a fault of the machine, and leaves Harbor without a reward.
const rewardEnd = `status=$?
rm -rf /logs/verifier/reward.txt /logs/verifier/reward.json
case $status in
0) echo 1 >/logs/verifier/reward.txt ;;
3) echo 0 >/logs/verifier/reward.txt ;;
*) exit $status ;;
esac
`

const (
	solve          = "#!/bin/bash\nset -e\ncd /testbed\ngit apply --whitespace=nowarn /solution/gold.patch\n"
	composeOffline = "services:\n  main:\n    network_mode: none\n"
)

type harborTask struct {
	SchemaVersion string `toml:"schema_version"`
	Metadata      struct {
		Repo       string   `toml:"repo"`
		Language   string   `toml:"language"`
		Kind       string   `toml:"category"`
		Difficulty string   `toml:"difficulty,omitempty"`
		License    string   `toml:"license,omitempty"`
		CreatedAt  string   `toml:"created_at"`
		Flags      []string `toml:"tags"`
		Subsets    []string `toml:"subsets"`
	} `toml:"metadata"`
	Agent       harborPhase `toml:"agent"`
	Verifier    harborPhase `toml:"verifier"`
	Environment struct {
		NetworkMode  string  `toml:"network_mode,omitempty"`
		Image        string  `toml:"docker_image,omitempty"`
		BuildSeconds float64 `toml:"build_timeout_sec"`
	} `toml:"environment"`
}

type harborPhase struct {
	User    string  `toml:"user"`
	Seconds float64 `toml:"timeout_sec"`
}

// harbor is a directory for each task. The agent is not root there, since it is graded in the container that it has worked in.
type harbor struct {
	out  *folder
	opts Options
}

func (*harbor) context(id string) string { return path.Join(id, "environment") }

func (h *harbor) add(it item) error {
	in := func(name string) string { return path.Join(it.InstanceID, name) }
	grading := gradingRuns * cmp.Or(it.kit.Settings.TimeoutSeconds, testbed.DefaultTimeout.Seconds())
	t := harborTask{SchemaVersion: "1.4", Agent: harborPhase{inplace.User, agentSeconds}, Verifier: harborPhase{"root", grading}}
	m := &t.Metadata
	m.Repo = it.Repo
	m.Language = it.Language
	m.Kind = it.Kind
	m.Difficulty = it.Difficulty
	m.License = it.License
	m.CreatedAt = it.CreatedAt
	m.Flags = it.Flags
	m.Subsets = it.Subsets
	t.Environment.BuildSeconds = grading + cmp.Or(it.kit.Settings.InstallTimeoutSeconds, testbed.DefaultInstallTimeout.Seconds())
	if h.opts.BuildImages || h.opts.ImagePrefix != "" {
		t.Environment.Image = it.image.name
	}
	var err error
	if h.opts.ComposeOffline {
		err = h.out.write(in("environment/docker-compose.yaml"), composeOffline)
	} else {
		t.Environment.NetworkMode = "no-network"
	}
	config, configErr := toml.Marshal(t)
	return errors.Join(err, configErr, h.out.writeBytes(in("task.toml"), config, 0o644), h.out.write(in("instruction.md"), it.prompt),
		h.out.write(in("solution/gold.patch"), it.Patch), h.out.writeBytes(in("solution/solve.sh"), []byte(solve), 0o755),
		h.out.writeBytes(in("tests/test.sh"), []byte("#!/bin/bash\nPATH=/usr/bin:/bin\n"+gradeCommand(it, "")+rewardEnd), 0o700))
}

func (*harbor) finish() error { return nil }
