package slurm

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/task"
)

// shard is one job of the array. Beside its directory at path are its .log and, once it has ended by itself, its .exit.
type shard struct {
	index int
	path  string
	// idle counts the tries since the last new result, and absent the looks since it was in the queue.
	tries, idle, absent int
	// read is how much of the log has been relayed, and total how many items it has said that it has.
	read  int64
	total int
}

// script gives each shard a cache of its own, on its node's disk.
func (w *watch) script() string {
	quote := language.Quote
	var words []string
	for _, word := range w.Argv {
		words = append(words, quote(word))
	}
	return fmt.Sprintf(`#!/bin/sh
shard=%[1]s/$SLURM_ARRAY_TASK_ID-of-%[2]d
exec >>"$shard.log" 2>&1
FIXMINE_CACHE=$(mktemp -d "${TMPDIR:-/var/tmp}/fixmine.XXXXXXXX") || exit
export FIXMINE_CACHE
trap : TERM INT
%[3]s --shard "$SLURM_ARRAY_TASK_ID/%[2]d" --out "$shard"
code=$?
%[4]s clean --all >/dev/null
rm -rf "$FIXMINE_CACHE"
echo $code >"$shard.exit"
exit $code
`, quote(w.Dir), w.Count, strings.Join(words, " "), words[0])
}

func (s *shard) exitCode() (code int, ended bool) {
	text, _ := os.ReadFile(s.path + ".exit") // Without it, the shard has not ended.
	code, err := strconv.Atoi(strings.TrimSpace(string(text)))
	return code, err == nil
}

func (s *shard) tail() []byte {
	text, _ := os.ReadFile(s.path + ".log")
	text = bytes.TrimSpace(text)
	if len(text) == 0 {
		return []byte("nothing; the nodes must see the dataset, the repositories and fixmine at the same paths")
	}
	return text[max(0, len(text)-800):]
}

// stepLine is how fixmine shows the end of an item where it has no terminal.
var stepLine = regexp.MustCompile(`^(?:validate|vet|run) +\d+/(\d+)  (.+)  (.+)\n`)

// relay passes on the new progress and warnings in a shard's log.
func (w *watch) relay(s *shard) {
	file, err := os.Open(s.path + ".log")
	if err != nil {
		return // It has not begun.
	}
	defer file.Close()
	text, _ := io.ReadAll(io.NewSectionReader(file, s.read, 1<<62))
	text = text[:bytes.LastIndexByte(text, '\n')+1]
	s.read += int64(len(text))
	for line := range strings.Lines(string(text)) {
		if warning, ok := strings.CutPrefix(line, "warning: "); ok {
			w.Warn(strings.TrimSpace(warning))
		} else if step := stepLine.FindStringSubmatch(line); step != nil && !w.seen[step[2]] {
			total, _ := strconv.Atoi(step[1])
			w.seen[step[2]] = true
			s.idle = 0
			s.total = max(s.total, total)
			progress := task.Progress{Stage: "slurm", Done: len(w.seen), Total: w.total(), InstanceID: step[2], Outcome: step[3]}
			progress.Send(w.Progress)
		}
	}
}

// total assumes that a shard which has not started is as large as the largest, since shards are about even.
func (w *watch) total() (sum int) {
	most := slices.MaxFunc(w.shards, func(a, b *shard) int { return a.total - b.total }).total
	for _, s := range w.shards {
		if _, ended := s.exitCode(); s.total == 0 && !ended {
			sum += most
		}
		sum += s.total
	}
	return max(sum, len(w.seen))
}

// ask runs one of Slurm's programs, out of reach of the terminal's Ctrl-C.
func ask(ctx context.Context, input, program string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdin = strings.NewReader(input)
	cmd.Stderr = &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s failed: %w: %s", program, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(out), nil
}
