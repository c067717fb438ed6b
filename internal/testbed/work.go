package testbed

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/fixmine/fixmine/internal/dataset/seal"
	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/sandbox"
)

// TranscriptFile is where an agent may leave its transcript.
const TranscriptFile = language.OutputFile

// AgentRun is a session whose changes to the tree are kept.
type AgentRun struct {
	Session
	Time     time.Duration
	Listener *sandbox.Listener
	// Program is the agent's own install, if it has one.
	Program Program
	// Strip, if set, picks files to take out of the repository.
	Strip func(name string) bool
	// MayInstall lets the dependencies be written to, for this sandbox alone.
	MayInstall bool
	// Transcript takes what was left at TranscriptFile.
	Transcript io.Writer
}

// Work is what came of a job.
type AgentResult struct {
	ExitCode int
	Time     time.Duration
	// Limit names the limit that ended it, if one did.
	Limit string
	Patch string
	// LeftOut says which files are not in the patch, and why.
	LeftOut []string
}

// Work runs an agent as [Workspace.Enter] does. Its patch is the tree at its end against
// the tree after set-up, whatever it has done with git.
func (b *AgentSandbox) Run(ctx context.Context, job AgentRun) (work AgentResult, err error) {
	base := b.trees[Base]
	access, err := b.programAccess(job.Program)
	if err == nil && job.Strip != nil {
		err = seal.Strip(ctx, base.files, job.Strip)
	}
	if err != nil {
		return work, err
	}
	spec, err := b.agentSpec(ctx, job.Session, access)
	if err != nil {
		return work, err
	}
	exchange, err := b.folderOf(nil)
	if err != nil {
		return work, err
	}
	for i, m := range spec.Mounts {
		if job.MayInstall && strings.HasPrefix(m.Source+"/", b.env.dir+"/") {
			spec.Mounts[i].Access = sandbox.Scratch
		}
	}
	spec.Mounts = append(spec.Mounts, sandbox.Mount{Source: exchange, Target: language.ExchangeDir, Access: sandbox.Writable})
	spec.Listener = job.Listener
	spec.Limits.Time = job.Time
	if job.Program.Machine != nil {
		spec.Image = job.Program.Machine.Image
	}
	before, err := b.list(base, nil)
	if err != nil {
		return work, err
	}
	start := time.Now()
	result, err := b.lab.runGuarded(ctx, spec, exchange)
	work = AgentResult{ExitCode: result.ExitCode, Time: time.Since(start), Limit: string(result.Exceeded)}
	if limit, past := errors.AsType[*language.LimitError](err); past {
		work.Limit = limit.Key
	} else if err != nil {
		return work, err
	}
	if _, err := os.Lstat(filepath.Join(exchange, notReadyFile)); !errors.Is(err, fs.ErrNotExist) && result.ExitCode == notReadyCode {
		return work, errors.New("a service did not get ready")
	}
	_ = readOutput(exchange, func(r io.Reader) error { // The agent need leave none.
		_, err := io.Copy(job.Transcript, io.LimitReader(r, b.lab.limits.ReportBytes))
		return err
	})
	work.Patch, work.LeftOut, err = b.capture(ctx, base, before)
	return work, err
}
