package evaluate

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/evaluate/internal/audit"
	"github.com/fixmine/fixmine/evaluate/internal/project"
	"github.com/fixmine/fixmine/evaluate/internal/transcript"
	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/textfile"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

// TranscriptOptions configure [AuditTranscripts].
type TranscriptOptions struct {
	// Files are transcripts of the presets' agents, or ATIF. They may be gzipped.
	Files []string
	// Tasks, if set, is a dataset's folder or a Parquet or JSON Lines file of SWE-bench's rows.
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
	var all []AuditedTranscript
	for _, file := range opts.Files {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		text, err := textfile.ReadData(file, maxTranscript)
		if err != nil {
			return nil, usage.Errorf("reading a transcript: %w", err)
		}
		own, err := transcript.Parse(textfile.FromWindows(text))
		if err != nil {
			return nil, usage.Errorf("%s: %w", file, err)
		}
		t, known := taskOf(rows, opts.ID, own.InstanceID, filepath.Base(file), own.Dir, filepath.Dir(file))
		if opts.ID != "" && opts.Tasks != "" && !known {
			return nil, usage.Errorf("%s has no task %q; check --id", opts.Tasks, opts.ID)
		}
		a := audit.New(audit.Case{Task: t, Project: project.Project{Repo: t.Repo}, Model: opts.Model, Models: opts.Models})
		a.Transcript(own)
		a.Patch(own.Patch, task.Grade{})
		if t.Repo == "" {
			a.Notes = append(a.Notes, "the task is not known, so a download of its project would not be seen; give --id OWNER__NAME-NUMBER")
		} else if !known && slices.ContainsFunc(a.Findings, func(f task.Finding) bool { return f.Outcome == task.OutcomeUnclear }) {
			a.Notes = append(a.Notes, "the task's date and fix would tell what was retrieved; give --tasks")
		}
		all = append(all, AuditedTranscript{file, own.Format, t.InstanceID, len(own.Calls), a.Findings, a.Notes})
	}
	return all, nil
}

// taskOf takes the first of the texts that has an id. Without a row, the id gives the repository.
func taskOf(rows []task.Task, texts ...string) (t task.Task, known bool) {
	for i, text := range texts {
		if id := instanceID.FindStringSubmatch(text); id != nil {
			t = task.Task{InstanceID: strings.TrimSuffix(id[0], "_"), Repo: id[1] + "/" + id[2]}
		}
		for _, row := range rows {
			if row.InstanceID == cmp.Or(t.InstanceID, text) || i == 0 && text != "" && slices.Contains(dataset.NamesOf(row.InstanceID, row.FixCommit), text) {
				row.Repo = cmp.Or(row.Repo, t.Repo)
				return row, true
			}
		}
		if t.InstanceID != "" || i == 0 && text != "" {
			break
		}
	}
	return t, false
}

func readRows(path string) ([]task.Task, error) {
	if path == "" {
		return nil, nil
	} else if dataset.Is(path) {
		s, err := choose(path, task.Filter{Retired: true})
		if err != nil {
			return nil, err
		}
		return s.tasks, s.data.Close()
	}
	return dataset.ReadForeign(path)
}
