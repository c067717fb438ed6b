package history_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fixmine/fixmine/internal/testutil/gittest"
	"github.com/fixmine/fixmine/miner"
	"github.com/fixmine/fixmine/task"
)

// squash lands a pull request on 20 March. Its first commit is from the 10th.
func (f *forge) squash(p *project, number int, body string) *pull {
	p.on(fmt.Sprintf("2026-03-20T00:%02d:00Z", len(f.pulls)))
	id := p.fix(fmt.Sprintf("Guard the index (#%d)", number), fmt.Sprint("f", number))
	request := &pull{number: number, title: "Guard against empty input", body: body, opened: "2026-03-12", landed: []string{id}}
	for day := range 3 {
		request.commits = append(request.commits, fmt.Sprintf("%s 2026-03-1%d dev@example.com", strings.Repeat(fmt.Sprint("a", day), 20), day))
	}
	f.pulls = append(f.pulls, request)
	return request
}

// seenFlags leaves out the one that depends on what a forge shows of edits.
func seenFlags(c task.Change) []string {
	return slices.DeleteFunc(slices.Clone(c.Task.Flags), func(flag string) bool { return flag == task.FlagIssueUnverified })
}

func TestTheIssueAsItStoodWhenWorkBegan(t *testing.T) {
	eachForge(t, func(t *testing.T, f *forge) {
		p := newProject(t, gittest.Files{".github/ISSUE_TEMPLATE/bug.md": "Say what went wrong.\n"})
		f.squash(p, 20, "Fixes #7")
		f.issues["acme/lib#7"] = &issue{
			titles:   []string{"2026-03-01 Crash", "2026-03-05 Crash on no input", "2026-03-11 Index is not guarded", "2026-03-13 Fixed"},
			bodies:   []string{"2026-03-01 First", "2026-03-04 Say what went wrong.\nIt panics.", "2026-03-11 Later", "2026-03-13 Guard the index; see #20."},
			comments: []string{"2026-03-02 Me too.", "2026-03-03 Add a guard. EDITED 2026-03-15", "2026-03-09 Only on Linux.", "2026-03-11 I have a patch."},
			labels:   []string{"type: bug"},
		}
		got := f.mine(p, miner.Options{})[0].Task
		// GitLab knows only that the body was edited, and GitHub's REST not even that.
		body := "Guard the index"
		flags := map[string][]string{"gitlab": {task.FlagIssueEdited}, "rest": {task.FlagIssueUnverified}}[f.kind]
		if f.kind == "graphql" {
			body = "It panics."
		}
		equal(t, "statement", got.ProblemStatement, "Crash on no input\n\n"+body)
		equal(t, "the rest", []any{got.StatementSource, got.HintsText, got.CreatedAt, got.Kind, got.IssueURLs, strings.Join(got.Flags, " "), f.warnings},
			[]any{"issue", "Me too.\n\nOnly on Linux.", "2026-03-10T00:00:00Z", "fix", []string{f.issueURL("acme/lib#7")}, strings.Join(flags, " "), []string(nil)})

		again := f.mine(p, miner.Options{})[0].Task
		equal(t, "a second run", []any{again, f.requests}, []any{got, []string(nil)})
	})
}

func TestWhereTheStatementComesFrom(t *testing.T) {
	eachForge(t, func(t *testing.T, f *forge) {
		p := newProject(t, nil)
		for n, title := range []string{"One", "Two", "Three", "Four", "Five"} {
			f.issues[fmt.Sprint("acme/lib#", n+1)] = newIssue("2026-03-01", title, "")
		}
		f.issues["other/repo#5"] = newIssue("2026-03-01", "Elsewhere", "")
		f.issues["acme/lib#6"] = &issue{deleted: true}
		f.issues["acme/lib#8"] = newIssue("2026-03-15", "Late", "")
		f.issues["acme/lib#404"] = newIssue("2020-01-01", "Long done", "")
		f.issues["acme/lib#404"].closed = "2020-02-01"
		var want []string
		add := func(body, statement string) *pull {
			want = append(want, statement)
			return f.squash(p, 20+len(want), body)
		}
		const ownText = "pull_request: Guard against empty input"
		add("Fix #2, fix #1", "issue: Two\n\n---\n\nOne")
		add("Closes other/repo#5", "issue: Elsewhere")
		add("It reads past the end.\n<!-- Fixes #1 -->", ownText+"\n\nIt reads past the end.")
		add("Fixes #6, fixes #99, fixes #21", ownText)
		add("Fixes #8", "issue: Late issue_after_fix")
		add("", "issue: Three").branch = "3-empty-input"
		add("", ownText).branch = "fix-404-page"
		if f.kind != "rest" {
			add("", "issue: Four").closes = []string{"acme/lib#4"}
		}
		p.fix("Guard it\n\nResolves: #5", "pushed")
		p.fix("Guard another", "bare")
		var got []string
		for _, c := range f.mine(p, miner.Options{}) {
			got = append(got, strings.TrimSpace(fmt.Sprintf("%s: %s %s", c.Task.StatementSource, c.Task.ProblemStatement, strings.Join(seenFlags(c), " "))))
		}
		equal(t, "statements", got, append(want, "issue: Five", "commit: Guard another"))
		equal(t, "warnings", f.warnings, nil)
	})
}

