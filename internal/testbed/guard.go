package testbed

import (
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/limits"
	"github.com/fixmine/fixmine/internal/sandbox"
)

const guardInterval = 100 * time.Millisecond

// runGuarded adds the limits that a sandbox does not know of: what the command
// prints, the report that it leaves in exchange, and the room on the disk.
func (l *Host) runGuarded(ctx context.Context, spec sandbox.Spec, exchange string) (sandbox.Result, error) {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	var printed atomic.Int64
	stdout := &counter{spec.Stdout, &printed}
	stderr := &counter{spec.Stderr, &printed}
	if spec.Stdout == spec.Stderr { // One writer is one pipe, which keeps the order.
		stderr = stdout
	}
	spec.Stdout = stdout
	spec.Stderr = stderr
	check := func() error {
		if printed.Load() > l.limits.OutputBytes {
			return &language.LimitError{What: "printed more than " + limits.Size(l.limits.OutputBytes), Key: "output"}
		}
		if info, err := os.Lstat(outputIn(exchange)); err == nil && info.Size() > l.limits.ReportBytes {
			return &language.LimitError{What: "wrote a report of more than " + limits.Size(l.limits.ReportBytes), Key: "report"}
		}
		return cache.CheckRoom(l.work, "")
	}
	go func() {
		for ticks := time.Tick(guardInterval); ctx.Err() == nil; <-ticks {
			if err := check(); err != nil {
				end(err)
			}
		}
	}()
	result, err := l.sandbox.Run(ctx, spec)
	if ctx.Err() != nil {
		return result, context.Cause(ctx)
	} else if err != nil {
		return result, err
	}
	switch result.Exceeded {
	case sandbox.MemoryLimit, sandbox.DiskLimit, sandbox.ProcessLimit:
		key := map[sandbox.Limit]string{sandbox.MemoryLimit: "memory", sandbox.DiskLimit: "disk", sandbox.ProcessLimit: "processes"}[result.Exceeded]
		return result, &language.LimitError{What: fmt.Sprintf("passed the sandbox's %s limit", result.Exceeded), Key: key}
	default:
		return result, check()
	}
}

func outputIn(exchange string) string {
	return filepath.Join(exchange, path.Base(language.OutputFile))
}

type counter struct {
	io.Writer
	total *atomic.Int64
}

func (c *counter) Write(data []byte) (int, error) {
	c.total.Add(int64(len(data)))
	return c.Writer.Write(data)
}

// DiskFull returns the error for a full disk, if that is what err comes of. Such
// an error says nothing of the change, and the next one would meet it too.
func (l *Host) DiskFull(err error) error {
	if err == nil || cache.IsFull(err) {
		return err
	}
	for _, dir := range []string{l.work, os.TempDir()} {
		if full := cache.CheckRoom(dir, err.Error()); full != nil {
			return full
		}
	}
	return nil
}
