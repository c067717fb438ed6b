package commands_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fixmine/fixmine/internal/dataset/store"
	"github.com/fixmine/fixmine/internal/testutil"
)

// smallDisk mounts $1 KiB at the directory $2, builds, and builds again with room.
// The listed options name the owner by an id of the host, which the namespace would refuse.
const smallDisk = `mkdir -p "$2"; mount -t tmpfs -o size="$1k" small "$2"; folder=$2; shift 2
fixmine "$@" --out out 2>said; echo $? >code
mount --options-mode ignore -o remount,size=200m "$folder" && fixmine "$@" --out out && cp -R out kept`

func TestAFullDiskStopsABuildAndLosesNothing(t *testing.T) {
	t.Parallel()
	testutil.NeedProgram(t, "unshare")
	args := threeTasks(t).buildArgs()
	unbroken := newPlace(t)
	unbroken.build(args)
	// From the first write to the last; the larger caches fill only while a test runs.
	for folder, sizes := range map[string][]int{"out": {4, 16, 48, 72}, "cache": {8, 100, 1500}, "tmp": {12}} {
		for _, size := range sizes {
			p := newPlace(t)
			out, err := p.command("unshare", append([]string{"--map-user=1000", "--map-group=1000", "--keep-caps", "--mount", "sh", "-c", smallDisk, "sh", fmt.Sprint(size), folder}, args...)...).CombinedOutput()
			said, _ := os.ReadFile(p.dir + "/said")
			if code, _ := os.ReadFile(p.dir + "/code"); err != nil || string(code) != "1\n" || !strings.Contains(string(said), "make room") {
				t.Fatalf("with %d KiB for %s, the build ends with %s%s\nand then with %v\n%s", size, folder, code, said, err, out)
			}
			if diff := cmp.Diff(unbroken.files("out"), p.files("kept")); diff != "" {
				t.Errorf("with %d KiB for %s (-want +got):\n%s", size, folder, diff)
			}
		}
	}
}

func TestWhatIsDamagedIsMadeAgain(t *testing.T) {
	t.Parallel()
	project := threeTasks(t)
	p := newPlace(t)
	args := project.buildArgs("--revalidate")
	args[1] = "file://" + project.Dir
	p.build(args)
	want := p.files("out")
	damage := func(glob, from, to string) {
		names, _ := filepath.Glob(filepath.Join(p.dir, glob))
		if len(names) == 0 {
			t.Fatalf("nothing matches %s", glob)
		}
		for _, name := range names {
			text, _ := os.ReadFile(name)
			must(t, os.Remove(name))
			must(t, os.WriteFile(name, []byte(strings.Replace(string(text), from, to, 1)), 0o644))
		}
	}
	for _, c := range []struct {
		// edits are globs, each with a text and its replacement.
		edits [][3]string
		said  string
	}{
		{[][3]string{{"out/.fixmine/mined.jsonl", "Fix two", "Fix too"}}, "are mined again"},
		{[][3]string{{"cache/work/*/envs/*/tool", "exit 0", "exit 11"}}, "is made again"},
		{[][3]string{{"cache/work/*/envs/*.json", "tool", "fool"}, {"cache/work/*/install/downloads/tool", "exit 0", "exit 11"}}, "downloads has changed"},
		{[][3]string{{"cache/work/*/builds.stamp", "", "0"}}, "builds has changed"},
		{[][3]string{{"cache/mirrors/*/objects/pack/*.pack", "PACK", "PAC"}}, "3 tasks"},
		{[][3]string{{"out/data/*.parquet", "PAR1", "PAR2"}, {"out/snapshots/*/*.pack", "PACK", "PICK"}}, "3 tasks"},
	} {
		damage("out/.fixmine/verdicts/*", "old.sh", "odd.sh")
		for _, edit := range c.edits {
			damage(edit[0], edit[1], edit[2])
		}
		if said := p.build(args); !strings.Contains(said, c.said) {
			t.Errorf("after %q, the build does not say %q:\n%s", c.edits, c.said, said)
		}
		p.expect(want, fmt.Sprint(c.edits))
	}
}

func TestTwoBuildsShareACacheButNotAFolder(t *testing.T) {
	t.Parallel()
	args := threeTasks(t).buildArgs()
	p := newPlace(t)
	var group sync.WaitGroup
	for _, folder := range []string{"out", "other"} {
		group.Go(func() {
			if out, err := p.command("fixmine", append([]string{"--out", folder}, args...)...).CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
	group.Wait()
	p.expect(p.files("other"), "sharing the cache")
	held, err := store.At(p.dir + "/out").Lock()
	must(t, err)
	defer held.Close()
	out, err := p.command("fixmine", append(args, "--out", "out")...).CombinedOutput()
	if want := fmt.Sprintf("out is in use by process %d on ", os.Getpid()); err == nil || !strings.Contains(string(out), want) {
		t.Errorf("a second build gives %v\n%s", err, out)
	}
}
