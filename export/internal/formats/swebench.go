package formats

import (
	"bytes"
	"encoding/json"
	"errors"
	"path"

	"github.com/parquet-go/parquet-go"
	"go.yaml.in/yaml/v3"

	"github.com/fixmine/fixmine/internal/image"
)

const (
	split       = "test"
	datasetName = "fixmine/tasks"
	// rowGroupSize bounds the memory that the scripts of a Parquet file take.
	rowGroupSize = 32 << 20
)

// evalEnd follows the grader. Results are printed after it has ended, and from a
// file of root's, so nothing else is between the markers. The harness takes the
// status of the line before the last marker.
const evalEnd = `status=$?
[ -s /eval.results ] || echo '>>>>> Tests Errored'
echo '>>>>> Start Test Output'
cat /eval.results; rm -f /eval.results; (exit $status)
echo '>>>>> End Test Output'
`

// facts are the columns that task.yaml has too. The harness takes image_assets for
// something else, so that one is left out.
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

// row has its test lists as JSON, which old and new readers take.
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

// sweBench is a task repository with the same tasks as a Parquet file.
type sweBench struct {
	out      *folder
	file     bytes.Buffer
	rows     *parquet.GenericWriter[row]
	buffered int
}

func newSWEBench(out *folder) *sweBench {
	s := &sweBench{out: out}
	// These are the dataset's own choices: the same bytes everywhere, and for every reader.
	options := []parquet.WriterOption{parquet.Compression(&parquet.Zstd), parquet.DefaultEncodingFor(parquet.ByteArray, &parquet.Plain),
		parquet.DataPageVersion(1), parquet.CreatedBy("fixmine", "1", "format"), parquet.DataPageStatistics(false)}
	for _, long := range []string{"patch", "test_patch", "problem_statement", "hints_text", "FAIL_TO_PASS", "PASS_TO_PASS", "eval_script"} {
		options = append(options, parquet.SkipPageBounds(long))
	}
	s.rows = parquet.NewGenericWriter[row](&s.file, options...)
	return s
}

func (*sweBench) context(id string) string { return path.Join("tasks", id) }

func (s *sweBench) add(it item) error {
	tests := struct {
		FailToPass []string `json:"FAIL_TO_PASS"`
		PassToPass []string `json:"PASS_TO_PASS"`
	}{printed(it.FailToPass), printed(it.PassToPass)}
	r := row{facts{
		it.Repo, it.InstanceID, it.BaseCommit, it.CreatedAt, it.Version, it.EnvironmentSetupCommit, it.image.name, "parse_log_pytest_v2", "pass_and_fail",
		it.SealedCommit, it.LandedAt, it.Language, it.License, it.Kind, it.Difficulty, it.Interface, it.Flags, it.Subsets,
	}, it.Patch, it.TestPatch, it.ProblemStatement, it.HintsText, asJSON(tests.FailToPass, ""), asJSON(tests.PassToPass, ""),
		"#!/bin/bash\nset -uxo pipefail\n{ set +x; } 2>/dev/null; exec 2>&1; PATH=/usr/bin:/bin\n" + gradeCommand(it, " >/eval.results") + evalEnd}
	_, err := s.rows.Write([]row{r})
	if s.buffered += len(r.EvalScript); err == nil && s.buffered >= rowGroupSize {
		s.buffered, err = 0, s.rows.Flush()
	}
	r.Image = imageName("", it.InstanceID) // A task repository's check allows no other name.
	meta, metaErr := quotedYAML(struct {
		Facts    facts    `yaml:",inline"`
		Split    string   `yaml:"split"`
		Datasets []string `yaml:"datasets"`
	}{r.facts, split, []string{datasetName}})
	files := map[string]string{"task.yaml": meta, "tests.json": asJSON(tests, " ") + "\n", "problem_statement.md": r.ProblemStatement,
		"gold.patch": r.Patch, "test.patch": r.TestPatch, "eval.sh": r.EvalScript}
	if r.HintsText != "" {
		files["hints.md"] = r.HintsText
	}
	for name, text := range files {
		err = errors.Join(err, s.out.write(path.Join(it.image.context, name), text))
	}
	return errors.Join(err, metaErr)
}

func (s *sweBench) finish() error {
	return errors.Join(s.rows.Close(), s.out.writeBytes(split+".parquet", s.file.Bytes(), 0o644),
		s.out.write("sweb.yaml", "datasets: ["+datasetName+"]\nsplits: ["+split+"]\n"))
}

func printed(ids []string) []string {
	all := []string{}
	for _, id := range ids {
		all = append(all, image.Printed(id))
	}
	return all
}

func asJSON[T any](value T, indent string) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(value) // It has only text.
	return string(bytes.TrimSpace(text.Bytes()))
}

// quotedYAML quotes every value of a flat map, since Python's older YAML takes more plain words for numbers and dates.
func quotedYAML[T any](value T) (string, error) {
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
