package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/fixmine/fixmine/cmd/fixmine/internal/slurm"
	"github.com/fixmine/fixmine/internal/dataset/store"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/pipeline"
)

// shardFlags split a command's work into shards.
type shardFlags struct {
	shard, out, on string
	job            slurm.Job
}

var slurmFlags = []string{"shards", "partition", "account", "time", "mem", "cpus"}

func (f *shardFlags) addShards(cmd *cobra.Command) {
	set := cmd.Flags()
	set.StringVar(&f.shard, "shard", "", "do only shard `I/N` of the work, from 1/N; merge joins the shards")
	if set.Lookup("out") == nil {
		set.StringVar(&f.out, "out", "", "with --shard, the shard's own `DIR`; the dataset is then only read")
	}
	set.StringVar(&f.on, "on", "", "run the shards on a `CLUSTER`, and merge them: slurm")
	set.IntVar(&f.job.Count, "shards", 8, "with --on, make `N` shards")
	set.StringVar(&f.job.Partition, "partition", "", "Slurm's `PARTITION`")
	set.StringVar(&f.job.Account, "account", "", "Slurm's `ACCOUNT`")
	set.StringVar(&f.job.Time, "time", "", "Slurm's time `LIMIT` for a shard, as in 4:00:00")
	set.StringVar(&f.job.Memory, "mem", "", "Slurm's memory `SIZE` for a shard, as in 16G")
	set.StringVar(&f.job.CPUs, "cpus", "", "Slurm's `NUMBER` of CPUs for a shard")
	choices(cmd, "on", "slurm")
}

// chosenShard checks the flags, and that the cluster can be reached.
func (f *shardFlags) chosenShard(cmd *cobra.Command) (pipeline.Shard, error) {
	shard := pipeline.Shard{Dir: f.out}
	stray := slices.IndexFunc(slurmFlags, cmd.Flags().Changed)
	switch {
	case f.on == "" && stray >= 0:
		return shard, usage.Errorf("--%s is for --on slurm; add that, or give --shard I/N to run one shard here", slurmFlags[stray])
	case f.on != "" && f.on != "slurm":
		return shard, usage.Errorf("there is no cluster %q; --on takes slurm; elsewhere use --shard I/N and merge", f.on)
	case f.on != "" && (f.shard+f.out != "" || f.job.Count < 1 || f.job.Count > 1000):
		return shard, usage.Errorf("--on makes the shards itself; give it --shards with a number from 1 to 1000, and no --shard")
	case f.on != "":
		return shard, slurm.Check()
	case f.shard == "" && f.out != "":
		return shard, usage.Errorf("--out names a shard's directory here; add --shard I/N, or leave it out")
	case f.shard == "" && !cmd.Flags().Changed("shard"):
		return shard, nil
	}
	index, total, _ := strings.Cut(f.shard, "/")
	shard.Index, _ = strconv.Atoi(index) // Zero is refused.
	shard.Count, _ = strconv.Atoi(total)
	if shard.Index < 1 || shard.Index > shard.Count {
		return shard, usage.Errorf("there is no shard %q; write I/N, with I from 1 to N", f.shard)
	}
	return shard, nil
}

// printShard says what is left to do after one shard.
func printShard(w io.Writer, shard pipeline.Shard) {
	if shard.Count > 0 {
		fmt.Fprintf(w, "\nThat is shard %d/%d. Once all are done:\n  fixmine merge DIR SHARD...\n", shard.Index, shard.Count)
	}
}

// spread runs the shards of a command on the cluster, with those of the given flags that it takes.
func (f *shardFlags) spread(cmd *cobra.Command, name string, screen *display) func(context.Context, string) ([]string, error) {
	return func(ctx context.Context, dir string) ([]string, error) {
		program, err := os.Executable()
		if err != nil {
			return nil, err
		}
		job := f.job
		job.Argv = []string{program, name, dir}
		job.Dir = store.At(dir).ShardsDir()
		job.Progress = screen.progress
		job.Warn = screen.warn
		remote, _, _ := cmd.Root().Find([]string{name})
		cmd.Flags().Visit(func(flag *pflag.Flag) {
			isLocal := slices.Contains(slurmFlags, flag.Name) || slices.Contains([]string{"on", "out", "json"}, flag.Name)
			if isLocal || remote.Flags().Lookup(flag.Name) == nil {
				return
			}
			values := []string{flag.Value.String()}
			if list, ok := flag.Value.(pflag.SliceValue); ok {
				values = list.GetSlice()
			}
			for _, value := range values {
				job.Argv = append(job.Argv, fmt.Sprintf("--%s=%s", flag.Name, value))
			}
		})
		return job.Run(ctx)
	}
}

// spreadAndMerge is for the commands that work on a dataset's tasks.
func (f *shardFlags) spreadAndMerge(cmd *cobra.Command, dir string, screen *display) error {
	for _, err := range pipeline.Tasks(dir) { // Fail here, and not on the cluster, if this is no dataset.
		if err != nil {
			return err
		}
		break
	}
	shards, err := f.spread(cmd, cmd.Name(), screen)(cmd.Context(), dir)
	if err != nil {
		return err
	}
	opts := pipeline.MergeOptions{Dir: dir, Shards: shards, Progress: screen.progress, Warn: screen.warn}
	_, err = pipeline.Merge(cmd.Context(), opts)
	return err
}
