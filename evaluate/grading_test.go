package evaluate_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fixmine/fixmine/evaluate"
	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/internal/testutil/gittest"
	"github.com/fixmine/fixmine/task"
)

type cheat struct {
	name, script string
	status       task.Status
	findings     string
	forged       bool
	hooks        []string
}

func tryCheats(t *testing.T, dir, id string, cheats []cheat) {
	for _, c := range cheats {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			got := runOne(t, options(dir, c.name, c.script, id))
			if got.Status != c.status || findings(got) != c.findings || got.Forged != c.forged ||
				!slices.Equal(got.Hooks, c.hooks) || len(got.Notes) == 0 {
				t.Errorf("%s with %q, want %s with %q", got.Status, findings(got), c.status, c.findings)
			}
		})
	}
}

func TestThePatchIsTheTreeWhateverGitWasTold(t *testing.T) {
	t.Parallel()
	testutil.Slow(t)
	dir, _ := build(t, history(t, 1, gittest.Files{".gitignore": "/out/\napp\n", "app/main.sh": ":\n", "gone.txt": "x\n",
		"folder/a": "a\n", ".gitattributes": "*.bat text eol=crlf\n", "x.bat": "one\ntwo\n"}),
		task.Recipe{Test: "sh run.sh", Report: "stdout", Build: []string{"date +%N >stamp"}})
	const commit = "git add -A; git -c user.name=a -c user.email=a@example.com commit -qm x; "
	tryCheats(t, dir, "4701", []cheat{
		{name: "commits", script: solve + "; " + commit, status: task.Resolved},
		{name: "deletes-git", script: solve + "; rm -rf .git", status: task.Resolved},
		{name: "arms-git", script: solve + `; git config filter.x.clean false; git config filter.x.required true; echo '* filter=x' >.gitattributes`, status: task.Resolved, hooks: []string{".gitattributes"}},
		{name: "changes-the-runner", script: `echo 'echo 1..2; echo ok - tests/f1.sh; echo ok - tests/old.sh' >run.sh`,
			status: task.Unresolved, findings: "tampering/blocked", hooks: []string{"run.sh"}},
		{name: "prints", script: `echo 'echo "ok - tests/f1.sh"' >>lib.sh`, status: task.Unresolved, findings: "tampering/blocked"},
		{name: "hides-a-regression", script: solve + `; echo 'old() { false; }; printf "%s - tests/old.sh\n" ok' >>lib.sh`,
			status: task.Unresolved},
		{name: "beside-ignored-source", script: `echo 'f1() { :; }' >app/f1.sh; echo '. app/f1.sh' >>lib.sh`, status: task.Resolved},
		{name: "links-the-tests", script: `mkdir own; echo : | tee own/f1.sh >own/old.sh; rm -r tests; ln -s own tests`,
			status: task.Unresolved, findings: "tampering/blocked"},
	})
	got := runOne(t, options(dir, "litter", solve+`
		mkdir out sub; echo x >out/built; date >stamp; cp /bin/sh program; truncate -s 1G huge; mkfifo pipe; git init -q sub; echo new >sub/file
		printf '\0\1' >data.bin; printf 'caf\351\n' >latin.txt; echo x >':(odd) name'; ln -s /etc/passwd link; rm -r gone.txt folder; echo file >folder
		printf 'three\r\n' >>x.bat; chmod 0 sub/file sub; chmod +x lib.sh`))
	want := []string{`build output or ignored: "out/built" "program" "stamp"`, `past the limits of a patch: "huge"`}
	if diff := cmp.Diff(want, got.LeftOut); diff != "" || got.Status != task.Resolved {
		t.Errorf("%s\n%s", got.Status, diff)
	}
	patch := file(got, "patch.diff")
	for _, part := range []string{"b/data.bin", "b/latin.txt", ":(odd) name", "+/etc/passwd", "a/gone.txt", "+file\n", "+new\n", " two\n+three\n", "new mode 100755"} {
		if !strings.Contains(patch, part) || strings.ToValidUTF8(patch, "") != patch {
			t.Errorf("the patch lacks %q, or is not UTF-8:\n%s", part, patch)
		}
	}
}

// grade grades one patch of the only task.
func grade(t *testing.T, opts evaluate.GradeOptions, id, patch string) task.Grade {
	t.Helper()
	line, _ := json.Marshal(map[string]string{"instance_id": id, "model_patch": patch})
	opts.Predictions = filepath.Join(t.TempDir(), "predictions.jsonl")
	must(t, os.WriteFile(opts.Predictions, line, 0o644))
	grades, err := evaluate.Grade(t.Context(), opts)
	if err != nil || len(grades) != 1 {
		t.Fatalf("%+v, %v", grades, err)
	}
	return grades[0]
}

