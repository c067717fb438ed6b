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

// Grade judges the tree as it stands, by the kit that in holds in base64. It writes a
// line for each listed test to out, and nothing there on an error. The task's script
// is closed to the patch first, since it holds the fix.
func Grade(ctx context.Context, script string, in io.Reader, out, log io.Writer) (resolved bool, err error) {
	box, err := inplace.Open()
	if err != nil {
		return false, err
	}
	k, err := image.ReadBundle(base64.NewDecoder(base64.StdEncoding, in))
	if err = errors.Join(err, os.Chown(script, 0, 0), os.Chmod(script, 0o700)); err != nil {
		return false, err
	}
	var printed testbed.Excerpt
	grade, err := judge(ctx, box, k, &printed)
	if err == nil && grade.Status == task.Errored {
		err = errors.New(grade.Detail)
	}
	if err != nil {
		fmt.Fprint(log, image.QuoteLog(printed.String()))
		return false, errors.New("grading failed:\n" + image.QuoteLog(err.Error()))
	}
	for _, note := range slices.Concat(grade.Notes, prefixed("put back: ", grade.Restored), prefixed("fails with the real fix too: ", grade.Excused)) {
		fmt.Fprintln(&printed, note)
	}
	fmt.Fprint(log, image.QuoteLog(fmt.Sprintf("%s\n%s %s", &printed, grade.Status, grade.Detail)))
	failed := map[string]bool{}
	for _, test := range grade.Failed {
		failed[test.ID] = true
	}
	// Where it is not known which tests failed, none counts as passed.
	resolved = grade.Status == task.Resolved
	known := resolved || len(failed) > 0 && strings.HasSuffix(grade.Detail, grade.Failed[0].ID+": "+grade.Failed[0].Message)
	for _, id := range slices.Concat(k.Task.FailToPass, k.Task.PassToPass) {
		fmt.Fprintln(out, image.ResultLine(id, known && !failed[id]))
	}
	return resolved, nil
}

func prefixed(prefix string, texts []string) (lines []string) {
	for _, text := range texts {
		lines = append(lines, prefix+text)
	}
	return lines
}

func judge(ctx context.Context, box *inplace.Box, k image.Bundle, log io.Writer) (grade task.Grade, err error) {
	frozen, err := restore(&k)
	if err != nil {
		return grade, fmt.Errorf("%w; build the image from the same export as this script", err)
	}
	s, err := open(ctx, box, k, log)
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
	for _, line := range prefixed("left out, ", leftOut) {
		fmt.Fprintln(log, line)
	}
	putBack, err := box.Vacate()
	if err != nil {
		return grade, err
	}
	defer func() { err = errors.Join(err, putBack()) }()
	j, err := grading.For(ctx, s.host, s.subject, k.Settings)
	if err != nil {
		return grade, err
	}
	j.Thorough = true
	return j.Grade(ctx, patch, log), nil
}

// restore completes the kit from the image, and gives this process the variables
// that set-up had, so that it finds the same toolchain and none in the agent's directories.
func restore(k *image.Bundle) (frozen testbed.Frozen, err error) {
	found, err := load[state](stateFile)
	if err != nil {
		return frozen, err
	}
	os.Clearenv()
	for _, pair := range found.Machine {
		name, value, _ := strings.Cut(pair, "=")
		err = errors.Join(err, os.Setenv(name, value))
	}
	if k.Base == nil && err == nil {
		var kept image.Bundle
		kept, err = readKit(baseFile)
		k.Base = kept.Base
	}
	if err != nil {
		return frozen, err
	} else if k.Base == nil || k.Base.Record.Commit != k.Task.SealedCommit {
		return frozen, errors.New("this image is another task's")
	}
	return load[testbed.Frozen](filesFile)
}
