package testbed

import (
	"strings"
	"testing"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/sandbox"
	"github.com/fixmine/fixmine/internal/setup/trust"
	"github.com/fixmine/fixmine/task"
)

func TestWhichInstallsGetWhat(t *testing.T) {
	t.Setenv("FIXMINE_CACHE", t.TempDir())
	own := task.Recipe{Install: []string{"make deps"}, Env: map[string]string{"PIP_INDEX_URL": "http://localhost:8001"}}
	if err := trust.Remember(own); err != nil {
		t.Fatal(err)
	}
	lab := &Host{temp: t.TempDir(), credentials: language.Access{Env: []string{"TOKEN=named"}}}
	steering := task.Environment{Dependencies: []string{"a==${TOKEN}"}}
	for name, c := range map[string]struct {
		bed                   *Workspace
		password, token, host bool
	}{
		"the user's commands":    {&Workspace{subject: Subject{Recipe: own}}, true, true, true},
		"fixmine's commands":     {&Workspace{}, false, true, false},
		"a stranger's variables": {&Workspace{subject: Subject{Recipe: task.Recipe{Env: own.Env}}}, false, false, false},
		"a stranger's image":     {&Workspace{imageSpec: sandbox.Image{Name: "their/image"}}, false, false, false},
		"a changed record":       {&Workspace{subject: Subject{Recorded: steering}}, false, false, false},
	} {
		c.bed.lab = lab
		way, err := c.bed.openWayOut(language.Access{Env: []string{"INDEX=https://me:s3cret@registry.example"}})
		if err != nil {
			t.Fatal(err)
		}
		spec := sandbox.Spec{Env: way.install.Access.Env}
		way.install.Connect(&spec)
		way.close()
		env := strings.Join(spec.Env, " ")
		hasHost := len(spec.Listener.MorePorts) > 0
		if strings.Contains(env, "s3cret") != c.password || strings.Contains(env, "named") != c.token || hasHost != c.host {
			t.Errorf("%s: the ports %v, and %s", name, spec.Listener.MorePorts, env)
		}
	}
}

func TestAStrangersImageIsNotBuilt(t *testing.T) {
	t.Setenv("FIXMINE_CACHE", t.TempDir())
	for _, image := range []sandbox.Image{{Dockerfile: "FROM a"}, {Name: "their/image", Packages: []string{"perl"}}} {
		if _, err := new(Host).imageMachine(t.Context(), image); err == nil || !strings.Contains(err.Error(), "fixmine trust") {
			t.Errorf("%+v: %v", image, err)
		}
	}
}
