package evaluate

import (
	"context"
	"io"

	"github.com/fixmine/fixmine/internal/image/inside"
	"github.com/fixmine/fixmine/internal/usage"
)

// InImage runs a step of the Dockerfiles and scripts that an export for another harness
// holds, and refuses to run outside such an image. args are theirs alone, and may change
// with any release. The exit code is 3 for a graded tree that does not resolve its task.
func InImage(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) (exitCode int, err error) {
	switch n := len(args); {
	case n == 2 && args[0] == "seed":
		return 0, inside.Seed(ctx, args[1], stderr)
	case n == 2 && args[0] == "set-up":
		return 0, inside.SetUp(ctx, args[1], stderr)
	case n == 1 && args[0] == "finish":
		return 0, inside.Finish()
	case n > 1 && args[0] == "enter":
		return inside.Enter(ctx, args[1:], stderr)
	case n == 2 && args[0] == "grade":
		resolved, err := inside.Grade(ctx, args[1], stdin, stdout, stderr)
		return map[bool]int{false: 3}[resolved], err
	}
	return 0, usage.Errorf("%q is no step of an exported image; export again, and use its files as they are", args)
}
