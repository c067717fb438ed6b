// Package slurm runs the shards of a command as an array job, and sees each to its end.
// It only submits, watches and cancels: placing the jobs is for Slurm.
package slurm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/task"
)

// Job is a command to run in shards.
type Job struct {
	// Argv is fixmine and its arguments. Each shard adds --shard and --out.
	Argv  []string
	Count int
	// Dir gets the shards' directories and logs. It and the program must be where the nodes see them.
	Dir string
	// Partition, Account, Time, Memory and CPUs are passed on where they are set.
	Partition, Account, Time, Memory, CPUs string
	Progress                               func(task.Progress)
	Warn                                   func(string)
}

const (
	// exitUsage is fixmine's exit code for bad flags, which another try would not change.
	exitUsage = 2
	// A shard is given up after maxIdle tries in a row that have judged nothing new.
	maxIdle = 3
	// patience is how long Slurm may fail to answer, as while its controller restarts.
	patience = 10 * time.Minute
	// maxPause bounds the time between two looks, which grows from a second.
	maxPause = 30 * time.Second
)

// Check fails where there is no Slurm to submit to.
func Check() error {
	for _, program := range []string{"sbatch", "squeue", "scancel"} {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("--on slurm needs %s, which is not on PATH; run it on a cluster's login node", program)
		}
	}
	return nil
}

// Run returns the shards' directories once all are done. However it ends, it leaves no job behind.
func (j Job) Run(ctx context.Context) (dirs []string, err error) {
	if j.Dir, err = filepath.Abs(j.Dir); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(j.Dir, 0o755); err != nil {
		return nil, err
	}
	w := &watch{Job: j, name: "fixmine-" + cache.Key(j.Dir)[:10], seen: map[string]bool{}}
	for i := 1; i <= j.Count; i++ {
		s := &shard{index: i, path: filepath.Join(j.Dir, fmt.Sprintf("%d-of-%d", i, j.Count))}
		w.shards = append(w.shards, s)
		dirs = append(dirs, s.path)
	}
	defer func() { err = errors.Join(err, w.cancel(context.WithoutCancel(ctx))) }()
	// A fixmine that was killed has left its jobs running.
	if err := w.cancel(ctx); err != nil {
		return nil, err
	}
	return dirs, w.run(ctx)
}

// watch is the state of one call of [Job.Run]. Its jobs have one name.
type watch struct {
	Job
	name   string
	shards []*shard
	// seen holds the items that shards have ended.
	seen map[string]bool
}

func (w *watch) run(ctx context.Context) error {
	for _, s := range w.shards {
		if err := errors.Join(os.RemoveAll(s.path+".log"), os.RemoveAll(s.path+".exit")); err != nil {
			return err
		}
	}
	if err := w.submit(ctx, w.shards); err != nil {
		return err
	}
	task.Progress{Stage: "slurm"}.Send(w.Progress)
	answered := time.Now()
	for pause := time.Second; ; pause = min(pause+pause/20, maxPause) {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
		queued, err := w.queued(ctx)
		if err != nil && time.Since(answered) > patience {
			return err
		}
		if err != nil {
			continue
		}
		answered = time.Now()
		if done, err := w.look(ctx, queued); done || err != nil {
			return err
		}
	}
}

// look submits again the shards that have left the queue unfinished, and reports whether all are done.
func (w *watch) look(ctx context.Context, queued map[int]bool) (bool, error) {
	var lost []*shard
	done := true
	for _, s := range w.shards {
		code, ended := s.exitCode()
		w.relay(s)
		succeeded := ended && code == 0
		done = done && succeeded && !queued[s.index]
		if queued[s.index] || succeeded {
			s.absent = 0
			continue
		}
		// A shared file system may show a job's exit file a little late.
		s.absent++
		if !ended && s.absent < 3 {
			continue
		}
		s.idle++
		if code == exitUsage || s.idle == maxIdle {
			return false, fmt.Errorf("shard %d/%d has failed; the other shards' results are kept, and the same command resumes. "+
				"%s.log ends with:\n%s", s.index, w.Count, s.path, s.tail())
		}
		w.Warn(fmt.Sprintf("shard %d/%d ended unfinished, and is submitted again (try %d)", s.index, w.Count, s.tries+1))
		lost = append(lost, s)
	}
	return done, w.submit(ctx, lost)
}

func (w *watch) submit(ctx context.Context, shards []*shard) error {
	var indexes []string
	for _, s := range shards {
		s.tries++
		s.absent = 0
		indexes = append(indexes, strconv.Itoa(s.index))
		if err := os.RemoveAll(s.path + ".exit"); err != nil {
			return err
		}
	}
	if len(shards) == 0 {
		return nil
	}
	args := []string{"--parsable", "--output=/dev/null", "--no-requeue"}
	for option, value := range map[string]string{
		"job-name": w.name, "array": strings.Join(indexes, ","),
		"partition": w.Partition, "account": w.Account, "time": w.Time, "mem": w.Memory, "cpus-per-task": w.CPUs,
	} {
		if value != "" {
			args = append(args, "--"+option+"="+value)
		}
	}
	// An sbatch that was cut short could leave a job that no one cancels.
	_, err := ask(context.WithoutCancel(ctx), w.script(), "sbatch", args...)
	return err
}

// queued holds the shards that wait or run.
func (w *watch) queued(ctx context.Context) (map[int]bool, error) {
	out, err := ask(ctx, "", "squeue", "--me", "--all", "--noheader", "--array", "--name="+w.name, "--format=%K")
	queued := map[int]bool{}
	for word := range strings.FieldsSeq(out) {
		index, _ := strconv.Atoi(word) // What is no index still counts as a job.
		queued[index] = true
	}
	return queued, err
}

// cancel waits for the jobs to end, since they hold their directories' locks.
func (w *watch) cancel(ctx context.Context) error {
	for start := time.Now(); ; time.Sleep(time.Second) {
		if queued, err := w.queued(ctx); err != nil || len(queued) == 0 {
			return err
		}
		if time.Since(start) > 2*time.Minute {
			return fmt.Errorf("the jobs named %s have not ended; run `scancel --name %[1]s`", w.name)
		}
		if _, err := ask(ctx, "", "scancel", "--name="+w.name, "--user="+strconv.Itoa(os.Getuid())); err != nil {
			return err
		}
	}
}
