package inside

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/grading"
	"github.com/fixmine/fixmine/internal/image"
	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/sandbox/inplace"
	"github.com/fixmine/fixmine/internal/testbed"
	"github.com/fixmine/fixmine/task"
)

// Grade grades the work tree as it is. in holds the task's bundle in base64. Grade writes a result line
// for each listed test to out, or nothing on an error. It first makes the calling script unreadable
// to the code under test, because the script contains the bundle and so the fix.
func Grade(ctx context.Context, script string, in io.Reader, out, log io.Writer) (resolved bool, err error) {
	box, err := inplace.Open()
	if err != nil {
		return false, err
	}
	bundle, err := image.ReadBundle(base64.NewDecoder(base64.StdEncoding, in))
	if err = errors.Join(err, os.Chown(script, 0, 0), os.Chmod(script, 0o700)); err != nil {
		return false, err
	}
	var printed testbed.Excerpt
	grade, err := judge(ctx, box, bundle, &printed)
	if err == nil && grade.Status == task.Errored {
		err = errors.New(grade.Detail)
	}
	if err != nil {
		fmt.Fprint(log, image.QuoteLog(printed.String()))
		return false, errors.New("grading failed:\n" + image.QuoteLog(err.Error()))
	}
	printEach(&printed, "", grade.Notes)
	printEach(&printed, "put back: ", grade.Restored)
	printEach(&printed, "fails with the real fix too: ", grade.Excused)
	fmt.Fprint(log, image.QuoteLog(fmt.Sprintf("%s\n%s %s", &printed, grade.Status, grade.Detail)))
	printResults(out, bundle.Task, grade)
	return grade.Status == task.Resolved, nil
}

// printResults counts no test as passed if the patch was unresolved for another reason than the tests that failed.
func printResults(out io.Writer, t task.Task, grade task.Grade) {
	failed := map[string]bool{}
	for _, test := range grade.Failed {
		failed[test.ID] = true
	}
	blamesTest := len(failed) > 0 && strings.HasSuffix(grade.Detail, grade.Failed[0].ID+": "+grade.Failed[0].Message)
	othersPassed := grade.Status == task.Resolved || blamesTest
	for _, id := range slices.Concat(t.FailToPass, t.PassToPass) {
		fmt.Fprintln(out, image.ResultLine(id, othersPassed && !failed[id]))
	}
}

func printEach(w io.Writer, prefix string, lines []string) {
	for _, line := range lines {
		fmt.Fprintln(w, prefix+line)
	}
}

func judge(ctx context.Context, box *inplace.Box, bundle image.Bundle, log io.Writer) (grade task.Grade, err error) {
	frozen, err := restore(&bundle)
	if err != nil {
		return grade, fmt.Errorf("%w; build the image from the same export as this script", err)
	}
	s, err := open(ctx, box, bundle, log)
	if err != nil {
		return grade, err
	}
	defer s.close()
	s.host.Adopt(frozen, inplace.Compiled)
	workspace, err := s.host.Plan(ctx, s.subject)
	if err != nil {
		return grade, err
	}
	patch, leftOut, err := workspace.Changes(ctx, language.TestbedDir, frozen)
	if err = errors.Join(err, workspace.Close()); err != nil {
		return grade, err
	}
	printEach(log, "left out, ", leftOut)
	putBack, err := box.Vacate()
	if err != nil {
		return grade, err
	}
	defer func() { err = errors.Join(err, putBack()) }()
	j, err := grading.For(ctx, s.host, s.subject, bundle.Settings)
	if err != nil {
		return grade, err
	}
	j.Thorough = true
	return j.Grade(ctx, patch, log), nil
}

// restore adds the snapshot that the image holds to the bundle. It also gives this process the variables
// that set-up had, so that it finds the same toolchain and no program in the agent's directories.
func restore(bundle *image.Bundle) (testbed.Frozen, error) {
	found, err := load[state](stateFile)
	if err != nil {
		return testbed.Frozen{}, err
	}
	os.Clearenv()
	if err := setEnv(found.Machine...); err != nil {
		return testbed.Frozen{}, err
	}
	if bundle.Base == nil {
		kept, err := readBundleFile(baseFile)
		if err != nil {
			return testbed.Frozen{}, err
		}
		bundle.Base = kept.Base
	}
	if bundle.Base == nil || bundle.Base.Record.Commit != bundle.Task.SealedCommit {
		return testbed.Frozen{}, errors.New("this image is another task's")
	}
	return load[testbed.Frozen](filesFile)
}
