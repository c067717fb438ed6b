package trust_test

import (
	"errors"
	"testing"

	"github.com/fixmine/fixmine/internal/setup/trust"
	"github.com/fixmine/fixmine/task"
)

func TestOnlyWhatWasSuppliedCounts(t *testing.T) {
	t.Setenv("FIXMINE_CACHE", t.TempDir())
	install := []string{"make deps"}
	if err := trust.Remember(task.Recipe{Install: install, Image: "team/base:1"}); err != nil {
		t.Fatal(err)
	}
	for _, own := range []task.Recipe{{Install: install, Paths: []string{"web"}}, {Language: "go", Env: map[string]string{}}} {
		if !trust.Commands(own) {
			t.Errorf("%+v does not count", own)
		}
	}
	for _, changed := range []task.Recipe{
		{Install: []string{"make", "deps"}},
		{Install: install, Env: map[string]string{"PATH": "/testbed"}},
		{Env: map[string]string{"NODE_OPTIONS": "-r ./a.js"}},
		{Test: "mvn test"},
		{Build: install},
		{Install: install, Services: []task.Service{{Start: "a"}}},
	} {
		if trust.Commands(changed) {
			t.Errorf("%+v counts", changed)
		}
	}
	for name, want := range map[string]bool{
		"team/base:1": true, "docker.io/library/golang:1.26": true, "team/base:2": false, "docker.io/library/../a/b": false,
	} {
		if trust.Image(name, "") != want || trust.Image(name, "FROM "+name) {
			t.Errorf("%s is judged wrongly", name)
		}
	}
}

func TestARecordThatSteersTheInstallerIsTold(t *testing.T) {
	for dependency, want := range map[string]bool{
		"pytest==8.3.4": false, "@scope/a@1.0.0": false, "a@git+https://a.example/a.git": false,
		"a @ https://a.example/a.zip#==1": true, "--index-url=a==1": true, "a==${PIP_INDEX_URL}": true,
	} {
		if trust.Steers(task.Environment{Dependencies: []string{dependency}}) != want {
			t.Errorf("%s is judged wrongly", dependency)
		}
	}
}

func TestAddressesAndTasksCountOnceTheyAreRemembered(t *testing.T) {
	t.Setenv("FIXMINE_CACHE", t.TempDir())
	const address = "https://issues.example"
	code := trust.CodeOf(task.Task{SealedCommit: "a", Patch: "b"})
	if trust.Address(address) || code.Known() || !trust.Address("file:///repo") {
		t.Fatal("at first, only an address without a server counts")
	}
	if err := errors.Join(trust.RememberAddress(address), code.Remember()); err != nil {
		t.Fatal(err)
	}
	if !trust.Address(address) || !code.Known() {
		t.Error("what was remembered does not count")
	}
	if trust.Address(address+".evil") || trust.CodeOf(task.Task{SealedCommit: "a", Patch: "c"}).Known() {
		t.Error("something similar counts")
	}
}
