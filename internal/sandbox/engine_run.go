package sandbox

import (
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/term"

	"github.com/fixmine/fixmine/internal/cache"
)

//go:embed engine_init.sh
var initScript string

// controlDir has the command's script, and takes the word on how it ended.
const controlDir = "/.fixmine"

func (c *containers) Run(ctx context.Context, spec Spec) (Result, error) {
	result, err := c.run(ctx, spec)
	if ctx.Err() != nil {
		return Result{}, ctx.Err()
	} else if err != nil {
		return Result{}, fmt.Errorf("running the sandbox: %w", err)
	}
	return result, nil
}

func (c *containers) run(ctx context.Context, spec Spec) (Result, error) {
	if len(spec.Argv) == 0 || spec.Image == "" {
		return Result{}, errors.New("no command or no image was given")
	}
	spec.Limits.Memory, spec.Limits.Processes = cmp.Or(spec.Limits.Memory, c.memory), cmp.Or(spec.Limits.Processes, defaultProcesses)
	dir, err := os.MkdirTemp(c.dir, "run")
	if err != nil {
		return Result{}, err
	}
	defer func() { _ = cache.Remove(dir) }()
	s := &stage{containers: c, dir: dir}
	if err := s.prepare(spec); err != nil {
		return Result{}, err
	}
	// Made apart from its start, so that there is a container to remove by the time anything runs.
	name := "fixmine-" + strings.ToLower(rand.Text())
	remove := sync.OnceFunc(func() { _, _ = c.call(context.WithoutCancel(ctx), "", append(c.removeArgs(), name)...) })
	defer remove()
	if _, err := c.call(context.WithoutCancel(ctx), "", slices.Concat([]string{"create", "--name=" + name}, s.flags, []string{spec.Image, controlDir + "/init"})...); err != nil {
		return Result{}, fmt.Errorf("%w; the engine must be able to mount %s, or set FIXMINE_CACHE to a folder that it can", err, c.shared)
	}
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	if spec.Limits.Time > 0 {
		defer time.AfterFunc(spec.Limits.Time, func() { end(limitError(TimeLimit)) }).Stop()
	}
	for _, port := range spec.Listener.ports() {
		defer c.openDoor(ctx, name, port, spec.Listener.Serve)()
	}
	code, err := c.attach(ctx, name, spec, end, remove)
	if limit, ok := errors.AsType[limitError](context.Cause(ctx)); ok {
		return Result{ExitCode: exitKilled, Exceeded: Limit(limit)}, nil
	}
	if cause := context.Cause(ctx); cause != nil {
		return Result{}, cause
	}
	if err != nil {
		return Result{}, err
	}
	return s.result(ctx, name, code)
}

func (s *stage) result(ctx context.Context, name string, code int) (Result, error) {
	said := func(word string) bool { _, err := os.Lstat(filepath.Join(s.dir, "control", word)); return err == nil }
	for _, limit := range []Limit{MemoryLimit, ProcessLimit, IdleLimit, DiskLimit} {
		if said(string(limit)) {
			return Result{ExitCode: exitKilled, Exceeded: limit}, nil
		}
	}
	if code != 0 {
		state, _ := s.call(ctx, "", "inspect", "--format", "{{.State.OOMKilled}} {{.State.Error}}", name)
		if killed, cause, _ := strings.Cut(state, " "); killed == "true" {
			return Result{ExitCode: exitKilled, Exceeded: MemoryLimit}, nil
		} else if !said("started") && said("no-perl") {
			return Result{}, errors.New("the image has no perl, which relays connections out of a container; add it")
		} else if !said("started") {
			return Result{}, fmt.Errorf("the command did not start: %s", cmp.Or(cause, "its folder is missing, or the image has no /bin/sh"))
		}
	}
	return Result{ExitCode: code}, nil
}

// attach starts the container and relays its streams until it ends.
func (c *containers) attach(ctx context.Context, name string, spec Spec, fail context.CancelCauseFunc, remove func()) (int, error) {
	cmd := exec.CommandContext(ctx, c.program, "start", "--attach", "--interactive", name)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.WaitDelay = 5 * time.Second
	cmd.Dir = c.dir // Podman leaves a file in its working folder when memory runs out.
	cmd.Cancel = func() error { remove(); return nil }
	var input io.WriteCloser
	var err error
	if spec.Terminal {
		cmd.Stdin, cmd.Stdout, cmd.Stderr = spec.Stdin, spec.Stdout, spec.Stdout
	} else {
		var mu sync.Mutex
		cmd.Stdout = &relay{spec.Stdout, &mu, fail}
		cmd.Stderr = &relay{spec.Stderr, &mu, fail}
		if input, err = cmd.StdinPipe(); err != nil {
			return 0, err
		}
	}
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	defer close(resized)
	defer signal.Stop(resized)
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	go func() {
		for range resized {
			// Just after its start, the program is not listening yet.
			for _, delay := range []time.Duration{0, time.Second} {
				time.AfterFunc(delay, func() { _ = cmd.Process.Signal(syscall.SIGWINCH) })
			}
		}
	}()
	if input != nil {
		go func() {
			_, _ = io.Copy(input, cmp.Or[io.Reader](spec.Stdin, strings.NewReader(""))) // The command need not read it all.
			_ = input.Close()
		}()
	}
	if err := cmd.Wait(); cmd.ProcessState == nil || cmd.ProcessState.ExitCode() < 0 {
		return 0, err
	}
	return cmd.ProcessState.ExitCode(), nil
}

