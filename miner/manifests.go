package miner

import (
	"bytes"
	"crypto/sha256"
	"fmt"

	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/language/all"
)

// manifests digests those at the root of a commit.
func manifests(objects *git.Objects, commit string) (string, error) {
	_, tree, err := objects.Read(commit + "^{tree}")
	hash := sha256.New()
	idSize := len(commit) / 2
	for len(tree) > 0 {
		head, rest, _ := bytes.Cut(tree, []byte{0})
		id := rest[:min(idSize, len(rest))]
		if _, name, _ := bytes.Cut(head, []byte(" ")); all.DependencyFile.Match(name) {
			hash.Write(id)
		}
		tree = rest[len(id):]
	}
	return fmt.Sprintf("%.6x", hash.Sum(nil)), err
}
