package seal

import (
	"bufio"
	"compress/zlib"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
)

// The files of a sealed repository that are the same in each.
const (
	branchFile = "refs/heads/main"
	headText   = "ref: " + branchFile + "\n"
	configText = "[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = false\n"
	packDir    = "objects/pack"
)

// initRepository makes an empty repository. The files of `git init` depend on
// git's version and on the file system.
func initRepository(gitDir string) error {
	return errors.Join(
		writeFile(gitDir, "HEAD", headText),
		writeFile(gitDir, "config", configText),
		os.MkdirAll(filepath.Join(gitDir, "refs"), 0o777),
		os.MkdirAll(filepath.Join(gitDir, packDir), 0o777),
	)
}

// writeRepository makes the sealed repository of a tree, given as the walker
// lists it.
func writeRepository(gitDir string, nodes []node, read readFunc) error {
	if err := initRepository(gitDir); err != nil {
		return err
	}
	fresh := filepath.Join(gitDir, packDir, "fresh")
	file, err := os.Create(fresh)
	if err != nil {
		return err
	}
	defer file.Close()
	buffered := bufio.NewWriterSize(file, 1<<16)
	objects := unseen(map[plumbing.Hash]bool{}, nodes)
	pack, err := newEncoder(buffered, len(objects)+1, zlib.BestSpeed)
	if err != nil {
		return err
	}
	commit, data := sealedCommit(nodes[0].id)
	if err := pack.whole(commit, plumbing.CommitObject, data); err != nil {
		return err
	}
	for _, n := range objects {
		if data, err = readNode(read, n); err != nil {
			return err
		}
		if err := pack.whole(n.id, n.kind(), data); err != nil {
			return err
		}
	}
	checksum, err := pack.finish()
	if err := errors.Join(err, buffered.Flush(), file.Close()); err != nil {
		return err
	}
	index, err := encodeIndex(&pack.index)
	name := packDir + "/pack-" + checksum.String()
	return errors.Join(err,
		os.Rename(fresh, filepath.Join(gitDir, name+".pack")),
		writeFile(gitDir, name+".idx", index),
		writeFile(gitDir, branchFile, commit.String()+"\n"),
	)
}

// unseen returns the first node of each tree and blob that is not in seen, and
// adds them to it.
func unseen(seen map[plumbing.Hash]bool, nodes []node) []node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n node) bool {
		if n.kind() == plumbing.CommitObject || seen[n.id] {
			return true
		}
		seen[n.id] = true
		return false
	})
}

func readNode(read readFunc, n node) ([]byte, error) {
	data, err := read(n.kind(), n.id)
	if err != nil {
		return nil, fmt.Errorf("reading %q: %w", n.path, err)
	}
	return data, nil
}

// fixTimes gives the repository's files the date of its commit. The index keeps its time, because git
// would read again every file that is newer than the index. The work tree keeps its times too,
// because build tools take an unchanged time to mean unchanged contents.
func fixTimes(gitDir string) error {
	return filepath.WalkDir(gitDir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() == "index" {
			return err
		}
		return os.Chtimes(path, sealDate, sealDate)
	})
}
