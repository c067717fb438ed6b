package testbed

import (
	"strings"
	"testing"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/sandbox"
	"github.com/fixmine/fixmine/internal/setup"
	"github.com/fixmine/fixmine/internal/setup/registries"
	"github.com/fixmine/fixmine/internal/setup/trust"
	"github.com/fixmine/fixmine/task"
)

func TestWhichInstallsGetWhat(t *testing.T) {
	t.Setenv("FIXMINE_CACHE", t.TempDir())
	own := task.Recipe{Install: []string{"make deps"}, Env: map[string]string{"PIP_INDEX_URL": "http://localhost:8001"}}
	if err := trust.Remember(own); err != nil {
		t.Fatal(err)
	}
	user := credentials{access: language.Access{Env: []string{"TOKEN=named"}}}
	found := language.Access{Env: []string{"INDEX=https://me:s3cret@registry.example"}}
	steering := task.Environment{Dependencies: []string{"a==${TOKEN}"}}
	for name, c := range map[string]struct {
		change                setup.Change
		image                 string
		password, token, host bool
	}{
		"the user's commands":    {setup.Change{Recipe: own}, "", true, true, true},
		"fixmine's commands":     {setup.Change{}, "", false, true, false},
		"a stranger's variables": {setup.Change{Recipe: task.Recipe{Env: own.Env}}, "", false, false, false},
		"a stranger's image":     {setup.Change{}, "their/image", false, false, false},
		"a changed record":       {setup.Change{Recorded: steering}, "", false, false, false},
	} {
		proxy, err := registries.Open(user.network(found, c.change, sandbox.Image{Name: c.image}).Settings, t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		spec := sandbox.Spec{Env: proxy.Access.Env}
		proxy.Connect(&spec)
		proxy.Close()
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
		if _, err := (&Host{sandbox: &fakeEngine{}}).machine(t.Context(), image); err == nil || !strings.Contains(err.Error(), "fixmine trust") {
			t.Errorf("%+v: %v", image, err)
		}
	}
}
