package store

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestWhichSettingsRevalidateTheTasks(t *testing.T) {
	for name, c := range map[string]struct {
		edit            func(*State)
		requested, want bool
	}{
		"the same":           {func(*State) {}, false, false},
		"on request":         {func(*State) {}, true, true},
		"another command":    {func(s *State) { s.Settings.Recipe.Test = "go test" }, false, true},
		"more repeats":       {func(s *State) { s.Settings.Repeats = 3 }, false, true},
		"new rules":          {func(s *State) { s.Settings.Rules = 9 }, false, false},
		"other paths":        {func(s *State) { s.Settings.Recipe.Paths = []string{"api"} }, false, false},
		"skipped repository": {func(s *State) { s.Sources["acme/app"] = Source{Path: "/a", Skipped: true} }, true, false},
		"failed repository":  {func(s *State) { s.Sources["acme/app"] = Source{Path: "/a", Failure: "gone"} }, true, false},
		"refreshed": {func(s *State) {
			s.Live = true
			s.Settings.Repeats = 3
		}, false, false},
	} {
		now := State{Settings: settings, Sources: maps.Clone(state.Sources)}
		c.edit(&now)
		now.MarkRevalidation(settings, c.requested)
		if got := now.Revalidates("acme/app"); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
		now.Settings.Repeats++
		if now.Revalidates("acme/app") {
			t.Errorf("%s: the mark holds for later settings", name)
		}
	}
}

func TestAFinishedShardNoticesChangesButNotHiddenFiles(t *testing.T) {
	s := filled(t, t.TempDir())
	if err := s.Shard().Finish(share); err != nil {
		t.Fatal(err)
	}
	finished, _, _ := s.Shard().Load()
	for _, c := range []struct {
		name string
		want error
	}{{"._added-by-tar", nil}, {"stray.json", ErrDamaged}} {
		if err := os.WriteFile(s.path("verdicts", c.name), nil, 0o644); err != nil {
			t.Fatal(err)
		}
		if err := s.Shard().Check(finished); !errors.Is(err, c.want) {
			t.Errorf("with %s: %v", c.name, err)
		}
	}
}

func TestTriedTasksMayHaveDotsAndSlashesInTheirIDs(t *testing.T) {
	s := At(t.TempDir())
	for _, name := range []string{"vue.js-7.digest.1", "a%2Fb-8.digest.2", "stray"} {
		if err := os.MkdirAll(s.path("runs", "first", "trials", name), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	ids, err := s.TriedTasks()
	if got := fmt.Sprint(ids); err != nil || got != "map[a/b-8:true vue.js-7:true]" {
		t.Error(got, err)
	}
}

func TestAFullDiskGetsItsRemedy(t *testing.T) {
	s := At(t.TempDir())
	full := s.ExplainFullDisk(syscall.ENOSPC)
	if !errors.Is(full, syscall.ENOSPC) || !strings.Contains(full.Error(), "make room") {
		t.Error(full)
	}
	if err := s.ExplainFullDisk(io.EOF); err.Error() != "EOF" {
		t.Error(err)
	}
}
