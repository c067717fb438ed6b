// Package miner turns a repository into candidates for tasks. It finds the changes that
// landed in a window of time, and splits each into a test patch and a fix, with the issue that
// it solves as its statement. It runs none of the repository's code and never writes to it.
// Whether a candidate makes a task is decided later, by validation.
package miner

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/language/all"
	"github.com/fixmine/fixmine/miner/internal/forge"
	"github.com/fixmine/fixmine/miner/internal/forge/github"
	"github.com/fixmine/fixmine/miner/internal/forge/gitlab"
	"github.com/fixmine/fixmine/miner/internal/issues"
	"github.com/fixmine/fixmine/miner/internal/issues/files"
	"github.com/fixmine/fixmine/miner/internal/source"
	"github.com/fixmine/fixmine/miner/internal/source/history"
	"github.com/fixmine/fixmine/task"
)

// sources are where candidates come from.
var sources = []source.Source{history.Mine}

// forges are the kinds of forge, in the order in which they are tried on a host.
var forges = []forge.Kind{github.Kind, gitlab.Kind}

// Options say what to mine.
type Options struct {
	// Repo is the path of a local repository.
	Repo string
	// Settings give the window and the rules. Since is required. An empty
	// Settings.Repo is taken from the remote "origin", or from the directory's name.
	Settings task.Settings
	// IssueFiles are exports of an issue tracker, in JSON, JSON Lines or CSV.
	IssueFiles []string
	// Offline asks no forge. Its answers to earlier calls are still used.
	Offline bool
	// Anonymous asks the forge without the user's token, and uses no answer that was given to one.
	Anonymous bool
	// Progress, if set, is told how far reading changes, or asking a forge, has come.
	Progress func(task.Progress)
	// Warn, if set, gets a line for each thing that may surprise the user.
	Warn func(string)
}

// Mine returns every change that landed in the window, by landing time and then
// by fix commit. Those without a Reason are the candidates.
func Mine(ctx context.Context, opts Options) ([]task.Change, error) {
	if opts.Warn == nil {
		opts.Warn = func(string) {}
	}
	rules, err := source.NewRules(opts.Settings)
	if err != nil {
		return nil, err
	}
	repo, err := git.Open(ctx, opts.Repo)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	rules.Repo = cmp.Or(rules.Repo, repo.Name())
	objects, err := repo.Objects(ctx)
	if err != nil {
		return nil, err
	}
	defer objects.Close()

	client, err := forge.Open(ctx, forges, forge.Options{
		Origin: repo.Origin, Tracker: rules.Tracker, TrackerURL: rules.TrackerURL,
		Offline: opts.Offline, Anonymous: opts.Anonymous, Progress: opts.Progress, Warn: opts.Warn,
	})
	if err != nil {
		return nil, err
	}
	exports, err := files.Open(opts.IssueFiles, client.Project(), client.Known())
	if err != nil {
		return nil, err
	}
	input := source.Input{
		Repo: repo, Objects: objects, Rules: rules, Forge: client, Progress: opts.Progress, Warn: opts.Warn,
		Issues: issues.Sources{exports, client},
	}

	changes := []task.Change{}
	for _, mine := range sources {
		found, err := mine(ctx, input)
		if err == nil {
			err = describeTrees(objects, found)
		}
		if ctx.Err() != nil { // An interrupted git process can pass for a missing object or branch.
			return nil, ctx.Err()
		}
		if err != nil {
			return nil, err
		}
		changes = append(changes, found...)
	}
	if err := exports.Check(ctx, opts.Warn); err != nil {
		return nil, err
	}
	slices.SortFunc(changes, func(a, b task.Change) int {
		return cmp.Or(cmp.Compare(a.Task.LandedAt, b.Task.LandedAt), cmp.Compare(a.Task.FixCommit, b.Task.FixCommit))
	})
	return changes, nil
}

// describeTrees gives each candidate the license of its base, and the digest of its fix's manifests.
func describeTrees(objects *git.Objects, changes []task.Change) error {
	licenses := map[string]string{}
	for i := range changes {
		c := &changes[i]
		if c.Reason != "" {
			continue
		}
		var err error
		if c.Manifests, err = manifests(objects, c.Task.FixCommit); err != nil {
			return err
		}
		if c.Task.License, err = licenseAt(objects, c.Task.BaseCommit, licenses); err != nil {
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
