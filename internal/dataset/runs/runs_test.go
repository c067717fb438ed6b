package runs

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/fixmine/fixmine/task"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// runWith makes a run of one trial, stored that many hours ago.
func runWith(t *testing.T, patch string, record Record, hours time.Duration) (Run, Trial) {
	run, err := At(t.TempDir(), "a")
	must(t, err)
	trial := run.Trial(task.Task{InstanceID: "x"}, 1)
	must(t, run.SaveHeader(Header{}))
	must(t, trial.Write(PatchFile, patch))
	must(t, trial.Save(record))
	must(t, os.Chtimes(trial.Path(recordFile), time.Time{}, time.Now().Add(-hours*time.Hour)))
	return run, trial
}

// A link to itself cannot be read by root either.
func TestUnreadableStateIsAnError(t *testing.T) {
	for _, name := range []string{".", "a", "a/run.json", "a/trials", "a/spent"} {
		run, _ := runWith(t, "", Record{Worked: true}, 0)
		dir := filepath.Dir(run.dir)
		path := filepath.Join(dir, name)
		must(t, os.RemoveAll(path))
		must(t, os.Symlink(path, path))
		_, findErr := Find(filepath.Dir(filepath.Dir(dir)), nil)
		_, _, workErr := run.State()
		_, ledgerErr := run.Ledger("")
		other, _ := runWith(t, "", Record{}, 0)
		wanted := map[string][]error{"a/trials": {workErr, other.take(run)}, "a/spent": {ledgerErr}}[name]
		if wanted == nil {
			wanted = []error{findErr}
		}
		for _, err := range wanted {
			if !errors.Is(err, syscall.ELOOP) {
				t.Errorf("with %s unreadable: %v", name, err)
			}
		}
	}
}

func TestTakeLosesNoFinishedTrial(t *testing.T) {
	finished := Record{Worked: true}
	for _, c := range []struct {
		name         string
		ours, theirs Record
		theirAge     time.Duration
		want         string
		replaced     int
	}{
		{"a later fault", finished, Record{}, 1, "ours", 0},
		{"an earlier finished one", Record{}, finished, 3, "theirs", 1},
		{"a later finished one", finished, finished, 1, "theirs", 1},
		{"both finished, and ours later", finished, finished, 3, "ours", 0},
	} {
		ours, trial := runWith(t, "ours", c.ours, 2)
		theirs, _ := runWith(t, "theirs", c.theirs, c.theirAge)
		must(t, ours.take(theirs))
		patch, _ := trial.Read(PatchFile)
		if replaced, _ := ours.Replaced(); patch != c.want || replaced != c.replaced {
			t.Errorf("%s: %s counts, and %d are set aside", c.name, patch, replaced)
		}
	}
}