// relay ends the run when its output cannot be written.
type relay struct {
	to   io.Writer
	mu   *sync.Mutex
	fail context.CancelCauseFunc
}

func (r *relay) Write(data []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.to != nil {
		if _, err := r.to.Write(data); err != nil {
			r.fail(err)
		}
	}
	return len(data), nil
}

// prepare writes the run's files and chooses its flags. The command and its
// variables go in a file, where the engine neither lists nor re-encodes them.
func (s *stage) prepare(spec Spec) error {
	limits := spec.Limits
	s.flags = append(slices.Clone(s.commonFlags), "--label="+label+"="+s.containers.dir, "--interactive", "--entrypoint=/bin/sh", "--workdir=/",
		"--hostname=sandbox", "--read-only", "--cap-drop=ALL", "--security-opt=no-new-privileges", "--security-opt=label=disable", "--log-driver=none", "--no-healthcheck",
		"--network="+map[bool]string{true: "host", false: "none"}[spec.Network], "--shm-size=1g",
		fmt.Sprint("--memory=", limits.Memory), fmt.Sprint("--memory-swap=", limits.Memory), fmt.Sprint("--pids-limit=", 2*limits.Processes+64),
		"--tmpfs=/tmp:exec,mode=1777", "--tmpfs=/var/tmp:exec,mode=1777")
	setup := ""
	if spec.Terminal {
		file, _ := spec.Stdout.(*os.File)
		columns, rows, err := term.GetSize(int(file.Fd()))
		if err != nil {
			return errors.New("a terminal was asked for, and the output is none")
		}
		s.flags = append(s.flags, "--tty")
		setup = fmt.Sprintf("stty rows %d cols %d\n", rows, columns)
		spec.Env = append([]string{"TERM=" + cmp.Or(os.Getenv("TERM"), "xterm")}, spec.Env...)
	} else if spec.Stdout != nil && spec.Stdout == spec.Stderr {
		setup = "exec 2>&1\n" // The engine keeps no order between two streams.
	}
	setup += "unset " + proxyVariables + "\n"
	for _, pair := range append([]string{"HOME=" + Home, "USER=sandbox", "LANG=C.UTF-8", "TZ=UTC"}, spec.Env...) {
		setup += "export " + quote(pair) + "\n"
	}
	for _, port := range spec.Listener.ports() {
		setup += awaitDoor(port)
	}
	if slices.ContainsFunc(spec.Listener.ports(), func(port int) bool { return port < 1024 }) {
		s.flags = append(s.flags, "--sysctl=net.ipv4.ip_unprivileged_port_start=0")
	}
	script := setup + "cd " + quote(cmp.Or(spec.Dir, Home)) + " || exit 1\n: >" + controlDir + "/started\nexec"
	for _, word := range spec.Argv {
		script += " " + quote(word)
	}
	files := map[string]string{
		"control/init":    fmt.Sprintf("processes=%d idle=%d disk=%d\n%s", limits.Processes, limits.Idle.Milliseconds(), limits.Disk, initScript),
		"control/command": script + "\n",
		"passwd":          fmt.Sprintf("sandbox:x:%d:%d:sandbox:%s:/bin/sh\nroot:x:0:0:root:/root:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n", s.uid, s.gid, Home),
		"hosts":           "127.0.0.1 localhost\n::1 localhost ip6-localhost ip6-loopback\n127.0.1.1 sandbox\n",
	}
	errs := []error{os.Mkdir(s.dir+"/control", 0o755), os.Mkdir(s.dir+"/home", 0o755)}
	for name, text := range files {
		errs = append(errs, os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o644))
	}
	own := []Mount{{s.dir + "/control", controlDir, Writable}, {s.dir + "/home", Home, Writable}, {s.dir + "/passwd", "/etc/passwd", ReadOnly}}
	if !spec.Network {
		own = append(own, Mount{s.dir + "/hosts", "/etc/hosts", ReadOnly})
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return s.mountAll(append(own, spec.Mounts...))
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
