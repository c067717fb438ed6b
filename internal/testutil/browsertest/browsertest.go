// Package browsertest gives a test a real browser.
package browsertest

import (
	"context"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/fixmine/fixmine/internal/testutil"
)

// Page is a tab, whose failures end the test.
type Page struct {
	t   *testing.T
	ctx context.Context
}

// Open starts Chromium, which can reach nothing but the loopback, until the test ends.
func Open(t *testing.T, address string) Page {
	ctx, cancel := context.WithTimeout(context.Background(), 6*time.Minute)
	t.Cleanup(cancel)
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testutil.NeedProgram(t, "chromium")),
		chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	p := Page{t, ctx}
	p.Do(chromedp.Navigate(address))
	return p
}

// NewTab opens another tab of the same browser, until the test ends.
func (p Page) NewTab(address string) Page {
	p.t.Helper()
	ctx, cancel := chromedp.NewContext(p.ctx)
	p.t.Cleanup(cancel)
	tab := Page{p.t, ctx}
	tab.Do(chromedp.Navigate(address))
	return tab
}

// Do acts on the page.
func (p Page) Do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	if err := chromedp.Do(p.ctx, actions...); err != nil {
		p.t.Fatal(err)
	}
}

// Type presses keys as a keyboard does. By default chromedp sends a key's text
// in an event of its own, which a page cannot prevent by handling the key.
func (p Page) Type(keys string) {
	p.t.Helper()
	for _, key := range keys {
		p.Do(chromedp.KeyEvent(string(key), func(event *input.DispatchKeyEventParams) {
			event.Text = ""
			if event.Type == kb.KeyDown && kb.Keys[key] != nil && kb.Keys[key].Print {
				event.Text = kb.Keys[key].Text
			}
		}))
	}
}

// Get returns what an action gives.
func Get[T any](p Page, action chromedp.Action[T]) T {
	p.t.Helper()
	value, err := chromedp.Run(p.ctx, action)
	if err != nil {
		p.t.Fatal(err)
	}
	return value
}

// Ask returns the text that a script gives.
func (p Page) Ask(script string) string {
	p.t.Helper()
	return Get(p, chromedp.Evaluate[string](script))
}

// Await waits until a script gives true, across any loading of a page.
func (p Page) Await(script string) {
	p.t.Helper()
	for end := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if holds, _ := chromedp.Run(p.ctx, chromedp.Evaluate[bool](script)); holds {
			return
		}
		if time.Now().After(end) {
			p.t.Fatalf("never true: %s\n%s", script, p.Ask("document.body.innerText"))
		}
	}
}
