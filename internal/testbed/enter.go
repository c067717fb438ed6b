package testbed

import (
	"context"
	"errors"
	"io"

	"github.com/fixmine/fixmine/internal/sandbox"
	"github.com/fixmine/fixmine/internal/toolchain"
)

// Session is a command to run as an agent would.
type Session struct {
	Argv           []string
	Env            []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Terminal       bool
}

// Enter runs a command on the sealed base, in the sandbox that an agent gets:
// nothing in it was built from, or has seen, any later tree. It returns the
// exit code. The bed must not have run a test.
func (b *Bed) Enter(ctx context.Context, session Session) (int, error) {
	if b.tested {
		return 0, errors.New("this testbed has run tests, so it may hold the fix; prepare a new one")
	}
	copies, err := b.copies()
	if err != nil {
		return 0, err
	}
	warm := b.lab.empty
	if len(copies) == 0 { // Else a copy may have been compiled.
		if warm, err = b.warmCache(ctx); err != nil {
			return 0, err
		}
	}
	t, err := b.built(ctx, Base, scratchCache(warm))
	if err != nil {
		return 0, err
	}
	sh := b.agentShell(t, warm, copies)
	spec := sh.spec
	spec.Argv, spec.Dir, spec.Env = withServices(b.subject.Recipe.Services, session.Argv), toolchain.TestbedDir, sh.env(session.Env)
	spec.Stdin, spec.Stdout, spec.Stderr, spec.Terminal = session.Stdin, session.Stdout, session.Stderr, session.Terminal
	spec.Limits.Time = 0
	result, err := b.lab.sandbox.Run(ctx, spec)
	return result.ExitCode, err
}

func (b *Bed) agentShell(t *tree, warm string, copies []string) *shell {
	sh := b.shell(t, sandbox.Writable, scratchCache(warm))
	sh.grant(toolchain.Access{Blank: copies})
	return sh
}
