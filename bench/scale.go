package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/limits"
)

// benchScale runs the real program on a tenth of the tasks, and on all.
func benchScale(ctx context.Context, scratch string, tasks int) error {
	program := filepath.Join(scratch, "fixmine")
	build := exec.CommandContext(ctx, "go", "build", "-o", program, "github.com/fixmine/fixmine/cmd/fixmine")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building fixmine: %w: %s", err, out)
	}
	tenth := map[string]time.Duration{}
	for _, n := range []int{tasks / 10, tasks} {
		dir := filepath.Join(scratch, fmt.Sprint(n))
		made, err := newSynthetic(ctx, n)
		if err != nil {
			return err
		}
		shards, err := made.writeShards(ctx, dir)
		if err != nil {
			return err
		}
		for i, command := range []string{"merge all", "list all", "list all --json", "export all", "export all --to all.parquet"} {
			cmd := exec.CommandContext(ctx, program, strings.Fields(command)...)
			cmd.Dir = dir
			cmd.Stderr = new(strings.Builder)
			if i == 0 {
				cmd.Args = append(cmd.Args, shards...)
			}
			start := time.Now()
			peak, err := peakMemory(cmd)
			if err != nil {
				return fmt.Errorf("%s: %w: %s", command, err, cmd.Stderr)
			}
			took := time.Since(start)
			ratio := ""
			if n < tasks {
				tenth[command] = took
			} else {
				ratio = fmt.Sprintf(", %.1f times a tenth's", took.Seconds()/tenth[command].Seconds())
			}
			row(fmt.Sprint(n, ": ", command), "%s at most, %.1f s%s", limits.Size(peak), took.Seconds(), ratio)
		}
		if err := checkCount(filepath.Join(dir, "all"), n); err != nil {
			return err
		}
	}
	return nil
}

// peakMemory runs a command. It polls the kernel's high-water mark, because the one that wait(2)
// reports may be inherited from this process.
func peakMemory(cmd *exec.Cmd) (peak int64, _ error) {
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case err := <-ended:
			return peak, err
		case <-time.After(20 * time.Millisecond):
			peak = max(peak, statusBytes(strconv.Itoa(cmd.Process.Pid), "VmHWM"))
		}
	}
}

func checkCount(dir string, want int) error {
	data, err := dataset.Open(dir)
	if err != nil {
		return err
	}
	defer data.Close()
	if got := data.Manifest.Counts.Tasks; got != want {
		return fmt.Errorf("the dataset has %d tasks, and not %d", got, want)
	}
	return nil
}
