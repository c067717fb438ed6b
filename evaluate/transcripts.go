package evaluate

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/evaluate/internal/audit"
	"github.com/fixmine/fixmine/evaluate/internal/transcript"
	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/disk"
	"github.com/fixmine/fixmine/internal/leak"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

// TranscriptOptions configure [AuditTranscripts].
type TranscriptOptions struct {
	// Files are transcripts of the presets' agents, or ATIF. They may be gzipped.
	Files []string
	// Tasks, if set, is a dataset's directory or a Parquet or JSON Lines file of SWE-bench's rows.
	// With a task's date and fix, an attempt can be told from a retrieval.
	Tasks string
	// ID names the task. The default is the id in the transcript, or in its path.
	ID string
	// Model is the one that was asked for. The default is what the transcript says.
	Model  string
	Models map[string]task.Model
}

// AuditedTranscript is what the audit has found in one file.
type AuditedTranscript struct {
	File       string         `json:"file"`
	Format     string         `json:"format"`
	InstanceID string         `json:"instance_id"`
	Steps      int            `json:"steps"`
	Findings   []task.Finding `json:"findings"`
	Remarks    []string       `json:"remarks"`
}

const maxTranscript = 512 << 20

// instanceID is how SWE-bench and fixmine name a task.
var instanceID = regexp.MustCompile(`([A-Za-z0-9][\w.-]*?)__(\w[\w.-]*?)-(?:[0-9a-f]{12}|\d+)(?:\b|_)`)

// AuditTranscripts audits the records of trials that were made elsewhere.
func AuditTranscripts(ctx context.Context, opts TranscriptOptions) ([]AuditedTranscript, error) {
	rows, err := readRows(opts.Tasks)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []AuditedTranscript
	for _, file := range opts.Files {
		audited, err := auditTranscript(ctx, file, rows, opts)
		if err != nil {
			return nil, err
		}
		all = append(all, audited)
	}
	return all, nil
}

func auditTranscript(ctx context.Context, file string, rows *dataset.Spool, opts TranscriptOptions) (AuditedTranscript, error) {
	text, err := disk.OpenText(file, maxTranscript)
	if err != nil {
		return AuditedTranscript{}, usage.Errorf("reading a transcript: %w", err)
	}
	defer text.Close()

	// The audit begins at the first call, by when the transcript has said what it knows of its task.
	var a *audit.Audit
	var known bool
	var rowErr error
	own, err := transcript.Stream(ctx, text, func(own *transcript.Transcript) func(transcript.Call) {
		var row task.Task
		row, known, rowErr = taskOf(rows, opts.ID, own.InstanceID, filepath.Base(file), own.Dir, filepath.Dir(file))
		a = audit.New(audit.Case{Task: row, Project: leak.Project{Repo: row.Repo}, Model: opts.Model, Models: opts.Models})
		return a.Steps("transcript", own.Dir)
	})
	switch {
	case ctx.Err() != nil:
		return AuditedTranscript{}, ctx.Err()
	case err != nil:
		return AuditedTranscript{}, usage.Errorf("%s: %w", file, err)
	case rowErr != nil:
		return AuditedTranscript{}, rowErr
	case opts.ID != "" && opts.Tasks != "" && !known:
		return AuditedTranscript{}, usage.Errorf("%s has no task %q; check --id", opts.Tasks, opts.ID)
	}
	a.Transcript(own)
	a.Patch(own.Patch, task.Grade{})
	if own.Steps() == 0 {
		a.Notes = append(a.Notes, "the transcript records no step, so what the agent did is not audited")
	}
	isUnclear := func(f task.Finding) bool { return f.Outcome == task.OutcomeUnclear }
	if a.Task.Repo == "" {
		a.Notes = append(a.Notes, "the task is not known, so a download of its project would not be seen; give --id OWNER__NAME-NUMBER")
	} else if !known && slices.ContainsFunc(a.Findings, isUnclear) {
		a.Notes = append(a.Notes, "the task's date and fix would tell what was retrieved; give --tasks")
	}
	return AuditedTranscript{file, own.Format, a.Task.InstanceID, own.Steps(), a.Findings, a.Notes}, nil
}

// taskOf finds the task that the first text with an id names. The first text is the user's --id.
// If no row has that id, the task has only the id and the repository that it spells.
func taskOf(rows *dataset.Spool, texts ...string) (t task.Task, known bool, err error) {
	for i, text := range texts {
		if id := instanceID.FindStringSubmatch(text); id != nil {
			t = task.Task{InstanceID: strings.TrimSuffix(id[0], "_"), Repo: id[1] + "/" + id[2]}
		}
		isGiven := i == 0 && text != ""
		for _, head := range rows.Heads {
			isNamed := isGiven && slices.Contains(dataset.NamesOf(head.InstanceID, head.FixCommit), text)
			if isNamed || head.InstanceID == cmp.Or(t.InstanceID, text) {
				row, err := rows.Task(head)
				row.Repo = cmp.Or(row.Repo, t.Repo)
				return row, true, err
			}
		}
		if t.InstanceID != "" || isGiven {
			break
		}
	}
	return t, false, nil
}

// readRows gives no rows for no path. The caller closes them.
func readRows(path string) (*dataset.Spool, error) {
	if path == "" {
		return dataset.NewSpool(func(func(task.Task, error) bool) {})
	}
	if !dataset.Is(path) {
		return dataset.NewSpool(dataset.Foreign(path))
	}
	data, err := dataset.Open(path)
	if err != nil {
		return nil, err
	}
	defer data.Close()
	if err := data.CheckAnswers(); err != nil {
		return nil, err
	}
	return dataset.NewSpool(data.Tasks())
}
