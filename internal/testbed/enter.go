package testbed

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/sandbox"
	"github.com/fixmine/fixmine/internal/statement"
)

// Session is a command to run as an agent would.
type Session struct {
	Argv           []string
	Env            []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Terminal       bool
	// PromptFiles holds the files of [brief.Files].
	PromptFiles map[string]string
}

// Enter runs a command on the sealed base, in the sandbox that an agent gets:
// nothing in it was built from, or has seen, any later tree. It returns the
// exit code. The bed must not have run a test.
func (b *AgentSandbox) Enter(ctx context.Context, session Session) (int, error) {
	spec, err := b.agentSpec(ctx, session, language.Access{})
	if err != nil {
		return 0, err
	}
	result, err := b.lab.sandbox.Run(ctx, spec)
	return result.ExitCode, err
}

// agentSpec builds the base, and describes a sandbox with no time limit on it.
func (b *Workspace) agentSpec(ctx context.Context, session Session, more language.Access) (spec sandbox.Spec, err error) {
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
	if _, _, err := language.Ended(err); err != nil { // That the base does not build may be the very problem.
		return spec, err
	}
	told, err := b.folderOf(session.PromptFiles)
	if err != nil {
		return spec, err
	}
	sh := b.agentShell(b.trees[Base], warm, copies, more)
	spec = sh.spec
	spec.Mounts = append(spec.Mounts, sandbox.Mount{Source: told, Target: statement.PromptDir})
	spec.Argv = withServices(b.subject.Recipe.Services, session.Argv)
	spec.Dir = language.TestbedDir
	spec.Env = sh.env(append(session.Env, "FIXMINE_PROMPT_FILE="+statement.PromptDir+"/"+statement.PromptName))
	spec.Stdin = session.Stdin
	spec.Stdout = session.Stdout
	spec.Stderr = session.Stderr
	spec.Terminal = session.Terminal
	spec.Limits.Time = 0
	return spec, nil
}

func (b *Workspace) agentShell(t *tree, warm string, copies []string, more language.Access) *shell {
	sh := b.shell(t, sandbox.Writable, scratchCache(warm))
	sh.grant(more)
	if len(more.Mounts) > 0 { // They may have covered what the toolchain hides.
		sh.grant(language.Access{Blank: b.facts().Access.Blank})
	}
	sh.grant(language.Access{Blank: copies})
	return sh
}

// folderOf writes files to a new directory of the bed's.
func (b *Workspace) folderOf(files map[string]string) (string, error) {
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
