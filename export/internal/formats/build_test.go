package formats

import (
	"testing"

	"github.com/fixmine/fixmine/internal/setup/trust"
	"github.com/fixmine/fixmine/task"
)

func TestAStrangersCommandsAndImagesAreNotBuilt(t *testing.T) {
	t.Setenv("FIXMINE_CACHE", t.TempDir())
	check := func(env task.Environment, opts ImageOptions) error {
		return mayBuild(env, baseOf(env, opts.Base), opts)
	}
	if err := check(task.Environment{Language: "go", ToolchainVersion: "go1.26.8"}, ImageOptions{Build: true}); err != nil {
		t.Errorf("a task that leaves all to fixmine: %v", err)
	}
	for _, recipe := range []task.Recipe{{Install: []string{"make deps"}}, {Dockerfile: "FROM a"}, {Image: "team/base"}} {
		env := task.Environment{Overrides: recipe}
		if check(env, ImageOptions{Build: true}) == nil || check(env, ImageOptions{}) != nil {
			t.Errorf("%+v must be exported, and not built", recipe)
		}
		if err := trust.Remember(recipe); err != nil {
			t.Fatal(err)
		}
		if err := check(env, ImageOptions{Build: true}); err != nil {
			t.Errorf("%+v, once it is the user's: %v", recipe, err)
		}
	}
}

func TestAStrangersTaskIsNotBuiltWithPasswords(t *testing.T) {
	t.Setenv("FIXMINE_CACHE", t.TempDir())
	with := func() bool { return true }
	without := func() bool { return false }
	own := task.Task{SealedCommit: "a", Patch: "p"}
	if err := trust.CodeOf(own).Remember(); err != nil {
		t.Fatal(err)
	}
	if err := mayShareCredentials(own, with); err != nil {
		t.Errorf("the user's own task: %v", err)
	}
	for _, other := range []task.Task{{SealedCommit: "b", Patch: "p"}, {SealedCommit: "a", Patch: "q"}} {
		if mayShareCredentials(other, with) == nil || mayShareCredentials(other, without) != nil {
			t.Errorf("%s with %s must be built only where there is no password", other.SealedCommit, other.Patch)
		}
	}
}
