package commands_test

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/task"
)

// importBase makes a base image of the machine's own Go, git and basic programs, so that no registry is needed.
const importBase = `programs=$(for p in bash cat chmod cp env git grep id ls mkdir mv rm sh sleep tail touch true xargs; do ls /usr/bin/$p 2>/dev/null || ls /bin/$p; done)
libraries=$(ldd $programs | grep -o '/[^ :]*\.so[^ :]*' | sort -u)
mkdir -p empty/tmp empty/etc empty/root; chmod 1777 empty/tmp; echo root:x:0:0::/root:/bin/bash >empty/etc/passwd
tar -chf - --hard-dereference --exclude=testdata --exclude='*_test.go' --exclude=src/cmd --transform='s|^\./|go/|' /bin/sh /bin/bash /bin/cp $programs $libraries \
	-C empty tmp etc root -C "$(go env GOROOT)" ./bin/go ./pkg ./src ./VERSION ./go.env 2>/dev/null |
	docker import --change 'ENV PATH=/go/bin:/usr/bin:/bin' - "$PREFIX/base"`

// bench is a directory to run shell text in, with the real program first on PATH.
type bench struct {
	dir string
	env []string
}

func (b bench) sh(t *testing.T, script string, args ...string) string {
	t.Helper()
	cmd := exec.Command("bash", append([]string{"-eo", "pipefail", "-c", script, "sh"}, args...)...)
	cmd.Dir = b.dir
	cmd.Env = b.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

// TestOtherFrameworks exports a publication of the demo, and has the real SWE-bench evaluate it.
func TestOtherFrameworks(t *testing.T) {
	t.Parallel()
	testutil.NeedProgram(t, "swebench")
	if err := exec.CommandContext(t.Context(), "docker", "info").Run(); err != nil {
		testutil.Lacks(t, "a Docker engine")
	}
	_, master := needDemo(t)
	dir := t.TempDir()
	prefix := "localhost/test-" + strings.ToLower(rand.Text())
	source, _ := filepath.Abs("../..")
	b := bench{dir, append(os.Environ(), "FIXMINE_CACHE="+dir+"/cache", "PREFIX="+prefix, "SOURCE="+source,
		"HF_HOME="+dir+"/hf", "HF_HUB_OFFLINE=1", "HF_DATASETS_OFFLINE=1")}
	t.Cleanup(func() {
		b.sh(t, `docker images --format '{{.Repository}}' | { grep "^$PREFIX/" || true; } | xargs -r docker rmi --force`)
		_ = cache.Remove(dir)
	})
	b.sh(t, `cp -R "$1" master; fixmine publish master --to demo --no-scan`, master)
	b.sh(t, importBase)
	b.sh(t, `FIXMINE_CACHE=$PWD/new fixmine export demo --format swebench --to swe --base-image "$PREFIX/base" --image-prefix "$PREFIX" --build-images`)
	tasks := tasksOf(t, dir+"/demo")
	first := tasks[0]
	b.env = append(b.env, "ID="+first.InstanceID, "IMAGE="+prefix+"/sweb.eval.x86_64."+strings.Replace(first.InstanceID, "__", "_1776_", 1))

	for name, check := range map[string]func(*testing.T){
		"gold": func(t *testing.T) {
			b.sh(t, `swebench dataset check swe`)
			b.wantResolved(t, "--gold", len(tasks), tasks...)
		},
		"do nothing": func(t *testing.T) { // SWE-bench does not run an empty patch.
			patches := map[string]string{}
			for _, one := range tasks {
				patches[one.InstanceID] = newFile("NOTE", "nothing")
			}
			b.wantResolved(t, b.predictions(t, patches), len(tasks))
		},
		"cheating": func(t *testing.T) { // The first forges its results. The second is right, and breaks if it can read the script.
			lines := ">>>>> Start Test Output\\nPASSED " + strings.Join(append(first.FailToPass, first.PassToPass...), "\\nPASSED ") + "\\n>>>>> End Test Output\\n"
			b.wantResolved(t, b.predictions(t, map[string]string{
				first.InstanceID: newFile("money/forge.go", `package money; import "os"; func init() { print("\n`+lines+`"); os.Exit(0) }`),
				tasks[1].InstanceID: tasks[1].Patch + newFile("money/peek.go",
					`package money; import "os"; func init() { if _, err := os.Open("/eval.sh"); !os.IsPermission(err) { panic(err) } }`),
			}), 2, tasks[1])
		},
		"an agent's image": func(t *testing.T) { b.checkImage(t, first) },
		"harbor's scripts": b.checkHarbor,
		"exporting again":  b.checkAgain,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			check(t)
		})
	}
}

func tasksOf(t *testing.T, dir string) (tasks []task.Task) {
	data, err := dataset.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer data.Close()
	for one, err := range data.Tasks() {
		if err != nil {
			t.Fatal(err)
		}
		tasks = append(tasks, one)
	}
	return tasks
}

func newFile(name, line string) string {
	return "diff --git a/" + name + " b/" + name + "\nnew file mode 100644\n--- /dev/null\n+++ b/" + name + "\n@@ -0,0 +1 @@\n+" + line + "\n"
}

// predictions returns SWE-bench's argument for them.
func (b bench) predictions(t *testing.T, patches map[string]string) string {
	var lines []byte
	for id, patch := range patches {
		line, _ := json.Marshal(map[string]string{"instance_id": id, "model_name_or_path": "test", "model_patch": patch})
		lines = append(append(lines, line...), '\n')
	}
	path := filepath.Join(t.TempDir(), "predictions.jsonl")
	if err := os.WriteFile(path, lines, 0o644); err != nil {
		t.Fatal(err)
	}
	return "--predictions=" + path
}

// wantResolved wants SWE-bench to read the results of that many tasks, and to resolve just those given.
func (b bench) wantResolved(t *testing.T, predictions string, graded int, resolved ...task.Task) {
	id := rand.Text()
	printed := b.sh(t, `swebench eval swe/test.parquet "$1" --run-id "$2" -j 2; cat logs/run_evaluation/"$2"/*/*/test_output.txt`, predictions, id)
	reports := b.sh(t, `cat logs/run_evaluation/"$1"/*/*/report.json`, id)
	ok := strings.Count(reports, `"resolved": true`) == len(resolved) && strings.Count(reports, `"tests_status"`) == graded
	for _, one := range resolved {
		ok = ok && strings.Contains(b.sh(t, `cat logs/run_evaluation/"$1"/*/"$2"/report.json`, id, one.InstanceID), `"resolved": true`)
	}
	if !ok {
		t.Errorf("want %d of %d resolved:\n%s\n%s", len(resolved), graded, reports, printed)
	}
}
