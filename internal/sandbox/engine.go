package sandbox

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/fixmine/fixmine/internal/cache"
)

// Engine is a sandbox whose system comes from an image.
type Engine interface {
	Sandbox
	// Name is "docker" or "podman".
	Name() string
	// Prepare pulls or builds an image, and returns what a [Spec] calls it.
	Prepare(ctx context.Context, image Image) (string, error)
}

// containers runs each command in a new container, through the engine's command-line client.
// The engine may be in a virtual machine, so only files in the cache directory are shared with it,
// and fixmine runs nothing of its own inside but scripts.
type containers struct {
	program, version string
	// shared is the cache directory, and dir this process's directory in it, whose name labels its containers.
	shared, dir string
	// uid and gid are the command's ids, which commonFlags give it.
	uid, gid    int
	commonFlags []string
	// mustChown says that the caller is root, whose files that user cannot write to until it owns them.
	mustChown bool
	memory    int64
	// lifeline is the janitor's input, and held refers to the lock on dir. They are kept here so that
	// the garbage collector does not close them before the process ends.
	lifeline *os.File
	held     func() error
}

// podmanFilter replaces Podman's own, which allows user namespaces and keyrings. Docker's does not.
//
//go:embed engine_seccomp.json
var podmanFilter []byte

const label = "fixmine.owner"

// engines holds the open engine for each program and cache directory.
var engines = struct {
	sync.Mutex
	open map[string]*containers
}{open: map[string]*containers{}}

func openContainers(ctx context.Context, program string) (Engine, error) {
	dir, err := cache.Open()
	if err != nil {
		return nil, err
	}
	engines.Lock()
	defer engines.Unlock()
	if c := engines.open[program+dir.Path()]; c != nil {
		return c, nil
	}
	c := &containers{program: program}
	if err := c.inspect(ctx); err != nil {
		return nil, fmt.Errorf("cannot use %s: %w; install and start it, and check that `%[1]s info` works for your user", program, err)
	}
	if c.shared, err = filepath.EvalSymlinks(dir.Path()); err != nil {
		return nil, err
	}
	if c.dir, c.held, err = cache.Dir(c.shared).Temp(); err != nil {
		return nil, err
	}
	if program == "podman" {
		c.commonFlags = append(c.commonFlags, "--security-opt=seccomp="+c.dir+"/seccomp.json")
		if err := os.WriteFile(c.dir+"/seccomp.json", podmanFilter, 0o644); err != nil {
			return nil, err
		}
	}
	if err := c.startJanitor(); err != nil {
		return nil, err
	}
	c.removeOrphans(ctx)
	engines.open[program+dir.Path()] = c
	return c, nil
}

func (c *containers) Name() string { return c.program }

// inspect finds the ids under which a container can write to the user's files.
func (c *containers) inspect(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	format := "{{.ServerVersion}} {{.MemTotal}} {{json .SecurityOptions}}"
	if c.program == "podman" {
		format = "{{.Version.Version}} {{.Host.MemTotal}} {{if .Host.Security.Rootless}}rootless{{end}}"
	}
	info, err := c.call(ctx, "", "info", "--format", format)
	if err != nil {
		return err
	}
	if _, err := fmt.Sscan(info, &c.version, &c.memory); err != nil {
		return errors.New("its engine does not answer")
	}
	c.uid = 1000
	c.gid = 1000
	c.memory = max(c.memory/2, 2<<30)
	rootless := strings.Contains(info, "rootless")
	switch {
	case rootless && c.program == "podman":
		c.commonFlags = []string{"--userns=keep-id:uid=1000,gid=1000"}
	case rootless:
		c.uid = 0 // Rootless Docker maps its root to the caller.
		c.gid = 0
	case runtime.GOOS != "linux":
	case os.Geteuid() == 0:
		c.mustChown = true
	default:
		c.uid = os.Geteuid()
		c.gid = os.Getegid()
	}
	c.commonFlags = append(c.commonFlags, fmt.Sprintf("--user=%d:%d", c.uid, c.gid))
	c.commonFlags = append(c.commonFlags, withoutProxies(c.program)...)
	return nil
}

const proxyVariables = "HTTP_PROXY HTTPS_PROXY FTP_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy ftp_proxy all_proxy no_proxy"

// withoutProxies keeps an engine from handing every container the user's proxy,
// password and all: Podman takes it from its variables, and Docker from its config.json.
func withoutProxies(program string) []string {
	if program == "podman" {
		return []string{"--http-proxy=false"}
	}
	var flags []string
	for name := range strings.FieldsSeq(proxyVariables) {
		flags = append(flags, "--env="+name+"=")
	}
	return flags
}

// command prepares the engine's client to run in a session of its own, where Ctrl-C does not reach it.
func (c *containers) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.program, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}

// call runs the engine's client and returns its output.
func (c *containers) call(ctx context.Context, stdin string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := c.command(ctx, args...)
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if said := strings.TrimSpace(stderr.String()); err != nil && ctx.Err() == nil && said != "" {
		err = fmt.Errorf("%s %s: %s", c.program, args[0], said[max(0, len(said)-1500):])
	}
	return strings.TrimSpace(string(out)), err
}

// removeArgs are the arguments that remove containers at once, with their anonymous volumes.
func (c *containers) removeArgs() []string {
	if c.program == "podman" {
		return []string{"rm", "--force", "--volumes", "--time=0"}
	}
	return []string{"rm", "--force", "--volumes"}
}

// startJanitor starts a process that removes this process's containers when it ends, even by kill -9.
// The janitor looks several times, in case a container was just being created.
func (c *containers) startJanitor() error {
	const script = `read -r _; dir=$1 filter=$2 engine=$3; shift 3
for pause in 0 1 2 4; do
	sleep $pause
	ids=$("$engine" ps --all --quiet --filter "$filter")
	[ -z "$ids" ] || "$engine" "$@" $ids
	[ -n "$(ls -d "$dir"/run* 2>/dev/null)" ] || break
done
rm -rf "$dir"`
	end, lifeline, err := os.Pipe()
	if err != nil {
		return err
	}
	defer end.Close()
	args := []string{"-c", script, "fixmine-janitor", c.dir, "label=" + label + "=" + c.dir, c.program}
	cmd := exec.Command("sh", append(args, c.removeArgs()...)...)
	cmd.Dir = "/"
	cmd.Stdin = end
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	c.lifeline = lifeline
	return cmd.Start()
}

// removeOrphans removes the containers whose janitor died too, as in a power cut.
func (c *containers) removeOrphans(ctx context.Context) {
	ids, _ := c.call(ctx, "", "ps", "--all", "--quiet", "--filter", "label="+label) // What is missed now is found next time.
	for id := range strings.FieldsSeq(ids) {
		owner, _ := c.call(ctx, "", "inspect", "--format", `{{index .Config.Labels "`+label+`"}}`, id)
		if filepath.Dir(owner) == filepath.Dir(c.dir) && !cache.InUse(owner) {
			_, _ = c.call(ctx, "", append(c.removeArgs(), id)...)
		}
	}
}

func (c *containers) describe() []string {
	return []string{
		fmt.Sprintf("back end: %s %s, as the user %d", c.program, c.version, c.uid),
		"scratch mounts: copies in the cache directory, which the engine must be able to mount",
		fmt.Sprintf("limits: the engine's cgroups, by default at %d MiB and %d processes", c.memory>>20, defaultProcesses),
		installsReach,
	}
}
