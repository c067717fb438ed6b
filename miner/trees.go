package miner

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/language/all"
	"github.com/fixmine/fixmine/task"
)

// describeTrees gives each candidate the license of its base, and the digest of its fix's manifests.
func describeTrees(objects *git.Objects, changes []task.Change) error {
	licenses := licenseFinder{objects: objects, known: map[string]string{}}
	for i := range changes {
		c := &changes[i]
		if c.Reason != "" {
			continue
		}
		var err error
		if c.Manifests, err = manifests(objects, c.Task.FixCommit); err != nil {
			return err
		}
		if c.Task.License, err = licenses.at(c.Task.BaseCommit); err != nil {
			return err
		}
	}
	return nil
}

// manifests digests the files at the root of a commit that name dependencies.
func manifests(objects *git.Objects, commit string) (string, error) {
	_, tree, err := objects.Read(commit + "^{tree}")
	hash := sha256.New()
	for _, entry := range git.ParseTree(tree) {
		if all.DependencyFile.MatchString(entry.Path) {
			id, _ := hex.DecodeString(entry.ID) // ParseTree has encoded it.
			hash.Write(id)
		}
	}
	return fmt.Sprintf("%.6x", hash.Sum(nil)), err
}

// licenseFiles are the files at the root that may name the license, the most reliable first.
var licenseFiles = []struct {
	name *regexp.Regexp
	read func(text string) string
}{
	// The LGPL is a supplement to the GPL, and comes with a copy of it.
	{regexp.MustCompile(`(?i)^(?:copying|licen[cs]e)\.lesser`), recognise},
	{regexp.MustCompile(`(?i)^(?:(?:un)?licen[cs]e|copying)(?:\.(?:md|txt|rst))?$`), recognise},
	{all.LicenseFile, declared},
	{regexp.MustCompile(`(?i)^licen[cs]e[-_.]|[-_]licen[cs]e(?:\.(?:md|txt))?$`), recognise},
}

// licenseFinder names the license of a commit, and prefers no answer to a guess.
type licenseFinder struct {
	objects *git.Objects
	// known holds the license of each blob that has been read.
	known map[string]string
}

// at returns an SPDX id or expression, or "" if the license is not known.
func (f licenseFinder) at(commit string) (string, error) {
	_, tree, err := f.objects.Read(commit + "^{tree}")
	if err != nil {
		return "", fmt.Errorf("looking for the licence: %w", err)
	}
	entries := git.ParseTree(tree)
	for _, kind := range licenseFiles {
		var ids []string
		for _, file := range entries {
			if isRegular := strings.HasPrefix(file.Mode, "100"); !isRegular || !kind.name.MatchString(file.Path) {
				continue
			}
			if _, ok := f.known[file.ID]; !ok {
				_, text, err := f.objects.Read(file.ID)
				if err != nil {
					return "", fmt.Errorf("reading %s: %w", file.Path, err)
				}
				f.known[file.ID] = kind.read(string(text))
			}
			if id := f.known[file.ID]; id != "" && !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
		// Files do not say whether they offer a choice, and AND is the careful reading.
		if len(ids) > 0 {
			return strings.Join(ids, " AND "), nil
		}
	}
	return "", nil
}
