package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/export"
	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/dataset/review"
	"github.com/fixmine/fixmine/internal/dataset/store"
	"github.com/fixmine/fixmine/internal/statement/fairness"
	"github.com/fixmine/fixmine/task"
)

// edits are what people, and vetting, have said of a directory's tasks.
type edits struct {
	statements map[string]string
	decisions  review.Decisions
	state      store.Store
}

func readEdits(dir string, known func(id string) bool, warn func(string, ...any)) (e edits, err error) {
	e.state = store.At(dir)
	if e.decisions, err = review.Read(dir); err == nil {
		e.statements, err = readStatements(dir, known, warn)
	}
	return e, err
}

// annotate gives a task, which has all its fail-to-pass tests, what the rules of
// fairness, its reviewers and its vetting say.
func (e edits) annotate(t task.Task, base fairness.Base) (task.Task, error) {
	examined, err := fairness.Examine(t, base)
	if err != nil {
		return t, fmt.Errorf("checking that %s is fair: %w", t.InstanceID, err)
	}
	t = e.decisions.Apply(examined)
	vetting, err := e.state.Vettings().Load(t)
	if err != nil {
		return t, err
	}
	if vetting.Done {
		return fairness.WithHunks(t, vetting.Hunks), nil
	}
	if !slices.Equal(t.DroppedTests, examined.DroppedTests) && t.TestedHunks != "" {
		t.Unflag(task.FlagWeakTests) // It was vetted with other tests.
		t.TestedHunks = ""
	}
	return t, nil
}

// withVetting gives a task what is stored of its hunks.
func (e edits) withVetting(t task.Task) (task.Task, error) {
	vetting, err := e.state.Vettings().Load(t)
	if vetting.Done {
		t = fairness.WithHunks(t, vetting.Hunks)
	}
	return t, err
}

// revise leaves a stored task as it is, unless the edits say otherwise. A directory
// without decisions may be a copy that lacks their file, so it takes none back.
func (e edits) revise(ctx context.Context, data *dataset.Dataset, t task.Task) (task.Task, error) {
	statement := cmp.Or(e.statements[t.InstanceID], t.ProblemStatement)
	if sameText(statement, t.ProblemStatement) && (!e.decisions.Exist() || e.decisions.Applied(t)) {
		return t, nil
	}
	return e.restate(ctx, data, t, statement)
}

// restate examines a stored task anew, with a statement that may be its own.
func (e edits) restate(ctx context.Context, data *dataset.Dataset, t task.Task, statement string) (task.Task, error) {
	next, err := e.examine(ctx, data, reworded(t, statement))
	if next.ProblemStatement == t.ProblemStatement {
		next.Interface = t.Interface // Trials were made with it, and the rules may have changed since.
	}
	return next, err
}

// examine annotates a stored task, on its base as the dataset has it.
func (e edits) examine(ctx context.Context, data *dataset.Dataset, t task.Task) (task.Task, error) {
	snapshot, err := data.Snapshot(ctx, t)
	if err != nil {
		return t, err
	}
	t.FailToPass = t.AllFailToPass()
	return e.annotate(t, func(texts []string, whole bool) ([]string, error) { return snapshot.Grep(ctx, texts, whole) })
}

// reworded also gives the task back its dropped tests.
func reworded(t task.Task, statement string) task.Task {
	if t.FailToPass = t.AllFailToPass(); !sameText(statement, t.ProblemStatement) {
		t.SetStatement(strings.TrimSpace(statement), task.SourceManual)
	}
	return t
}

// sameText allows for the line ends that a browser's text field changes.
func sameText(a, b string) bool {
	ends := strings.NewReplacer("\r\n", "\n", "\r", "\n")
	return a == b || strings.TrimSpace(ends.Replace(a)) == strings.TrimSpace(ends.Replace(b))
}

// rewrite passes each task of a locked directory through change.
func rewrite(ctx context.Context, dir string, warn func(string), change func(*dataset.Dataset, task.Task) (task.Task, error)) error {
	data, err := dataset.Open(dir)
	if err != nil {
		return err
	}
	defer data.Close()
	return export.Write(ctx, export.Options{Dir: dir, Warn: warn, Settings: data.Manifest.Settings, Dropped: data.Manifest.Dropped, Tasks: func(yield func(task.Task, error) bool) {
		for t, err := range data.Tasks() {
			if err == nil {
				t, err = change(data, t)
			}
			if !yield(t, err) {
				return
			}
		}
	}})
}
