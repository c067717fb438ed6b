package formats

import (
	"bytes"
	"path"

	"github.com/parquet-go/parquet-go"
	"go.yaml.in/yaml/v3"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/image"
)

const (
	split       = "test"
	datasetName = "fixmine/tasks"
	// rowGroupSize bounds the memory that the scripts of a Parquet file take.
	rowGroupSize = 32 << 20
)

const evalStart = "#!/bin/bash\nset -uxo pipefail\n{ set +x; } 2>/dev/null; exec 2>&1; PATH=/usr/bin:/bin\n"

// evalEnd ends eval.sh. The results are printed after the grader has exited, and from a file
// that only root can write, so nothing else gets between the markers. SWE-bench takes the exit
// status from the line before the last marker.
const evalEnd = `status=$?
[ -s /eval.results ] || echo '>>>>> Tests Errored'
echo '>>>>> Start Test Output'
cat /eval.results; rm -f /eval.results; (exit $status)
echo '>>>>> End Test Output'
`

// facts are the columns that task.yaml has too. image_assets is left out, because
// SWE-bench has a column of that name with another meaning.
type facts struct {
	Repo                   string   `parquet:"repo" yaml:"repo"`
	InstanceID             string   `parquet:"instance_id" yaml:"instance_id"`
	BaseCommit             string   `parquet:"base_commit" yaml:"base_commit"`
	CreatedAt              string   `parquet:"created_at" yaml:"created_at"`
	Version                string   `parquet:"version" yaml:"version"`
	EnvironmentSetupCommit string   `parquet:"environment_setup_commit" yaml:"environment_setup_commit"`
	Image                  string   `parquet:"image" yaml:"image"`
	LogParser              string   `parquet:"log_parser" yaml:"log_parser"`
	EvalType               string   `parquet:"eval_type" yaml:"eval_type"`
	SealedCommit           string   `parquet:"sealed_commit" yaml:"sealed_commit"`
	LandedAt               string   `parquet:"landed_at" yaml:"landed_at"`
	Language               string   `parquet:"language" yaml:"language"`
	License                string   `parquet:"license" yaml:"license"`
	Kind                   string   `parquet:"kind" yaml:"kind"`
	Difficulty             string   `parquet:"difficulty" yaml:"difficulty"`
	Interface              string   `parquet:"interface" yaml:"interface"`
	Flags                  []string `parquet:"flags,list" yaml:"flags"`
	Subsets                []string `parquet:"subsets,list" yaml:"subsets"`
}

// row is a row of the Parquet file. Its test lists are JSON strings, which every release of SWE-bench reads.
type row struct {
	facts
	Patch            string `parquet:"patch"`
	TestPatch        string `parquet:"test_patch"`
	ProblemStatement string `parquet:"problem_statement"`
	HintsText        string `parquet:"hints_text"`
	FailToPass       string `parquet:"FAIL_TO_PASS"`
	PassToPass       string `parquet:"PASS_TO_PASS"`
	EvalScript       string `parquet:"eval_script"`
}

// sweBench writes a SWE-bench task repository, and the same tasks as one Parquet file.
type sweBench struct {
	out      *directory
	file     bytes.Buffer
	rows     *parquet.GenericWriter[row]
	buffered int
}

func newSWEBench(out *directory, _ ImageOptions) layout {
	s := &sweBench{out: out}
	long := []string{"patch", "test_patch", "problem_statement", "hints_text", "FAIL_TO_PASS", "PASS_TO_PASS", "eval_script"}
	s.rows = parquet.NewGenericWriter[row](&s.file, dataset.ParquetOptions(long...)...)
	return s
}

func (*sweBench) contextDir(id string) string { return path.Join("tasks", id) }

func (s *sweBench) add(it item) {
	failToPass := escapeIDs(it.FailToPass)
	passToPass := escapeIDs(it.PassToPass)
	r := row{
		facts: facts{
			Repo: it.Repo, InstanceID: it.InstanceID, BaseCommit: it.BaseCommit, CreatedAt: it.CreatedAt,
			Version: it.Version, EnvironmentSetupCommit: it.EnvironmentSetupCommit, Image: it.image.name,
			LogParser: "parse_log_pytest_v2", EvalType: "pass_and_fail", SealedCommit: it.SealedCommit,
			LandedAt: it.LandedAt, Language: it.Language, License: it.License, Kind: it.Kind,
			Difficulty: it.Difficulty, Interface: it.Interface, Flags: it.Flags, Subsets: it.Subsets,
		},
		Patch: it.Patch, TestPatch: it.TestPatch, ProblemStatement: it.ProblemStatement, HintsText: it.HintsText,
		FailToPass: asJSON(failToPass, ""), PassToPass: asJSON(passToPass, ""),
		EvalScript: evalStart + gradeCommand(it, " >/eval.results") + evalEnd,
	}
	_, err := s.rows.Write([]row{r})
	s.out.fail(err)
	s.buffered += len(r.EvalScript)
	if s.buffered >= rowGroupSize {
		s.buffered = 0
		s.out.fail(s.rows.Flush())
	}

	in := func(name string) string { return path.Join(it.image.contextDir, name) }
	r.Image = imageName("", it.InstanceID) // SWE-bench's check of a task repository allows no other name.
	meta, err := taskYAML(r.facts)
	s.out.fail(err)
	s.out.write(in("task.yaml"), meta)
	s.out.write(in("tests.json"), asJSON(map[string][]string{"FAIL_TO_PASS": failToPass, "PASS_TO_PASS": passToPass}, " ")+"\n")
	s.out.write(in("problem_statement.md"), r.ProblemStatement)
	s.out.write(in("gold.patch"), r.Patch)
	s.out.write(in("test.patch"), r.TestPatch)
	s.out.write(in("eval.sh"), r.EvalScript)
	if r.HintsText != "" {
		s.out.write(in("hints.md"), r.HintsText)
	}
}

func (s *sweBench) finish() {
	s.out.fail(s.rows.Close())
	s.out.write(split+".parquet", s.file.String())
	s.out.write("sweb.yaml", "datasets: ["+datasetName+"]\nsplits: ["+split+"]\n")
}

func escapeIDs(ids []string) []string {
	escaped := []string{}
	for _, id := range ids {
		escaped = append(escaped, image.EscapeID(id))
	}
	return escaped
}

// taskYAML quotes every value, because PyYAML follows YAML 1.1, which reads more bare words as numbers and dates.
func taskYAML(f facts) (string, error) {
	value := struct {
		Facts    facts    `yaml:",inline"`
		Split    string   `yaml:"split"`
		Datasets []string `yaml:"datasets"`
	}{f, split, []string{datasetName}}
	var document yaml.Node
	if err := document.Encode(value); err != nil {
		return "", err
	}
	for i := 1; i < len(document.Content); i += 2 {
		for _, node := range append(document.Content[i].Content, document.Content[i]) {
			if node.Kind == yaml.ScalarNode {
				node.Style = yaml.DoubleQuotedStyle
			}
		}
	}
	text, err := yaml.Marshal(&document)
	return string(text), err
}
