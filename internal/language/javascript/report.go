package javascript

import (
	"encoding/json"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
)

var (
	colour = regexp.MustCompile("\x1b\\[[0-9;]*m")
	// workerDied is all that Jest says of a file whose process ended.
	workerDied = regexp.MustCompile(`Jest worker encountered|A jest worker process`)
)

// fileResult is a file in Jest's report, which Vitest writes too.
type fileResult struct {
	Name, Status, Message string
	AssertionResults      []testResult
	// project is the one of the runner's own projects that ran the file, if that is known.
	project string
}

type testResult struct {
	AncestorTitles, FailureMessages []string
	Title, Status                   string
	Invocations                     int
}

// readJSON reads a report, and the list of its files' projects that may follow it.
func readJSON(r io.Reader) ([]fileResult, error) {
	var whole struct{ TestResults []fileResult }
	decoder := json.NewDecoder(r)
	if err := decoder.Decode(&whole); err != nil {
		return nil, err
	}
	files := whole.TestResults
	var projects []string
	if decoder.Decode(&projects) == nil && len(projects) == len(files) {
		for i, project := range projects {
			files[i].project = project
		}
	}
	return files, nil
}

func repeatsFile(files []fileResult) bool {
	names := map[string]bool{}
	for _, file := range files {
		names[file.Name] = true
	}
	return len(names) < len(files)
}

// reportOf numbers the tests of a file that several projects run by the projects'
// names. Where those are the same, nothing tells the runs apart, and the worse counts.
func reportOf(files []fileResult, root string) *language.Report {
	byProject := map[string]*language.Report{}
	for _, file := range files {
		if byProject[file.project] == nil {
			byProject[file.project] = language.NewReport()
		}
		file.record(strings.TrimPrefix(file.Name, root+"/"), byProject[file.project])
	}
	var reports []*language.Report
	for _, project := range slices.Sorted(maps.Keys(byProject)) {
		reports = append(reports, byProject[project])
	}
	return language.Join(reports)
}

func (f fileResult) record(unit string, report *language.Report) {
	if message := colour.ReplaceAllString(f.Message, ""); workerDied.MatchString(message) {
		report.Crashed[unit] = true
	} else if f.Status == "failed" && len(f.AssertionResults) == 0 {
		report.Broken[unit] = message
	}
	var entries []language.Entry
	twins := language.Twins{}
	for _, test := range f.AssertionResults {
		name := strings.TrimPrefix(strings.Join(append(test.AncestorTitles, test.Title), " > "), " > ")
		entries = append(entries, language.Entry{ID: twins.Distinct(unit + "::" + name), Result: test.result()})
	}
	report.RecordAll(entries)
}

func (t testResult) result() language.Result {
	switch {
	// A test that needed a retry has failed.
	case t.Status == "failed" || t.Invocations > 1 || len(t.FailureMessages) > 0:
		message := colour.ReplaceAllString(strings.Join(t.FailureMessages, "\n"), "")
		return language.Result{Outcome: language.Failed, Message: message}
	case t.Status == "passed":
		return language.Result{Outcome: language.Passed}
	default:
		return language.Result{Outcome: language.Skipped}
	}
}