func TestASquashOfOldWorkPredatesTheCutoff(t *testing.T) {
	f := newForge(t, "graphql")
	p := newProject(t, nil)
	f.squash(p, 20, "").opened = "2026-02-01"
	equal(t, "offline", f.mine(p, miner.Options{Offline: true})[0].Task.Flags, []string{task.FlagDateUnverified})
	equal(t, "its requests", f.requests, nil)
	equal(t, "with the forge", f.mine(p, miner.Options{})[0].Reason, task.PredatesCutoff)
	equal(t, "offline, from the cache", f.mine(p, miner.Options{Offline: true})[0].Reason, task.PredatesCutoff)
}

func TestALostRevisionIsFlagged(t *testing.T) {
	f := newForge(t, "graphql")
	p := newProject(t, nil)
	f.squash(p, 20, "Fixes #7")
	f.issues["acme/lib#7"] = &issue{titles: []string{"2026-03-01 Crash"}, bodies: []string{"2026-03-01 ", "2026-03-11 Next", "2026-03-12 Last"}}
	got := f.mine(p, miner.Options{})[0].Task
	equal(t, "the task", []any{got.ProblemStatement, got.Flags}, []any{"Crash\n\nNext", []string{task.FlagIssueEdited}})
}

func TestATransferredIssueIsFollowed(t *testing.T) {
	for _, kind := range []string{"graphql", "rest"} {
		f := newForge(t, kind)
		p := newProject(t, nil)
		f.squash(p, 20, "Fixes #7, fixes acme/core#3")
		f.issues["acme/lib#7"] = &issue{movedTo: "acme/core#3"}
		f.issues["acme/core#3"] = newIssue("2026-03-01", "Moved", "")
		got := f.mine(p, miner.Options{})[0].Task
		equal(t, kind, []any{got.ProblemStatement, got.IssueURLs}, []any{"Moved", []string{f.issueURL("acme/core#3")}})
	}
}

func TestARebasedPullRequestIsOneChange(t *testing.T) {
	eachForge(t, func(t *testing.T, f *forge) {
		p := newProject(t, nil)
		commit := func(request *pull, author, committed, file string) string {
			written := p.Now.Format(time.RFC3339)
			p.Env = []string{"GIT_AUTHOR_EMAIL=" + author, "GIT_COMMITTER_DATE=" + at(committed)}
			id := p.Commit("Work on "+file, gittest.Files{file: "package x\n"})
			request.landed = append(request.landed, id)
			request.commits = append(request.commits, strings.Repeat("b", 40)+" "+written+" "+author)
			return id
		}
		for n := range 4 {
			f.pulls = append(f.pulls, &pull{number: 20 + n, title: "Work", opened: "2026-03-05"})
		}
		// The graph does not join the first request's commits, and wrongly joins those of the next two.
		commit(f.pulls[0], "a@example.com", "2026-03-20", "a_test.go")
		first := commit(f.pulls[0], "b@example.com", "2026-03-21", "a.go")
		commit(f.pulls[1], "a@example.com", "2026-03-22", "b.go")
		second := commit(f.pulls[1], "a@example.com", "2026-03-22", "b_test.go")
		commit(f.pulls[2], "a@example.com", "2026-03-22", "c.go")
		commit(f.pulls[2], "a@example.com", "2026-03-22", "c_test.go")
		// The last only carried a commit to another branch.
		p.Env = nil
		p.on("2026-03-25")
		pushed := p.fix("Pushed", "d")
		f.pulls[3].landed = []string{pushed, strings.Repeat("c", 40)}
		got := map[string]string{}
		for _, c := range f.mine(p, miner.Options{}) {
			got[c.Task.InstanceID] = fmt.Sprint(c.Task.BaseCommit, c.FixFiles, c.TestFiles)
		}
		equal(t, "changes", got, map[string]string{
			"acme__lib-20": p.root + "[a.go] [a_test.go]", "acme__lib-21": first + "[b.go] [b_test.go]", "acme__lib-22": second + "[c.go] [c_test.go]",
			"acme__lib-" + pushed[:12]: f.pulls[2].landed[1] + "[d.go] [d_test.go]",
		})
	})
}

