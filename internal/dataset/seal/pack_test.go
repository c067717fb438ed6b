package seal_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fixmine/fixmine/internal/dataset/seal"
	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/internal/testutil/gittest"
)

func TestPackHoldsDeltasByPath(t *testing.T) {
	testutil.Slow(t)
	// Files of one size that do not compress leave only the path to go by.
	r := gittest.New(t)
	text := gittest.Files{}
	for i := range 20 * 200 {
		text[fmt.Sprint("file", i%20)] += fmt.Sprintf("%x\n", sha256.Sum256(fmt.Append(nil, i)))
	}
	var commits []string
	for i := range 5 {
		for name := range text {
			text[name] = strings.Replace(text[name], "\n", fmt.Sprint(i), 1)
		}
		commits = append(commits, r.Commit("Edit", text))
	}
	captureAll := func() (snapshots []*seal.Snapshot) {
		for _, commit := range append(commits, commits[0]) {
			snapshots = append(snapshots, capture(t, r, commit, commit))
		}
		return snapshots
	}
	snapshots := captureAll()
	one := packBytes(t, snapshots[0])
	all := packBytes(t, snapshots...)
	if len(all) > len(one)*11/10 {
		t.Errorf("five versions take %d bytes, and one takes %d", len(all), len(one))
	}
	r.Git("gc", "--quiet", "--aggressive")
	if !bytes.Equal(all, packBytes(t, captureAll()...)) {
		t.Error("the pack depends on how the source is packed")
	}

	path := filepath.Join(t.TempDir(), "month.pack")
	check(t, os.WriteFile(path, all, 0o644))
	last, err := openPack(t, path).Snapshot(snapshots[4].Record(), nil)
	check(t, err)
	wantFiles(t, checkout(t, last), text)

	all[len(all)/2] ^= 1
	check(t, os.WriteFile(path, all, 0o644))
	_, err = seal.OpenPack(t.Context(), path)
	wantError(t, err, path)
}
