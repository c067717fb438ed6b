package pipeline

import (
	"testing"
	"time"
)

func TestJobsAreAddedOnlyForIdleProcessors(t *testing.T) {
	for _, c := range []struct {
		running int
		spare   float64
		want    int
	}{{4, 0, 4}, {4, 0.5, 4}, {4, 0.9, 5}, {4, 2, 6}, {7, 3, 8}, {1, 3, 4}} {
		crew := crew{least: 4, most: 8, idle: time.Hour}
		if got := crew.size(c.running, time.Hour+time.Duration(c.spare*float64(idleInterval))); got != c.want {
			t.Errorf("%d jobs with %v processors idle become %d, want %d", c.running, c.spare, got, c.want)
		}
	}
	if got := newCrew(3).size(3, 1000*time.Hour); got != 3 {
		t.Errorf("--jobs 3 becomes %d", got)
	}
}
