package main

import (
	"bufio"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/fixmine/fixmine/internal/browsertest"
	"github.com/fixmine/fixmine/internal/git/gittest"
)

// review serves the folder "out" until stop is called.
func (p place) review(reviewer string) (address string, stop func()) {
	cmd := p.command("fixmine", "review", "out", "--reviewer", reviewer)
	cmd.Stderr = p.t.Output()
	out, err := cmd.StdoutPipe()
	must(p.t, err)
	must(p.t, cmd.Start())
	address, err = bufio.NewReader(out).ReadString('\n')
	must(p.t, err)
	return strings.TrimSpace(address), func() { must(p.t, cmd.Process.Signal(os.Interrupt)); must(p.t, cmd.Wait()) }
}

func TestReviewInABrowser(t *testing.T) {
	t.Parallel()
	const hostile = `</textarea><img src=x onerror="document.title=1"><script>document.title=1</script>`
	p, at := newShellProject(t, ""), newPlace(t)
	p.Now, p.lib = p.Now.Add(20*24*time.Hour), "greet() { echo 'welcome to the shop'; } # "+hostile+"\n"
	p.Commit("Fix the greeting `"+hostile+"`", gittest.Files{"lib.sh": p.lib, "tests/any.sh": "greet", "tests/exact.sh": `[ "$(greet)" = "welcome to the shop" ]`})
	p.fix("other", "other")
	at.build(p.buildArgs())
	verified := func() string {
		must(t, at.command("fixmine", "export", "out", "--subset", "verified", "--to", "verified.jsonl").Run())
		text, err := os.ReadFile(at.dir + "/verified.jsonl")
		must(t, err)
		return string(text)
	}

	address, stop := at.review("first")
	page := browsertest.Open(t, address)
	press := func(keys, until string) { t.Helper(); page.Do(chromedp.KeyEvent(keys)); page.Await(until) }
	const loaded, saved = `document.readyState == 'complete'`, `document.getElementById('status').innerText == 'Saved'`
	press("j", `location.pathname.endsWith('/2') && `+loaded)
	press("k", `location.pathname.endsWith('/1') && `+loaded)
	if got := page.Ask(`[document.images.length, document.scripts.length, text.value.includes('<script>'), document.querySelector('#tests .row + .flag b').innerText, document.querySelectorAll('#fix .s').length > 0].join(' ')`); got != "0 1 true unstated_text true" {
		t.Errorf("images, scripts, the statement as text, the flag at its line, and highlighting: %s", got)
	}
	page.Await(`document.querySelector('section:last-child pre').innerText.includes('not ok - tests/exact.sh')`)
	press("e It must say welcome to the shop, in just those words, to each visitor.", `!document.querySelector('.flag')`)
	press(kb.Escape+"s1t0d2x\t a", saved+` && document.getElementById('standing').innerText.includes('verified')`)
	page.Do(chromedp.Reload())
	if got := page.Ask(`[...new FormData(form)].slice(1).map(pair => pair[1]).join(' ')`); got != "tests::tests/any.sh 1 0 1-4 hours accept " {
		t.Errorf("after reloading: %q", got)
	}
	press("x ", `document.getElementById('status').innerText.includes('needs a fail-to-pass test')`)
	checkGuards(t, address)
	stop()

	got, reviewed := verified(), at.files("out")
	for _, part := range []string{`"FAIL_TO_PASS":["tests::tests/any.sh"]`, `"subsets":["fair","verified"]`, `"difficulty":"1-4 hours"`, `"statement_source":"manual"`, "to each visitor"} {
		if !strings.Contains(got, part) || strings.Count(got, "\n") != 1 {
			t.Errorf("the verified subset lacks %s:\n%s", part, got)
		}
	}
	at.build(p.buildArgs())
	at.expect(reviewed, "building again")

	address, stop = at.review("second")
	page.Do(chromedp.Navigate(address))
	page.Await(`document.body.innerText.includes('first: accept, statement 1, tests 0') && ` + loaded)
	press("t2", saved)
	pulled, _ := filepath.Glob(at.dir + "/out/statements/*.md")
	must(t, os.WriteFile(pulled[0], []byte("A teammate's words."), 0o644))
	press("s0", `document.getElementById('status').innerText.includes('has changed')`)
	stop()
	if text, _ := os.ReadFile(pulled[0]); string(text) != "A teammate's words." {
		t.Errorf("a statement that came during the review is now %q", text)
	}
	if got := verified(); got != "" {
		t.Errorf("after a second reviewer's bad rating: %s", got)
	}
}

func checkGuards(t *testing.T, address string) {
	root := address[:strings.Index(address[len("http://"):], "/")+len("http://")]
	for _, c := range []struct {
		method, url, host, origin string
		status                    int
	}{
		{"GET", address, "", "", 200}, {"POST", address + "/preview", "", root, 200},
		{"GET", root + "/1", "", "", 403}, {"GET", address, "rebound.test:80", "", 403},
		{"POST", address + "/save", "", "http://other.test", 403}, {"POST", address + "/save", "", "", 403},
	} {
		request, _ := http.NewRequest(c.method, c.url, strings.NewReader("{}"))
		request.Host = c.host
		request.Header.Set("Origin", c.origin)
		reply, err := http.DefaultClient.Do(request)
		must(t, err)
		if reply.Body.Close(); reply.StatusCode != c.status {
			t.Errorf("%+v: %d", c, reply.StatusCode)
		}
	}
}
