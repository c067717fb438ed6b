package export

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fixmine/fixmine/export/internal/hub"
	"github.com/fixmine/fixmine/export/internal/secrets"
	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

// PublishOptions configure [Publish].
type PublishOptions struct {
	// Dir is the master's directory.
	Dir string
	task.Filter
	// To is a directory that is new, empty or an earlier publication, or else hf://OWNER/NAME.
	To string
	// Public is for sharing with everyone. On the Hugging Face Hub, the default is private.
	Public bool
	// Confirm is asked before code with no licence is made public. Nil says no.
	Confirm func(question string) bool
	// EmbargoDays holds back the changes that landed in so many days before Now, by default the present.
	EmbargoDays int
	Now         time.Time
	// WithholdAnswers leaves out the fixes, the tests and what refers to them.
	WithholdAnswers bool
	// NoScan does without the search for secrets. Allow are findings of it to put on the master's allow-list.
	NoScan bool
	Allow  []string
	// Progress and Warn may be nil.
	Progress func(task.Progress)
	Warn     func(string)
}

// Publication says what [Publish] has written.
type Publication struct {
	To    string `json:"to"`
	Tasks int    `json:"tasks"`
	// Embargoed counts the tasks that were held back.
	Embargoed int      `json:"embargoed"`
	Splits    []string `json:"splits"`
}

// ErrStopped is wrapped by the error of a check that keeps a dataset from being published.
var ErrStopped = errors.New("nothing is published")

// Publish writes the part of a dataset that may be shared. It makes and scans
// all of that in the cache first, so that nothing leaves unless all of it may.
func Publish(ctx context.Context, opts PublishOptions) (Publication, error) {
	if opts.Warn == nil {
		opts.Warn = func(string) {}
	}
	name, toHub := strings.CutPrefix(opts.To, "hf://")
	if !toHub {
		name = ""
	}
	master, err := dataset.Open(opts.Dir)
	if err != nil {
		return Publication{}, err
	}
	defer master.Close()
	if err := opts.check(master, name, toHub); err != nil {
		return Publication{}, err
	}
	shared, err := cache.Open()
	if err != nil {
		return Publication{}, err
	}
	if err := secrets.Allow(opts.Dir, opts.Allow); err != nil {
		return Publication{}, err
	}
	temp, remove, err := shared.Temp()
	if err != nil {
		return Publication{}, err
	}
	defer func() { _ = remove() }() // The next process sweeps what is left.
	draft := filepath.Join(temp, "draft")
	task.Progress{Stage: "export"}.Send(opts.Progress)
	result, err := opts.draft(ctx, master, draft, name, shared.Path())
	if err != nil {
		return result, err
	}
	if !opts.NoScan {
		task.Progress{Stage: "scan"}.Send(opts.Progress)
		if err := scan(ctx, draft, opts.Dir, filepath.Join(temp, "scan")); err != nil {
			return result, err
		}
	}
	task.Progress{Stage: "publish"}.Send(opts.Progress)
	if toHub {
		return result, hub.Upload(ctx, name, draft, opts.Public, opts.Warn)
	}
	return result, replace(dataset.Resolve(opts.To), draft)
}

// check comes before any work.
func (opts PublishOptions) check(master *dataset.Dataset, name string, toHub bool) error {
	switch {
	case opts.To == "":
		return usage.Errorf("no place is given to publish to; name a folder or hf://OWNER/NAME with --to")
	case opts.EmbargoDays < 0:
		return usage.Errorf("an embargo is a number of days, as in 60d")
	case !toHub && strings.Contains(opts.To, "://"):
		return usage.Errorf("cannot publish to %s; give a folder, or hf://OWNER/NAME", opts.To)
	}
	var err error
	if toHub {
		err = hub.Check(name)
	} else {
		err = checkTarget(dataset.Resolve(opts.To), master)
	}
	if err != nil {
		return err
	}
	if !opts.NoScan {
		if err := secrets.CheckScanner(); err != nil {
			return err
		}
	}
	return master.CheckAnswers()
}

// checkTarget refuses a directory in which anything but an earlier publication of the master would be replaced.
func checkTarget(to string, master *dataset.Dataset) error {
	inside := func(path string) string { return dataset.ThroughLinks(dataset.Resolve(path)) + "/" }
	if strings.HasPrefix(inside(to), inside(master.Dir)) {
		return usage.Errorf("cannot publish to %s: that is inside the master copy; give a folder beside it", to)
	}
	if private := dataset.Private(to); private != "" {
		return usage.Errorf("cannot publish to %s: it holds %s, which may have answers and must not be shared; "+
			"move that away, or give a new folder", to, private)
	}
	if err := dataset.CheckWritable(to); err != nil || !dataset.Is(to) {
		return err
	}
	old, err := dataset.Open(to)
	if err != nil {
		return err
	}
	defer old.Close()
	switch {
	case old.Manifest.Published == nil:
		return usage.Errorf("cannot publish to %s: it holds a dataset that is no earlier publication; give a new folder", to)
	case !shareRepository(old.Manifest.Settings, master.Manifest.Settings):
		return usage.Errorf("cannot publish to %s: it holds a publication of other repositories; give a new folder", to)
	case old.Resaved():
		return usage.Errorf("cannot publish to %s: another program has saved its tasks again; give a new folder", to)
	case hasEditedCard(old):
		return usage.Errorf("cannot publish to %s: its %s has been edited; move that away, or give a new folder",
			to, dataset.CardName)
	}
	return nil
}

func shareRepository(a, b task.Settings) bool {
	return slices.ContainsFunc(a.Each(), func(one task.Settings) bool {
		return slices.ContainsFunc(b.Each(), func(other task.Settings) bool { return one.Repo == other.Repo })
	})
}

func hasEditedCard(d *dataset.Dataset) bool {
	_, err := os.Stat(filepath.Join(d.Dir, dataset.CardName))
	return !errors.Is(err, fs.ErrNotExist) && d.CheckFile(dataset.CardName) != nil
}

func scan(ctx context.Context, draft, master, temp string) error {
	findings, err := secrets.Scan(ctx, draft, master, temp)
	if err != nil || len(findings) == 0 {
		return err
	}
	return fmt.Errorf("%w: gitleaks has found what may be secrets:\n  %s\nRevoke a real one. For one that may be shared, such as a test key, add --allow ID, or copy its line to %s",
		ErrStopped, strings.Join(findings, "\n  "), filepath.Join(master, dataset.AllowFile))
}

// replace makes the directory to hold the dataset of from, as one step.
func replace(to, from string) (err error) {
	draft, err := dataset.Open(from)
	if err != nil {
		return err
	}
	defer draft.Close()
	update, err := dataset.Begin(to)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, update.Close()) }()
	for name := range draft.Manifest.Files {
		if err := update.Copy(draft, name); err != nil {
			return err
		}
	}
	return update.Commit(draft.Manifest)
}
