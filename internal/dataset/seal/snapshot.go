// Package seal turns a commit into a repository that holds no trace of what
// came before or after it: one parentless commit with a fixed author, date and
// message, whose tree is the original's, and no other object, ref, remote,
// reflog or alternate.
//
// The contents of submodules and Git LFS files are kept beside a snapshot and
// checked out as plain files. A snapshot is untrusted input: nothing in it
// can write outside the checkout or start a command. The package does not
// decide where snapshots are stored.
package seal

import (
	"fmt"
	"io"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// Record is all that must be stored about a snapshot, beside its contents.
type Record struct {
	// Commit is the sealed commit, and Tree its tree.
	Commit string `json:"sealed_commit"`
	Tree   string `json:"tree"`
	// Submodules gives the tree of each submodule commit that the base or the
	// fix refers to, at any depth.
	Submodules map[string]string `json:"submodules,omitempty"`
	// LargeFiles are the SHA-256 hashes of their Git LFS files, sorted.
	LargeFiles []string `json:"lfs,omitempty"`
	// LacksSubmodules and LacksLargeFiles say that the source did not have all
	// of those. What it lacked is checked out as an empty directory or a pointer.
	LacksSubmodules bool `json:"lacks_submodules,omitempty"`
	LacksLargeFiles bool `json:"lacks_lfs,omitempty"`
}

// Warnings names the contents that the source lacked, and the commands that
// fetch them. The text does not depend on the snapshot.
func (r Record) Warnings() []string {
	var warnings []string
	if r.LacksSubmodules {
		warnings = append(warnings, "the source repository lacks the contents of a submodule, which stays an empty directory; "+
			"in a clone with a work tree, run "+
			"`git submodule update --init --recursive && git submodule foreach --recursive git fetch`")
	}
	if r.LacksLargeFiles {
		warnings = append(warnings, "the source repository lacks the contents of a Git LFS file, which stays a pointer; "+
			"run `git lfs fetch --all` in it and in its submodules")
	}
	return warnings
}

// Snapshot is one task's base, with the contents of submodules and Git LFS
// files. It never changes, and is safe for concurrent use.
type Snapshot struct {
	record Record
	// objectDirs are the git object directories that hold the contents. They are
	// only ever read.
	objectDirs []string
	// largeFiles gives the path of each of the record's LargeFiles.
	largeFiles map[string]string
	// explain adds a remedy to the error for a missing object.
	explain func(error) error
}

// Commit returns the id of the sealed commit.
func (s *Snapshot) Commit() string { return s.record.Commit }

// Record returns what [Pack.Snapshot] needs to give the snapshot back.
func (s *Snapshot) Record() Record { return s.record }

// Warnings is [Record.Warnings].
func (s *Snapshot) Warnings() []string { return s.record.Warnings() }

// sealDate is part of every sealed commit's id, as are the name and the
// message below. Changing any of them is a new dataset format.
var sealDate = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// sealedCommit returns the id and the contents of the commit that seals tree.
func sealedCommit(tree plumbing.Hash) (plumbing.Hash, []byte) {
	who := object.Signature{Name: "Developer", Email: "developer@example.com", When: sealDate}
	commit := object.Commit{Author: who, Committer: who, Message: "Initial commit\n", TreeHash: tree}
	var encoded plumbing.MemoryObject
	// An object in memory cannot fail to be written or read.
	_ = commit.Encode(&encoded)
	reader, _ := encoded.Reader()
	data, _ := io.ReadAll(reader)
	return encoded.Hash(), data
}

// validate refuses a record whose ids could be taken for options or paths, or
// whose commit does not seal its tree.
func (r Record) validate() error {
	ids := []string{r.Tree}
	for commit, tree := range r.Submodules {
		ids = append(ids, commit, tree)
	}
	for _, id := range ids {
		if !plumbing.IsHash(id) {
			return fmt.Errorf("%q is no object id", id)
		}
	}
	for _, sum := range r.LargeFiles {
		if !sha256Shape.MatchString(sum) {
			return fmt.Errorf("%q is no SHA-256 hash", sum)
		}
	}
	if id, _ := sealedCommit(plumbing.NewHash(r.Tree)); id.String() != r.Commit {
		return fmt.Errorf("%q is not the commit that seals tree %s", r.Commit, r.Tree)
	}
	return nil
}