func TestImagesComeFromTheForgeAlone(t *testing.T) {
	eachForge(t, func(t *testing.T, f *forge) {
		other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("another host was asked") }))
		defer other.Close()
		place := f.URL + "/user-attachments/assets/"
		if f.kind == "gitlab" {
			place = "/uploads/" + strings.Repeat("0", 32) + "/"
		}
		var left string
		for _, address := range []string{
			place + "gone", place + "huge", place + "svg", other.URL + "/user-attachments/assets/ok", f.URL + "/admin/ok",
			f.URL + "/user-attachments/assets/away?to=" + other.Listener.Addr().String(),
		} {
			left += "\n![](" + address + ")"
		}
		p := newProject(t, nil)
		f.squash(p, 20, "Fixes #7")
		f.issues["acme/lib#7"] = newIssue("2026-03-01", "Ugly", `![wide](`+place+`ok) <img width=9 alt="narrow" src="`+place+`ok">`+left)
		got := f.mine(p, miner.Options{})[0]
		name := fmt.Sprintf("images/%x.png", sha256.Sum256([]byte(png)))
		equal(t, "the task", []any{got.Task.ProblemStatement, got.Task.ImageAssets, got.Images, got.Task.Subsets, seenFlags(got)},
			[]any{"Ugly\n\n![wide](" + name + ") ![narrow](" + name + ")" + left, []string{name}, [][]byte{[]byte(png)}, []string{"multimodal"}, []string{"image_missing"}})
	})
}

func TestIssuesFromFiles(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	p.on("2026-03-10")
	p.fix("PROJ-12: guard the index in UTF-8", "a")
	p.Write(gittest.Files{"changes/7.bugfix.rst": "Guarded.\n"})
	p.fix("Guard it (#8)", "b")
	p.fix("PROJ-13 Guard another", "c")
	dir := t.TempDir()
	for name, text := range map[string]string{
		"jira.csv": "Summary;Issue key;Issue Type;Created;Updated;Description\nCrash (PROJ-12);PROJ-12;Story;01/Mar/26 9:00 AM;01/Jul/26 9:00 AM;Call {{f()}}\n",
		"gh.json":  `[{"number":7,"title":"Seven","body":"Fixed in #8."},{"number":8,"title":"Eight"}]`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	changes, err := miner.Mine(t.Context(), miner.Options{
		Repo: p.Dir, Settings: task.Settings{Since: since}, IssueFiles: []string{dir + "/jira.csv", dir + "/gh.json"},
	})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, c := range changes {
		got = append(got, fmt.Sprint(c.Task.Kind, c.Task.Flags, c.Task.ProblemStatement))
	}
	equal(t, "tasks", got, []string{"feature[issue_unverified]Crash\n\nCall `f()`", "other[date_unverified]Seven", "other[]PROJ-13 Guard another"})
}

func TestAPullRequestOnTheForgeGetsItsIssueFromAJiraExport(t *testing.T) {
	export := "Issue key,Summary,Description\n"
	for n, title := range []string{"One", "Two", "Three", "Four"} {
		export += fmt.Sprintf("PROJ-%d,%s,Call {{f()}}\n", n+1, title)
	}
	file := filepath.Join(t.TempDir(), "jira.csv")
	if err := os.WriteFile(file, []byte(export), 0o644); err != nil {
		t.Fatal(err)
	}
	// No commit names a key, so each link comes from the forge.
	eachForge(t, func(t *testing.T, f *forge) {
		p := newProject(t, nil)
		f.issues["acme/lib#7"] = newIssue("2026-03-01", "Seven", "")
		f.squash(p, 20, "").title = "[PROJ-1] Guard against empty input"
		f.squash(p, 21, "Jira: https://acme.atlassian.net/browse/PROJ-2")
		f.squash(p, 22, "").branch = "ann/proj-3-empty-input"
		f.squash(p, 23, "Fixes PROJ-4 and #7")
		f.squash(p, 24, "Fixes PROJ-99")
		var got []string
		for _, c := range f.mine(p, miner.Options{IssueFiles: []string{file}}) {
			got = append(got, c.Task.StatementSource+": "+c.Task.ProblemStatement)
		}
		equal(t, "statements", got, []string{
			"issue: One\n\nCall `f()`",
			"issue: Two\n\nCall `f()`",
			"issue: Three\n\nCall `f()`",
			"issue: Four\n\nCall `f()`\n\n---\n\nSeven",
			"pull_request: Guard against empty input\n\nFixes PROJ-99",
		})
		equal(t, "warnings", f.warnings, nil)
	})
}
