package commands_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/fixmine/fixmine/internal/config"
	"github.com/fixmine/fixmine/pipeline"
	"github.com/fixmine/fixmine/task"
)

// The bombs are bounded, far above the limits, so that a fault here cannot take the machine.
func TestARunawayEndsAlone(t *testing.T) {
	p := newShellProject(t, "timeout: 8s\nlimits: {memory: 200MiB, processes: 100, report: 20MiB, report_depth: 5}\n")
	type outcome struct {
		reason task.Reason
		detail string
	}
	want := map[string]outcome{}
	for test, o := range map[string]outcome{
		`sleep 3600`: {task.Timeout, "ran for more than 8s"},
		`head -c 2000000000 /dev/zero | tail -n 1`:                                  {task.TooLarge, "limits: {memory:"},
		`f() { [ $1 = 0 ] && exec sleep 60; f $(($1 - 1)) & f $(($1 - 1)); }; f 10`: {task.TooLarge, "limits: {processes:"},
		`head -c 20000000000 /dev/zero >&2`:                                         {task.TooLarge, "printed more than 1 GiB"},
		`head -c 2000000000 /dev/zero`:                                              {task.TooLarge, "report of more than 20 MiB"},
		`echo '                        ok 1 - deep'`:                                {task.TooLarge, "nested more than 5 deep"},
	} {
		p.Lib += "# " + strings.Repeat("=", len(want)) + "\n"
		want[p.FixWithTest("runaway", test)] = o
	}
	p.Git("rm", "--quiet", "tests/runaway.sh")
	p.FixWithTest("sound", "sound")
	here := newPlace(t)
	t.Setenv("FIXMINE_CACHE", here.dir+"/cache")
	loaded, err := config.Load(p.config)
	must(t, err)
	opts := pipeline.Options{Repo: p.Dir, Dir: here.dir + "/out", Settings: loaded.Settings, Jobs: 3}
	opts.Settings.Since = "2026-03-02"
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	if _, err := pipeline.Build(t.Context(), opts); err != nil || here.wholeTasks() != 1 {
		t.Fatalf("the build gives %d tasks: %v", here.wholeTasks(), err)
	}
	runtime.ReadMemStats(&after)
	if after.Sys > before.Sys+100<<20 {
		t.Errorf("fixmine's own memory grew by %d MiB", (after.Sys-before.Sys)>>20)
	}
	dropped, err := pipeline.Dropped(here.dir + "/out")
	must(t, err)
	for _, d := range dropped {
		if o := want[d.FixCommit]; d.Reason != o.reason || !strings.Contains(d.Detail, o.detail) {
			t.Errorf("got %s: %.200s\nwant %v", d.Reason, d.Detail, o)
		}
	}
	if len(dropped) != len(want) {
		t.Errorf("%d of %d were dropped", len(dropped), len(want))
	}
}
