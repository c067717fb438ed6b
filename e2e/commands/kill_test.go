package commands_test

import (
	"bufio"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/fixmine/fixmine/internal/dataset"
)

var (
	kills    = flag.Int("kills", 8, "how many builds to kill")
	killSeed = flag.Uint64("kill-seed", 1, "chooses when they are killed")
)

// follow runs a build, and calls at with each line of its progress and with a way
// to kill it after a delay. It reports whether the kill came in time.
func (p place) follow(args []string, at func(line string, kill func(time.Duration))) (killed bool) {
	cmd := p.command("fixmine", append(args, "--out", "out")...)
	progress, err := cmd.StderrPipe()
	must(p.t, err)
	must(p.t, cmd.Start())
	kill := func(delay time.Duration) { time.AfterFunc(delay, func() { _ = cmd.Process.Kill() }) }
	at("start", kill)
	var said []string
	for lines := bufio.NewScanner(progress); lines.Scan(); {
		said = append(said, lines.Text())
		at(lines.Text(), kill)
	}
	err = cmd.Wait()
	if cmd.ProcessState.ExitCode() > 0 {
		p.t.Fatalf("%v\n%s", err, strings.Join(said, "\n"))
	}
	return cmd.ProcessState.ExitCode() < 0
}

// timed gives how long a build takes from its start, and from the start of its export.
func (p place) timed(args []string) map[string]time.Duration {
	began := map[string]time.Time{}
	took := map[string]time.Duration{}
	p.follow(args, func(line string, _ func(time.Duration)) { began[line] = time.Now() })
	for line, at := range began {
		took[line] = time.Since(at)
	}
	return took
}

func (p place) killAfter(args []string, line string, delay time.Duration) bool {
	return p.follow(args, func(seen string, kill func(time.Duration)) {
		if seen == line {
			kill(delay)
		}
	})
}

// wholeTasks counts the tasks that a reader sees, and is -1 for no dataset.
func (p place) wholeTasks() int {
	if !dataset.Is(p.dir + "/out") {
		return -1
	}
	data, err := dataset.Open(p.dir + "/out")
	must(p.t, err)
	defer data.Close()
	for name := range data.Manifest.Files {
		must(p.t, data.CheckFile(name))
	}
	return data.Manifest.Counts.Tasks
}

// Every second build replaces an earlier dataset. The export is short, so half of the kills are aimed at it.
func TestAKilledBuildGoesOnToTheSameBytes(t *testing.T) {
	t.Parallel()
	project := threeTasks(t)
	random := rand.New(rand.NewPCG(*killSeed, 0))
	args := project.buildArgs("--until", "now")
	march := project.buildArgs("--until", "2026-03")
	first := newPlace(t)
	second := newPlace(t)
	second.build(march)
	took := []map[string]time.Duration{first.timed(args), second.timed(args)}
	want := []map[string]string{first.files("out"), second.files("out")}
	before := []int{-1, 1}
	for done, hurry := 0, 1.0; done < *kills; {
		p := newPlace(t)
		kind := done % 2
		line := []string{"start", "export"}[done/2%2]
		if kind == 1 {
			p.build(march)
		}
		delay := time.Duration(random.Float64() * hurry * float64(took[kind][line]))
		if !p.killAfter(args, line, delay) {
			hurry /= 2
			continue
		}
		point := fmt.Sprintf("kill %d, %v after the %s", done, delay, line)
		if seen := p.wholeTasks(); seen != before[kind] && seen != 3 {
			t.Fatalf("after %s, a reader sees %d tasks", point, seen)
		}
		p.build(args)
		p.expect(want[kind], point)
		done++
		hurry = 1
	}
}

// This build has a compiler's caches to leave half written. Each kill is timed from the start of validation,
// since a delay from the start of the program could fall after its end, or before any compiler has run.
func TestADemoKilledAgainAndAgainEndsTheSame(t *testing.T) {
	t.Parallel()
	_, unbroken := needDemo(t)
	args := []string{"demo"}
	random := rand.New(rand.NewPCG(*killSeed, 1))
	p := newPlace(t)
	killed := 0
	for i := range *kills {
		delay := time.Duration(random.Float64() * float64(i+1) * float64(time.Second))
		wasKilled := p.follow(args, func(line string, kill func(time.Duration)) {
			if strings.HasPrefix(line, "validate: ") {
				kill(delay)
			}
		})
		if wasKilled {
			killed++
		}
	}
	if killed == 0 {
		t.Fatal("every build ended before it was killed")
	}
	p.build(args)
	p.expect(place{t, unbroken}.files("."), fmt.Sprint(killed, " kills"))
}
