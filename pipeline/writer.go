package pipeline

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"
	"mvdan.cc/sh/v3/syntax"

	"github.com/fixmine/fixmine/configs"
	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/statement"
	"github.com/fixmine/fixmine/task"
)

const writerTimeout = 10 * time.Minute

// writerName records a command by its programs and a digest. Its words may hold
// a key or a local path.
func writerName(command string) string {
	var programs []string
	if script, err := syntax.NewParser().Parse(strings.NewReader(command), ""); err == nil {
		for node := range syntax.Preorder(script) {
			if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 && call.Args[0].Lit() != "" {
				programs = append(programs, path.Base(call.Args[0].Lit()))
			}
		}
	}
	return strings.TrimSpace(strings.Join(programs, " ") + " #" + cache.Key(command)[:12])
}

// recordWriter stores the name of a writer that the caller has given or unset.
func (j *job) recordWriter() error {
	name := j.state.Settings.Writer
	if slices.Contains(j.Unset, "writer") {
		name = ""
	}
	if j.Writer != "" {
		name = writerName(j.Writer)
	}
	if name == j.state.Settings.Writer {
		return nil
	}
	j.state.Settings.Writer = name
	if j.mined == nil {
		return nil
	}
	return j.saveState(j.mined.Changes())
}

// write has the dataset's writer give the tasks their statements. It runs the command only when this call
// was given it. A new task is held back without that, and in a refreshed dataset also where the command fails.
func (j *job) write(ctx context.Context, edits edits) error {
	if j.state.Settings.Writer == "" {
		return nil
	}
	open, err := j.unwritten(edits)
	if err != nil {
		return err
	}
	unwritten, err := j.runWriters(ctx, open)
	if err != nil || j.Writer != "" && !j.state.Live {
		return err
	}
	r := j.result
	r.rows = slices.DeleteFunc(r.rows, func(e *entry) bool {
		if !unwritten[e] || j.past.byKey[keyOf(e.Dropped)] != nil {
			return false
		}
		e.drop(task.NotTried, heldForText)
		r.Dropped = append(r.Dropped, e.Dropped)
		return true
	})
	r.sort(j.past)
	return nil
}

// unwritten are the tasks that should have a statement from the writer and lack it. An exported one comes
// with its verdict, as far as the writer is told of that.
func (j *job) unwritten(edits edits) (map[*entry]*task.Verdict, error) {
	name := j.state.Settings.Writer
	shelves := newCursors(j.past.datasets)
	defer shelves.stop()
	open := map[*entry]*task.Verdict{}
	for _, e := range j.result.rows {
		_, hasFile := edits.statements[e.InstanceID]
		isWritten := e.statementSource == task.SourceWriter && name == j.past.settings.Writer && !j.Restate
		if hasFile || e.shelved > 0 && (isWritten || !j.mayRestate(e, edits)) {
			continue
		}
		change, err := j.change(cmp.Or(e.twin, e))
		if err != nil {
			return nil, err
		}
		_, found, err := j.store().Statements().Written(name, change.Task)
		if err != nil {
			return nil, err
		}
		if found || e.shelved > 0 && j.isSpared(e) {
			continue
		}
		open[e] = nil
		if e.shelved > 0 {
			t, err := shelves.find(e.shelved-1, e.InstanceID)
			if err != nil {
				return nil, err
			}
			open[e] = &task.Verdict{FailToPass: t.AllFailToPass(), Environment: task.Environment{Language: t.Language}}
		}
	}
	return open, nil
}

// writerInput is a task with its mined statement.
func (j *job) writerInput(e *entry, verdict *task.Verdict) (task.Task, error) {
	if verdict == nil {
		return j.judged(e)
	}
	change, err := j.change(e.twin)
	return verdict.Complete(change.Task), err
}

func (j *job) runWriters(ctx context.Context, open map[*entry]*task.Verdict) (unwritten map[*entry]bool, _ error) {
	unwritten = map[*entry]bool{}
	for e := range open {
		unwritten[e] = true
	}
	if len(open) == 0 {
		return nil, nil
	} else if j.Writer == "" {
		j.warn("%d tasks have no statement from the writer yet; pass --writer again", len(open))
		return unwritten, nil
	}
	progress := task.Progress{Stage: "write", Total: len(open)}
	progress.Send(j.Progress)
	var mu sync.Mutex
	var failures []error
	var group errgroup.Group
	group.SetLimit(cmp.Or(max(j.Jobs, 0), runtime.GOMAXPROCS(0)))
	for _, e := range j.result.rows {
		verdict, isOpen := open[e]
		if !isOpen {
			continue
		}
		group.Go(func() error {
			t, err := j.writerInput(e, verdict)
			if err != nil {
				return err
			}
			text, err := runWriter(ctx, j.Writer, t)
			mu.Lock()
			defer mu.Unlock()
			if ctx.Err() != nil {
				return ctx.Err()
			} else if err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", t.InstanceID, err))
				progress.Step(t.InstanceID, "failed").Send(j.Progress)
				return nil
			}
			delete(unwritten, e)
			progress.Step(t.InstanceID, "written").Send(j.Progress)
			return j.store().Statements().SaveWritten(j.state.Settings.Writer, t, text)
		})
	}
	err := group.Wait()
	if err == nil && len(failures) > 0 {
		j.warn("the writer failed on %d tasks, which a later run tries again; on %v", len(failures), failures[0])
	}
	return unwritten, err
}

// runWriter runs on the host: the command is the user's own.
func runWriter(ctx context.Context, command string, t task.Task) (string, error) {
	t.PassToPass = []string{}
	t.Environment = "" // They are long, and say nothing of the problem.
	input, err := json.Marshal(t)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, writerTimeout)
	defer cancel()
	var stdout, stderr capped
	cmd := exec.CommandContext(ctx, "sh", "-c", command)
	cmd.Env = append(os.Environ(), "FIXMINE_WRITER_PROMPT="+configs.WriterPrompt)
	cmd.Stdin = bytes.NewReader(append(input, '\n'))
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.WaitDelay = time.Second
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	err = cmd.Run()
	clues := statement.Clues{Keys: []string{t.InstanceID[strings.LastIndex(t.InstanceID, "-")+1:]}, Commits: []string{t.FixCommit, t.BaseCommit}}
	for _, address := range t.IssueURLs {
		clues.Keys = append(clues.Keys, path.Base(address))
	}
	text := statement.WithoutClues(strings.ReplaceAll(string(stdout), t.InstanceID, ""), clues)
	switch {
	case len(stdout) > maxStatement:
		return "", fmt.Errorf("it printed more than %d MiB", maxStatement>>20)
	case ctx.Err() != nil:
		return "", fmt.Errorf("it ran for more than %v", writerTimeout)
	case err != nil:
		said := strings.TrimSpace(string(stderr))
		return "", fmt.Errorf("%w: %.300s", err, said[strings.LastIndex(said, "\n")+1:])
	case text == "" || !utf8.ValidString(text):
		return "", errors.New("it printed no UTF-8 text")
	}
	return text, nil
}

// capped refuses more once it is past the size of a statement.
type capped []byte

func (c *capped) Write(data []byte) (int, error) {
	if len(*c) > maxStatement {
		return 0, errors.New("too much output")
	}
	*c = append(*c, data...)
	return len(data), nil
}
