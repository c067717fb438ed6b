package sandbox

import (
	"context"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// fakeClient stands in for an engine's client. It logs its calls, and a "container" creates the files in $MARKS.
const fakeClient = `#!/bin/sh
printf '%s\n' "$@" >>"$0.log"
case $1 in
info) echo "1.2 17179869184 $ROOTLESS" ;;
start) cat; for mark in $MARKS; do : >"$(ls -d run*)/control/$mark"; done; exit "${CODE:-0}" ;;
inspect) echo "${OOM:-false} " ;;
image) cat "$0.image" ;;
build | pull) echo sha256:1 >"$0.image" ;;
esac
`

// fakeEngine opens an engine whose client is fakeClient. No real engine is on the PATH.
func fakeEngine(t *testing.T, program string) (engine Engine, arguments func() []string) {
	t.Helper()
	bin := t.TempDir()
	for _, name := range []string{"sh", "cat", "cp", "ls"} {
		path, err := exec.LookPath(name)
		if err != nil {
			t.Fatal(err)
		}
		if err := os.Symlink(path, filepath.Join(bin, name)); err != nil {
			t.Fatal(err)
		}
	}
	client := filepath.Join(bin, program)
	if err := os.WriteFile(client, []byte(fakeClient), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin)
	t.Setenv("FIXMINE_CACHE", t.TempDir())
	t.Setenv("ROOTLESS", "rootless")
	engine, err := OpenEngine(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return engine, func() []string { return strings.Split(readFile(bin, program+".log"), "\n") }
}

func TestAContainersFlags(t *testing.T) {
	for program, own := range map[string]string{
		"docker": "--user=0:0 --env=HTTPS_PROXY=",
		"podman": "--user=1000:1000 --userns=keep-id:uid=1000,gid=1000 --http-proxy=false --time=0",
	} {
		t.Run(program, func(t *testing.T) {
			engine, arguments := fakeEngine(t, program)
			var out strings.Builder
			spec := Spec{Image: "base", Argv: []string{"cat"}, Env: []string{"A=s3cret"}, Stdin: strings.NewReader("hello"), Stdout: &out}
			if result, err := engine.Run(t.Context(), spec); err != nil || result != (Result{}) || out.String() != "hello" {
				t.Fatalf("got %+v, %q, %v", result, &out, err)
			}
			const common = " --network=none --read-only --cap-drop=ALL --security-opt=no-new-privileges" +
				" --memory=8589934592 --memory-swap=8589934592 --pids-limit=8256 rm"
			for want := range strings.FieldsSeq(own + common) {
				if !slices.Contains(arguments(), want) {
					t.Errorf("%s is missing from %q", want, arguments())
				}
			}
			if strings.Contains(strings.Join(arguments(), " "), "s3cret") {
				t.Error("the engine was told a variable")
			}
			if got := Describe(engine)[0]; !strings.HasPrefix(got, "back end: "+program+" 1.2") {
				t.Errorf("described as %q", got)
			}
		})
	}
}

func TestHowAContainerEnded(t *testing.T) {
	engine, _ := fakeEngine(t, "docker")
	t.Setenv("CODE", "3")
	for _, c := range []struct {
		marks, oom string
		want       Result
		wantError  string
	}{
		{marks: "started", want: Result{ExitCode: 3}},
		{marks: "started disk", want: Result{137, DiskLimit}},
		{marks: "started", oom: "true", want: Result{137, MemoryLimit}},
		{marks: "no-perl", wantError: "has no perl"},
		{wantError: "did not start"},
	} {
		t.Setenv("MARKS", c.marks)
		t.Setenv("OOM", c.oom)
		got, err := engine.Run(t.Context(), Spec{Image: "base", Argv: []string{"true"}})
		if got != c.want || (err != nil) != (c.wantError != "") || (err != nil && !strings.Contains(err.Error(), c.wantError)) {
			t.Errorf("%+v: got %+v, %v", c, got, err)
		}
	}
}

func TestAnImageIsFetchedOnce(t *testing.T) {
	for verb, image := range map[string]Image{"pull": {Name: "debian"}, "build": {Name: "debian", Packages: []string{"make"}}} {
		t.Run(verb, func(t *testing.T) {
			engine, arguments := fakeEngine(t, "docker")
			for range 2 {
				if id, err := engine.Prepare(t.Context(), image); id != "sha256:1" || err != nil {
					t.Errorf("got %q, %v", id, err)
				}
			}
			if calls := strings.Join(arguments(), " "); strings.Count(calls, " "+verb+" ") != 1 {
				t.Errorf("the calls were %s", calls)
			}
		})
	}
	for _, image := range []Image{{}, {Name: "--privileged"}, {Name: "debian", Packages: []string{"a;b"}}} {
		if _, _, err := image.Resolve(); err == nil {
			t.Errorf("%+v is accepted", image)
		}
	}
}

func TestAContainersMountsLeaveTheHostAlone(t *testing.T) {
	shared, err := realPath(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	outside := fakeFiles(t, map[string]string{"file": "text"}).Name()
	for _, name := range []string{"/direct", "/outer", "/run"} {
		if err := os.Mkdir(shared+name, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	s := &stage{containers: &containers{shared: shared}, dir: shared + "/run"}
	err = s.mountAll([]Mount{
		{outside, "/covered/inner", Scratch},
		{shared + "/direct", "/covered", ReadOnly},
		{shared + "/outer", "/a,b", ReadOnly},
		{outside + "/file", "/a,b/new/file", ReadOnly},
	})
	if err != nil || len(s.flags) != 3 {
		t.Fatalf("got %q, %v", s.flags, err)
	}
	for i, pattern := range []string{
		`--mount=type=bind,source=` + shared + `/direct,target=/covered,readonly`,
		`--mount=type=bind,source=` + shared + `/run/*/copy,"target=/a,b",readonly`,
		`--mount=type=bind,source=` + shared + `/run/*/copy,"target=/a,b/new/file",readonly`,
	} {
		if ok, _ := filepath.Match(pattern, s.flags[i]); !ok {
			t.Errorf("got %s, want %s", s.flags[i], pattern)
		}
	}
	points, _ := filepath.Glob(shared + "/run/*/copy/new/file")
	if added, _ := os.ReadDir(shared + "/outer"); len(added) > 0 || len(points) != 1 {
		t.Errorf("the source got %v, and its copy %v", added, points)
	}
}

func TestTheCommandScriptQuotesEverything(t *testing.T) {
	const odd = "it's $HOME `id`\n\xff"
	dir := t.TempDir()
	script, err := commandScript(Spec{Dir: dir, Env: []string{"A=" + odd}, Argv: []string{"sh", "-c", `printf %s "$A$0"`, odd}})
	if err != nil {
		t.Fatal(err)
	}
	out, err := exec.Command("sh", "-c", strings.ReplaceAll(script, controlDir, dir)).Output()
	if string(out) != odd+odd || err != nil {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestTheRelayKeepsOrderAndStopsAtAnOversizedFrame(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	listener := &relayListener{port: 80, conns: make(chan net.Conn), done: ctx.Done(), close: cancel}
	frames, toRelay := io.Pipe()
	fromRelay, answers := io.Pipe()
	defer fromRelay.Close()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		listener.relay(ctx, frames, answers)
	}()
	go func() {
		_, _ = io.WriteString(toRelay, "\x00\x00\x00\x07\x00\x00\x00\x02pi"+"\x00\x00\x00\x07\x00\x00\x00\x02ng")
	}()
	conn, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	if _, err := conn.Write(mustRead(t, conn, 4)); err != nil {
		t.Fatal(err)
	}
	if got := mustRead(t, fromRelay, 12); string(got) != "\x00\x00\x00\x07\x00\x00\x00\x04ping" {
		t.Errorf("the answer is %q", got)
	}
	if _, err := io.WriteString(toRelay, "\x00\x00\x00\x07\x00\x01\x00\x00"); err != nil {
		t.Fatal(err)
	}
	<-ended
	listener.Close()
	if _, err := listener.Accept(); err == nil {
		t.Error("a closed listener accepts")
	}
}

func mustRead(t *testing.T, from io.Reader, size int) []byte {
	t.Helper()
	data := make([]byte, size)
	if _, err := io.ReadFull(from, data); err != nil {
		t.Fatal(err)
	}
	return data
}