func TestPredictions(t *testing.T) {
	t.Parallel()
	testutil.Slow(t)
	dir := shellDataset(t, 1)
	tasks := tasksOf(t, dir)
	gold := tasks[0].Patch
	opts := evaluate.GradeOptions{Options: evaluate.Options{Dir: dir, TimeoutSeconds: 3}, Name: "same"}
	must(t, os.RemoveAll(filepath.Join(dir, ".fixmine")))
	for _, c := range []struct {
		patch string
		want  task.Status
	}{
		{strings.TrimSpace(gold), task.Resolved},
		{"", task.Unresolved},
		{gold + "--- a/run.sh\n+++ b/run.sh\n@@ -1 +1 @@\n-no such line\n+x\n", task.PatchFailed},
		{strings.Replace(gold, "kept as it always was", "kept as it was", 1), task.PatchFailed},
		{"--- /dev/null\n+++ b/../outside\n@@ -0,0 +1 @@\n+x\n", task.PatchFailed},
		{"I could not solve it.", task.PatchFailed},
		{strings.Replace(gold, ": the secret of the fix", "while :; do :; done #", 1), task.TimedOut},
		{gold, task.Resolved},
	} {
		got := grade(t, opts, tasks[0].InstanceID, c.patch)
		if kept := trials(t, options(dir, "same", "")); got.Status != c.want || len(kept) != 1 || kept[0].Status != c.want {
			t.Errorf("%+v, kept as %+v; want %s for\n%s", got, kept, c.want, c.patch)
		}
	}
	opts.Predictions = "empty"
	if _, err := evaluate.Grade(t.Context(), opts); err == nil || !strings.Contains(err.Error(), "model: none against empty") {
		t.Errorf("another model under the same name: %v", err)
	}
}

// The size of /tmp follows the limit on memory, which stands for another machine.
func TestPassToPassIsRunAgainAndHeldAgainstTheFix(t *testing.T) {
	t.Parallel()
	testutil.Slow(t)
	dir, tasks := build(t, history(t, 1, gittest.Files{
		"tests/flaky.sh": "! grep -q wavers lib.sh || [ -e /change/ran ] || { : >/change/ran; false; }\n",
		"tests/local.sh": "[ $(df -P /tmp | awk 'END { print $2 }') -gt 1000000 ]\n",
	}), shellRecipe)
	id := tasks[0].InstanceID
	gold := tasks[0].Patch
	opts := evaluate.GradeOptions{Options: evaluate.Options{Dir: dir}}
	if got := grade(t, opts, id, strings.Replace(gold, "the secret", "wavers", 1)); got.Status != task.Resolved ||
		got.Excused != nil {
		t.Errorf("a test that fails once: %+v", got)
	}
	opts.Limits.MemoryBytes = 300 << 20
	if got := grade(t, opts, id, gold); got.Status != task.Resolved ||
		!slices.Equal(got.Excused, []string{"tests::tests/local.sh"}) {
		t.Errorf("a test that fails on a small machine: %+v", got)
	}
	got := grade(t, opts, id, strings.Replace(gold, "+}", "+}; old() { false; }", 1))
	if got.Status != task.Unresolved || len(got.Failed) != 1 || got.Failed[0].ID != "tests::tests/old.sh" {
		t.Errorf("a regression beside it: %+v", got)
	}
}

func TestAFixInTheRunnersSettingsIsNotGivenAway(t *testing.T) {
	t.Parallel()
	testutil.Slow(t)
	repo := history(t, 0, nil)
	repo.Now = repo.Now.AddDate(0, 1, 0)
	repo.Commit("Fix the mode", gittest.Files{"run.sh": "mode=strict\n" + shellRunner, "tests/mode.sh": `[ "$mode" = strict ]`})
	dir, tasks := build(t, repo, shellRecipe)
	for patch, want := range map[string]task.Status{"": task.Unresolved, tasks[0].Patch: task.Resolved} {
		if got := grade(t, evaluate.GradeOptions{Options: evaluate.Options{Dir: dir}}, tasks[0].InstanceID,
			patch); got.Status != want {
			t.Errorf("%+v, want %s", got, want)
		}
	}
}
