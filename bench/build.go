package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/fixmine/fixmine/pipeline"
	"github.com/fixmine/fixmine/task"
)

// benchBuild measures several rounds, which share nothing but the downloads. The last leaves its dataset in opts.Dir.
func benchBuild(ctx context.Context, opts pipeline.Options, scratch string, sample, rounds int) error {
	base, err := newBaselines(ctx, opts, scratch)
	if err != nil {
		return err
	}
	if err := base.download(ctx); err != nil {
		return err
	}
	var all medians
	for number := 1; number <= rounds; number++ {
		row("round", "%d of %d", number, rounds)
		r := round{base: base, opts: opts, sample: sample, all: &all}
		if number < rounds {
			r.opts.Dir = filepath.Join(scratch, fmt.Sprint("round", number))
		}
		if err := base.keepOnlyDownloads(); err != nil {
			return err
		}
		if err := r.measure(ctx); err != nil {
			return err
		}
	}
	row("medians", "")
	all.print()
	return nil
}

// round is one build, and the baselines that it is compared with.
type round struct {
	base   *baselines
	opts   pipeline.Options
	sample int
	all    *medians
}

func (r round) measure(ctx context.Context) error {
	result, times, err := r.timeBuild(ctx)
	if err != nil {
		return err
	}
	if len(result.Tasks) == 0 {
		return errors.New("the window gives no task; `fixmine build` says why")
	}
	start := time.Now()
	if _, err := pipeline.Build(ctx, r.opts); err != nil {
		return err
	}
	r.figure("build again, s", time.Since(start).Seconds())
	if err := printSize(ctx, r.opts.Dir, len(result.Tasks)); err != nil {
		return err
	}
	if err := r.compareWithSuite(ctx, r.base.changesOf(result.Tasks), times); err != nil {
		return err
	}
	if r.sample == 0 || r.opts.Settings.Limit > 0 { // The recipe takes all candidates.
		return nil
	}
	recipe, err := r.base.recipe(ctx, min(r.sample, len(r.base.candidates)))
	if err != nil {
		return err
	}
	r.figure("recipe, s", recipe.Seconds())
	r.figure("recipe, in builds", recipe.Seconds()/times.whole.Seconds())
	return nil
}

func (r round) compareWithSuite(ctx context.Context, kept []task.Change, times buildTimes) error {
	timed := spread(kept, 1+2*r.sample)
	warm, err := r.base.warmSuite(ctx, timed, plain)
	if err != nil {
		return err
	}
	warmTuned, err := r.base.warmSuite(ctx, timed, tuned)
	if err != nil {
		return err
	}
	runs := time.Duration(2 * len(kept))
	r.figure("warm suite, s", warm.Seconds())
	r.figure("warm suite as a build runs it, s", warmTuned.Seconds())
	r.figure("floor, s", (runs * warm).Seconds())
	r.figure("build, in floors", times.whole.Seconds()/(runs*warm).Seconds())
	r.figure("build, in floors as it runs them", times.whole.Seconds()/(runs*warmTuned).Seconds())
	r.noteTasks(times.proved, warm)
	var phases stopwatch
	grading, err := timeGrading(ctx, r.opts.Dir, r.sample+1, &phases)
	if err != nil {
		return err
	}
	r.figure("grading a resolved trial, s", grading.Seconds())
	r.figure("grading, in warm suites", grading.Seconds()/warm.Seconds())
	phases.print()
	cold, err := r.base.coldStart(ctx, kept[len(kept)/2])
	if err != nil {
		return err
	}
	r.figure("install, cold build, three suites, s", (cold + 2*warm).Seconds())
	return nil
}

func (r round) figure(name string, value float64) {
	row(name, "%.4g", value)
	r.all.add(name, value)
}

// buildTimes count from the start of a build.
type buildTimes struct {
	whole time.Duration
	// proved has the moment of each task.
	proved []time.Duration
}

func (r round) noteTasks(proved []time.Duration, warmSuite time.Duration) {
	const enough = 20
	r.figure("first task, s", proved[0].Seconds())
	if len(proved) >= enough {
		r.figure("twenty tasks, s", proved[enough-1].Seconds())
	}
	if further := len(proved) - 1; further > 0 {
		each := (proved[further] - proved[0]) / time.Duration(further)
		r.figure("each further task, in warm suites", each.Seconds()/warmSuite.Seconds())
	}
}

func (r round) timeBuild(ctx context.Context) (*pipeline.Result, buildTimes, error) {
	opts := r.opts
	var stages, phases stopwatch
	var times buildTimes
	meter := startMeter(r.base.scratch)
	start := time.Now()
	stage := "start"
	began := time.Now()
	opts.Progress = func(p task.Progress) {
		if p.Stage != stage {
			stages.add(stage, time.Since(began))
			stage = p.Stage
			began = time.Now()
		}
		if p.Outcome == "task" {
			times.proved = append(times.proved, time.Since(start))
		}
	}
	result, err := pipeline.Build(phases.listening(ctx), opts)
	times.whole = time.Since(start)
	opts.Progress(task.Progress{})
	meter.stop()
	if err != nil {
		return nil, times, err
	}
	passBefore := 0
	for _, dropped := range result.Dropped {
		if dropped.Reason == task.PassesBefore {
			passBefore++
		}
	}
	row("candidates", "%d, of which %d make tasks and %d pass before", result.Candidates, len(result.Tasks), passBefore)
	r.figure("build, s", times.whole.Seconds())
	stages.print()
	row("validate, summed over jobs", "")
	phases.print()
	r.figure("peak memory of fixmine, MiB", float64(meter.own>>20))
	r.figure("peak heap of all processes, MiB", float64(meter.all>>20))
	r.figure("peak disk, MiB", float64(meter.disk>>20))
	return result, times, nil
}
