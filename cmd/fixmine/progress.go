package main

import (
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"github.com/fixmine/fixmine/task"
)

// display shows progress and warnings: a bar with the time left on a terminal,
// and plain lines elsewhere.
type display struct {
	mu          sync.Mutex
	out, stderr io.Writer
	bars        *mpb.Progress
	bar         *mpb.Bar
	stage       string
	warned      map[string]bool
	animated    bool
}

func newDisplay(stderr io.Writer) *display {
	animated := isTerminal(stderr) && os.Getenv("TERM") != "dumb"
	return &display{out: stderr, stderr: stderr, warned: map[string]bool{}, animated: animated}
}

func (d *display) progress(p task.Progress) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if p.Stage != d.stage {
		d.stage = p.Stage
		d.begin(p)
	}
	if p.InstanceID != "" {
		width := len(fmt.Sprint(p.Total))
		fmt.Fprintf(d.out, "%s %*d/%d  %s  %s\n", p.Stage, width, p.Done, p.Total, printable(p.InstanceID), p.Outcome)
	}
	if d.bar != nil && p.Total > 0 {
		d.bar.SetTotal(int64(p.Total), false)
		d.bar.SetCurrent(int64(p.Done))
	}
}

func (d *display) begin(p task.Progress) {
	d.endBar()
	if d.animated && d.bars == nil {
		d.bars = mpb.New(mpb.WithOutput(d.stderr), mpb.WithWidth(40))
		d.out = d.bars // Lines written there appear above the bar.
	}
	name := mpb.PrependDecorators(decor.Name(p.Stage+" "), decor.Elapsed(decor.ET_STYLE_GO, decor.WCSyncSpaceR))
	switch {
	case d.bars == nil && p.Total > 0:
		fmt.Fprintf(d.out, "%s: %d to do\n", p.Stage, p.Total)
	case d.bars == nil:
		fmt.Fprintf(d.out, "%s\n", p.Stage)
	case p.Total == 0 && p.Stage != "mine":
		d.bar = d.bars.New(0, mpb.SpinnerStyle().PositionLeft(), name)
	default:
		left := timeLeft{decor.AverageETA(decor.ET_STYLE_GO)}
		d.bar = d.bars.AddBar(0, name, mpb.AppendDecorators(decor.CountersNoUnit("%d/%d  "), left))
	}
}

// timeLeft gives no estimate until an item has ended.
type timeLeft struct{ decor.Decorator }

func (t timeLeft) Decor(s decor.Statistics) (string, int) {
	if s.Current == 0 {
		return "", 0
	}
	text, width := t.Decorator.Decor(s)
	return text + " left", width + len(" left")
}

func (d *display) endBar() {
	if d.bar != nil {
		d.bar.Abort(true)
		d.bar.Wait()
	}
}

func (d *display) warn(message string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.warned[message] {
		d.warned[message] = true
		fmt.Fprintln(d.out, "warning:", printable(message))
	}
}

// close takes the bar off the screen. It comes before any result is printed.
func (d *display) close() {
	if d.bars != nil {
		d.endBar()
		d.bars.Wait()
		d.bars = nil
		d.bar = nil
		d.out = d.stderr
	}
}
