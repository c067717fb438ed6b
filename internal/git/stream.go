package git

import (
	"bufio"
	"context"
	"io"
	"strings"
)

// Stream runs git on the repository and hands its output to read as it comes,
// for output that is too large to hold. Unless it fails, read must reach the end.
func (r *Repo) Stream(ctx context.Context, stdin io.Reader, read func(*bufio.Reader) error, args ...string) error {
	cmd := Command(ctx, r.View, args...)
	var stderr strings.Builder
	cmd.Stdin = stdin
	cmd.Stderr = &stderr
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return Failure(ctx, args[0], err, "")
	}
	readErr := read(bufio.NewReaderSize(out, 1<<16))
	if readErr != nil {
		_ = cmd.Process.Kill() // It may have ended already.
	}
	// Where git gave up, its own words say more than a complaint about short output.
	if err := cmd.Wait(); err != nil && (readErr == nil || stderr.Len() > 0 || ctx.Err() != nil) {
		return r.Explain(Failure(ctx, args[0], err, stderr.String()))
	}
	return readErr
}
