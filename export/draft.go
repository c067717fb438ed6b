package export

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fixmine/fixmine/export/internal/scrub"
	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/dataset/selection"
	"github.com/fixmine/fixmine/internal/dataset/store"
	"github.com/fixmine/fixmine/task"
)

// draft writes the publication to a new directory.
func (opts PublishOptions) draft(ctx context.Context, master *dataset.Dataset, dir, hubName, cacheDir string) (Publication, error) {
	result := Publication{To: opts.To}
	chosen, err := selection.New(opts.Dir, opts.Filter)
	if err != nil {
		return result, err
	}
	chosen.Warn = opts.Warn
	rejected, err := readRejections(master, chosen.Decisions)
	if err != nil {
		return result, err
	}
	held, err := embargoed(master, cmp.Or(opts.Now, time.Now()), opts.EmbargoDays)
	if err != nil {
		return result, err
	}
	state, err := store.At(opts.Dir).KnownState() // It has the sources' paths, which must not be published.
	if err != nil {
		return result, err
	}
	home, _ := os.UserHomeDir()
	own, _ := filepath.Abs(opts.Dir)
	clean := scrub.New(append(state.Paths(), own, cacheDir, home))
	w := &writer{
		Options:   Options{Dir: dir, Settings: clean.Settings(master.Manifest.Settings), Donors: []string{opts.Dir}, Warn: opts.Warn},
		published: &dataset.Published{Name: hubName, MasterRevision: master.Manifest.Revision, Canary: canary(master.Manifest.Settings), EmbargoDays: opts.EmbargoDays, AnswersWithheld: opts.WithholdAnswers},
	}
	for _, d := range master.Manifest.Dropped {
		if !held[d.FixCommit] && !rejected.hide(d) {
			w.Dropped = append(w.Dropped, clean.Dropped(d))
		}
	}
	w.Tasks = func(yield func(task.Task, error) bool) {
		result.Embargoed = 0
		for t, err := range chosen.Of(master.Tasks()) {
			if err == nil && held[t.FixCommit] {
				result.Embargoed++
			} else if !yield(clean.Task(t), err) {
				return
			}
		}
	}
	if err := w.write(ctx); err != nil {
		return result, err
	} else if result.Tasks = w.card.tasks; result.Tasks == 0 {
		return result, fmt.Errorf("%w: no task is left to share, and the embargo holds %d back", ErrStopped, result.Embargoed)
	}
	for _, split := range w.card.Splits() {
		result.Splits = append(result.Splits, split.Name)
	}
	if removed := clean.Removed(); len(removed) > 0 {
		opts.Warn("the settings named what is private, and the publication lacks it, so its tasks may not install as they are: " + strings.Join(removed, ", "))
	}
	if err := rejected.warnOfSnapshots(dir, opts.Warn); err != nil {
		return result, err
	}
	return result, opts.askOfLicences(w.card.Sources())
}

func (opts PublishOptions) askOfLicences(sources []source) error {
	var names []string
	for _, s := range sources {
		if s.License == "" {
			names = append(names, s.Repo)
		}
	}
	question := "No licence is known for " + strings.Join(slices.Compact(names), ", ") + ", and the snapshots are its source code"
	if opts.Public && len(names) > 0 && (opts.Confirm == nil || !opts.Confirm(question+". Make it public?")) {
		return fmt.Errorf("%w. %s; if you may share that, add --yes", ErrStopped, question)
	}
	return nil
}

// canary is shaped like a UUID, as other benchmarks' are. It stays the same as the dataset grows.
func canary(settings task.Settings) string {
	first := settings.Each()[0]
	sum := sha256.Sum256([]byte("canary " + first.Repo + " " + first.Since))
	return fmt.Sprintf("fixmine canary GUID %x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}
