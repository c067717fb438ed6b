package testbed

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/fixmine/fixmine/internal/brief"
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
	// Brief holds the files of [brief.Files].
	Brief map[string]string
}

// Enter runs a command on the sealed base, in the sandbox that an agent gets:
// nothing in it was built from, or has seen, any later tree. It returns the
// exit code. The bed must not have run a test.
func (b *Bed) Enter(ctx context.Context, session Session) (int, error) {
	spec, err := b.agentSpec(ctx, session, toolchain.Access{})
	if err != nil {
		return 0, err
	}
	result, err := b.lab.sandbox.Run(ctx, spec)
	return result.ExitCode, err
}

// agentSpec builds the base, and describes a sandbox with no time limit on it.
func (b *Bed) agentSpec(ctx context.Context, session Session, more toolchain.Access) (spec sandbox.Spec, err error) {
	if b.tested {
		return spec, errors.New("this testbed has run tests, so it may hold the fix; prepare a new one")
	}
	copies, err := b.copies()
	if err != nil {
		return spec, err
	}
	warm := b.lab.empty
	if len(copies) == 0 { // Else a copy may have been compiled.
		if warm, err = b.warmCache(ctx); err != nil {
			return spec, err
		}
	}
	_, err = b.built(ctx, Base, scratchCache(warm))
	if _, _, err := toolchain.Ended(err); err != nil { // That the base does not build may be the very problem.
		return spec, err
	}
	told, err := b.folderOf(session.Brief)
	if err != nil {
		return spec, err
	}
	sh := b.agentShell(b.trees[Base], warm, copies, more)
	spec = sh.spec
	spec.Mounts = append(spec.Mounts, sandbox.Mount{Source: told, Target: brief.Dir})
	spec.Argv, spec.Dir = withServices(b.subject.Recipe.Services, session.Argv), toolchain.TestbedDir
	spec.Env = sh.env(append(session.Env, "FIXMINE_PROMPT_FILE="+brief.Dir+"/"+brief.PromptName))
	spec.Stdin, spec.Stdout, spec.Stderr, spec.Terminal = session.Stdin, session.Stdout, session.Stderr, session.Terminal
	spec.Limits.Time = 0
	return spec, nil
}

func (b *Bed) agentShell(t *tree, warm string, copies []string, more toolchain.Access) *shell {
	sh := b.shell(t, sandbox.Writable, scratchCache(warm))
	sh.grant(more)
	if len(more.Mounts) > 0 { // They may have covered what the toolchain hides.
		sh.grant(toolchain.Access{Blank: b.facts().Access.Blank})
	}
	sh.grant(toolchain.Access{Blank: copies})
	return sh
}

// folderOf writes files to a new folder of the bed's.
func (b *Bed) folderOf(files map[string]string) (string, error) {
	dir, err := os.MkdirTemp(b.dir, "")
	for name, text := range files {
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644)
		}
	}
	if err != nil {
		return "", err
	}
	return dir, os.Chmod(dir, 0o755)
}
