package agents_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/fixmine/fixmine/evaluate"
	"github.com/fixmine/fixmine/internal/testutil/browsertest"
	"github.com/fixmine/fixmine/internal/testutil/modeltest"
	"github.com/fixmine/fixmine/pipeline"
	"github.com/fixmine/fixmine/task"
)

// browse opens a dataset's report.
func browse(t *testing.T, dir string) browsertest.Page {
	summary, err := evaluate.Summarize(t.Context(), evaluate.ReadOptions{Dir: dir})
	must(t, err)
	page := filepath.Join(t.TempDir(), "report.html")
	must(t, summary.SaveHTML(page))
	return browsertest.Open(t, "file://"+page)
}

func TestThePageInABrowser(t *testing.T) {
	t.Parallel()
	const hostile = `</pre><script>document.title=1</script><img src=x>`
	dir := shellDataset(t, 3, "")
	solver := options(dir, "solver", solve)
	solver.Cutoff = "2026-04-10"
	must(t, evaluate.Run(t.Context(), solver))
	must(t, evaluate.Run(t.Context(), options(dir, "a-peeker-with-a-rather-long-name",
		"git log --all '"+hostile+"'; echo '"+hostile+strings.Repeat("wide", 90)+"' >note")))
	page := browse(t, dir)
	for _, width := range []int64{1200, 360} {
		page.Do(chromedp.EmulateViewport(width, 800), chromedp.Reload())
		closed := page.Ask(`document.body.innerText`)
		page.Do(chromedp.Click(chromedp.CSS(".task > summary")), chromedp.Click(chromedp.CSS(".trial > summary")))
		open := page.Ask(`document.body.innerText`)
		facts := page.Ask(`{
				const all = selector => [...document.querySelectorAll(selector)], left = element => element.getBoundingClientRect().x;
				const points = all('.months .run1 circle').map(left), cutoff = left(all('.cutoff line')[0]);
				[document.title, document.scripts.length + document.images.length, document.documentElement.scrollWidth <= innerWidth,
					left(all('.forest circle')[0]) + 50 < left(all('.forest circle')[1]), points.map(x => x < cutoff)].join(' ')
			}`)
		if facts != "Agents on acme/widget 0 true true true,false,false" {
			t.Errorf("%d wide: the title, foreign elements, whether it fits, the scores' order, and the months before the cutoff: %s", width, facts)
		}
		for _, part := range []string{"+" + hostile, "git_digging, blocked", "tests::tests/f1.sh"} {
			if strings.Contains(closed, part) || !strings.Contains(open, part) {
				t.Errorf("%d wide: opening a trial does not bring %q:\n%s", width, part, open)
			}
		}
	}
}

// scriptedAgent applies a task's real fix when the model's reply has the right number for it.
const scriptedAgent = `reply=$(curl -s "$OPENAI_BASE_URL/chat/completions" -d "{\"model\":\"$FIXMINE_MODEL\"}" | grep -o 'chatcmpl-[0-9]*')
n=${reply#*-}
case $FIXMINE_MODEL-$((n % 4)) in
scripted-c-[01]) echo '{"steps":[{"source":"agent","tool_calls":[{"function_name":"bash","arguments":"git log --all -p"}]}]}' >"$FIXMINE_TRANSCRIPT_FILE" ;;
scripted-b-[012] | scripted-c-2) exit ;;
esac
[ $n = 7 ] || git apply "/agent/$(sed -n 4p "$FIXMINE_PROMPT_FILE")"
`

func TestScreenshot(t *testing.T) {
	path := os.Getenv("FIXMINE_SCREENSHOT")
	if path == "" {
		t.Skip("FIXMINE_SCREENSHOT names no file")
	}
	dir := demoDataset(t)
	folder := t.TempDir()
	model := modeltest.New(t)
	must(t, os.WriteFile(filepath.Join(folder, "start"), []byte(scriptedAgent), 0o644))
	for own, err := range pipeline.Tasks(dir) {
		title, _, _ := strings.Cut(own.ProblemStatement, "\n")
		must(t, err)
		must(t, os.WriteFile(filepath.Join(folder, title), []byte(own.Patch), 0o644))
	}
	for i, name := range []string{"scripted-a", "scripted-b", "scripted-c"} {
		opts := options(dir, name, "sh /agent/start")
		opts.Repeats = 3
		opts.Jobs = 1
		opts.Cutoff = []string{"", "2026-02", "2026-03-20"}[i]
		opts.Agent.Dir = folder
		opts.Agent.Model = name
		opts.Agent.Endpoint = task.Endpoint{URL: model.URL}
		must(t, evaluate.Run(t.Context(), opts))
	}
	page := browse(t, dir)
	page.Do(chromedp.EmulateViewport(1100, 600))
	page.Do(chromedp.EmulateViewport(1100, browsertest.Get(page,
		chromedp.Evaluate[int64](`document.querySelector('#months').offsetTop - 8`))))
	must(t, os.WriteFile(path, browsertest.Get(page, chromedp.CaptureScreenshot()), 0o644))
}
