package javascript

import (
	"encoding/json"
	"io"
	"regexp"
	"strings"

	"github.com/fixmine/fixmine/internal/toolchain"
)

var (
	colour = regexp.MustCompile("\x1b\\[[0-9;]*m")
	// workerDied is all that Jest says of a file whose process ended.
	workerDied = regexp.MustCompile(`Jest worker encountered|A jest worker process`)
)

// readJSON reads Jest's report, which Vitest writes too.
func readJSON(r io.Reader, root string, report *toolchain.Report) error {
	var whole struct {
		TestResults []struct {
			Name, Status, Message string
			AssertionResults      []struct {
				AncestorTitles, FailureMessages []string
				Title, Status                   string
				Invocations                     int
			}
		}
	}
	if err := json.NewDecoder(r).Decode(&whole); err != nil {
		return err
	}
	for _, file := range whole.TestResults {
		unit, twins := strings.TrimPrefix(file.Name, root+"/"), toolchain.Twins{}
		if message := colour.ReplaceAllString(file.Message, ""); workerDied.MatchString(message) {
			report.Crashed[unit] = true
		} else if file.Status == "failed" && len(file.AssertionResults) == 0 {
			report.Broken[unit] = message
		}
		for _, test := range file.AssertionResults {
			id := twins.Distinct(unit + "::" + strings.TrimPrefix(strings.Join(append(test.AncestorTitles, test.Title), " > "), " > "))
			switch {
			// A test that needed a retry has failed.
			case test.Status == "failed" || test.Invocations > 1 || len(test.FailureMessages) > 0:
				report.Record(id, toolchain.Failed, colour.ReplaceAllString(strings.Join(test.FailureMessages, "\n"), ""))
			case test.Status == "passed":
				report.Record(id, toolchain.Passed, "")
			default:
				report.Record(id, toolchain.Skipped, "")
			}
		}
	}
	return nil
}
