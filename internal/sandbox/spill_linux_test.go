package sandbox

import (
	"errors"
	"os"
	"testing"
)

func TestSweepRemovesOnlyAbandonedSpills(t *testing.T) {
	parent := t.TempDir()
	live, liveErr := newSpill(parent)
	abandoned, abandonedErr := newSpill(parent)
	if err := errors.Join(liveErr, abandonedErr); err != nil {
		t.Fatal(err)
	}
	defer live.remove()
	closed := abandoned.path() + "/closed"
	if err := errors.Join(os.MkdirAll(closed+"/inner", 0o700), os.Chmod(closed, 0), abandoned.dir.Close()); err != nil {
		t.Fatal(err)
	}

	sweepSpills(parent)
	if _, err := os.Stat(abandoned.path()); err == nil {
		t.Error("the abandoned spill is left")
	}
	if _, err := os.Stat(live.path()); err != nil {
		t.Errorf("the spill in use is gone: %v", err)
	}
}
