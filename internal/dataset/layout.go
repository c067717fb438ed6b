package dataset

import (
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"time"

	"github.com/fixmine/fixmine/task"
)

// Format is the version of the manifest, the Parquet schema and the snapshot
// index that this release writes. It reads every version up to this one.
const Format = 1

// The names in a dataset's directory, with forward slashes.
const (
	CardName     = "README.md"
	manifestName = "manifest.json"
	dataDir      = "data"
	snapshotDir  = "snapshots"
	largeFileDir = snapshotDir + "/lfs"
	imageDir     = "images"
	subsetDir    = "subsets"
	// StatementDir holds statements that people wrote. It is theirs, and the manifest does not list it.
	StatementDir = "statements"
	// ReviewFile holds people's decisions, and is theirs in the same way.
	ReviewFile = "reviews.jsonl"
	// AllowFile lists the findings of the secret scan that they have allowed.
	AllowFile = "allowed-secrets.txt"
	// stateDir belongs to the pipeline. Nothing here reads or writes it.
	stateDir = ".fixmine"
	// stagingDir holds the new files of an [Update] until they are in place.
	stagingDir = ".fixmine-staging"
	// finderLitter appears wherever a directory was opened on a Mac.
	finderLitter = ".DS_Store"
)

// checkFormat refuses a version that this release cannot read.
func checkFormat(path string, format int) error {
	if format > Format {
		return fmt.Errorf("%s has format version %d, and this fixmine reads up to version %d; install a release that reads version %[2]d", path, format, Format)
	} else if format < 1 {
		return damaged(path, "it states no format version")
	}
	return nil
}

func damaged(path string, cause any) error {
	return fmt.Errorf("%s is damaged: %v; restore it from a copy of the dataset, or build the dataset again", path, cause)
}

// listable reports whether a manifest may list name. What it lists is read,
// replaced and removed, so nothing else in the directory, or outside, may be named.
func listable(name string) bool {
	top, rest, _ := strings.Cut(name, "/")
	return name == CardName || (top == dataDir || top == snapshotDir || top == imageDir || top == subsetDir) && rest != "" &&
		fs.ValidPath(name) && !strings.Contains(name, "/.") && !strings.ContainsAny(name, "\\\x00")
}

// Reserved reports whether name, a path inside a dataset's directory, is or could
// become one of fixmine's own. Case is ignored, as some file systems ignore it.
func Reserved(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	for _, own := range []string{CardName, manifestName, dataDir, snapshotDir, imageDir, subsetDir, StatementDir, ReviewFile, AllowFile, stateDir, stagingDir} {
		if strings.EqualFold(top, own) {
			return true
		}
	}
	return false
}

// Month returns the month in which a task landed, as YYYY-MM in UTC.
func Month(t task.Task) (string, error) {
	landed, err := time.Parse(time.RFC3339, t.LandedAt)
	if err != nil {
		return "", fmt.Errorf("task %q has landed_at %q, which is no RFC 3339 time", t.InstanceID, t.LandedAt)
	}
	return landed.UTC().Format("2006-01"), nil
}

// DataName returns the name of a month's Parquet file.
func DataName(month string) string {
	return dataDir + "/" + month + ".parquet"
}

// SubsetName returns the name of a subset's Parquet file, which only a publication has.
func SubsetName(subset string) string {
	return subsetDir + "/" + subset + ".parquet"
}

// Shelf is the place of the snapshots of one repository and month: the name of
// their pack and of its index, without the ending.
type Shelf string

var notPortable = regexp.MustCompile(`^$|^\.|[^a-z0-9._-]`)

// ShelfOf returns the place of a task's snapshot. Repositories whose names
// differ only in what a file name cannot keep share a shelf, which is harmless.
func ShelfOf(t task.Task) (Shelf, error) {
	month, err := Month(t)
	repo := notPortable.ReplaceAllString(strings.ToLower(strings.ReplaceAll(t.Repo, "/", "__")), "-")
	return Shelf(snapshotDir + "/" + repo + "/" + month), err
}

// PackName is the name of the shelf's git pack.
func (s Shelf) PackName() string { return string(s) + ".pack" }

// IndexName is the name of the shelf's [Index].
func (s Shelf) IndexName() string { return string(s) + ".json" }

// LargeFileName returns the name of the Git LFS file with that SHA-256 hash.
func LargeFileName(sum string) string {
	return largeFileDir + "/" + sum
}
