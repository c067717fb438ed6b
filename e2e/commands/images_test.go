package commands_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/fixmine/fixmine/internal/image"
	"github.com/fixmine/fixmine/task"
)

// checkImage runs the tests as agents do, and searches every layer of the image.
func (b bench) checkImage(t *testing.T, of task.Task) {
	got := b.sh(t, `docker run --rm --network none --user sandbox "$IMAGE" sh -c 'go test ./... >&2 && git status --short && git rev-list --all' 2>/dev/null
		docker run --rm --network none --entrypoint bash "$IMAGE" -c 'go env GOCACHE; git rev-parse HEAD'`)
	if want := of.SealedCommit + "\n/cache/go-build\n" + of.SealedCommit + "\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	b.sh(t, `docker save --output image.tar "$IMAGE"; docker history --no-trunc --format '{{.CreatedBy}}' "$IMAGE" >history; ! grep -e invoice -e fixmine:// history`)
	saved, err := os.Open(b.dir + "/image.tar")
	if err != nil {
		t.Fatal(err)
	}
	defer saved.Close()
	secrets := []string{of.InstanceID, of.FixCommit, of.BaseCommit, of.FailToPass[0], `sign, a = "-", -a`, `{-1250, "-12.50"}`, b.dir}
	seen := map[string]bool{}
	var search func(name string, r io.Reader)
	search = func(name string, r io.Reader) {
		archive := tar.NewReader(r)
		for header, err := archive.Next(); err == nil; header, err = archive.Next() {
			if name == "" { // These are layers, and the engine's own records, which have the image's name.
				search(header.Name, archive)
				continue
			}
			data, _ := io.ReadAll(archive)
			if unzipped, err := gzip.NewReader(bytes.NewReader(data)); err == nil && strings.HasSuffix(header.Name, ".kit") {
				data, _ = io.ReadAll(unzipped)
			}
			seen[header.Name] = true
			for _, secret := range secrets {
				if bytes.Contains(data, []byte(secret)) && header.Name != "opt/fixmine/fixmine" { // The program has the demo's history.
					t.Errorf("%s has %s", header.Name, secret)
				}
			}
		}
	}
	search("", saved)
	if !seen["testbed/money/money.go"] || seen["var/lib/task.kit"] {
		t.Errorf("the layers have %d files, but not the right ones", len(seen))
	}
}

// checkHarbor runs a task's scripts as Harbor does, with a reward that the agent has written itself.
func (b bench) checkHarbor(t *testing.T) {
	b.sh(t, `fixmine export demo --format harbor --to harbor --base-image "$PREFIX/base" --image-prefix "$PREFIX"; grep -F "$IMAGE" "harbor/$ID/task.toml"; cmp "harbor/$ID/environment/task.kit" "swe/tasks/$ID/task.kit"`)
	for agent, want := range map[string]string{"/solution/solve.sh": "1\n", "echo 1 >/logs/verifier/reward.json; git rm -rq money/*_test.go": "0\n"} {
		got := b.sh(t, `c=$(docker run --detach --network none "$IMAGE" sleep 600); trap 'docker rm --force $c >/dev/null' EXIT
			docker exec $c mkdir -p -m 777 /logs/verifier; docker cp "harbor/$ID/solution" $c:/ >/dev/null
			docker exec --user sandbox $c bash -c "$1"; docker cp "harbor/$ID/tests" $c:/ >/dev/null; docker exec $c /tests/test.sh >harbor.log 2>&1
			docker exec $c bash -c 'cat /logs/verifier/reward.*'`, agent)
		if got != want {
			t.Errorf("%s: the reward is %q, want %q", agent, got, want)
		}
	}
}

func (b bench) checkAgain(t *testing.T) {
	b.sh(t, `again() { fixmine export demo --format swebench --to again --base-image "$PREFIX/base" --image-prefix "$PREFIX"; }
		again; again; diff -r swe again
		if grep -rlF -e "$PWD" -e "$SOURCE/" -e "$(go env GOMODCACHE)" again; then exit 1; fi
		if fixmine export demo --format harbor --to again; then exit 1; fi
		echo mine >again/notes; if again; then exit 1; fi; test -e again/notes`)
	seed, err := os.Open(b.dir + "/again/tasks/demo__invoice-23/seed.kit")
	if err != nil {
		t.Fatal(err)
	}
	defer seed.Close()
	if k, err := image.ReadBundle(seed); err != nil || k.Task.Patch+k.Task.TestPatch != "" {
		t.Errorf("the seed has a change: %+v, %v", k.Task, err)
	}
}
