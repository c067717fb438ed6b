package miner

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/fixmine/fixmine/internal/statement"
	"github.com/fixmine/fixmine/miner/internal/link"
	"github.com/fixmine/fixmine/miner/internal/message"
	"github.com/fixmine/fixmine/miner/internal/tracker"
	"github.com/fixmine/fixmine/miner/internal/tracker/web"
	"github.com/fixmine/fixmine/task"
)

// maxImages bounds those of one statement.
const maxImages = 10

// statement fills a record with the best statement that its change has.
type draft struct {
	*change
	record    *task.Change
	trackers  *trackers
	templates *templates
}

func (s draft) write(ctx context.Context) (err error) {
	t := &s.record.Task
	for _, l := range s.issues {
		if l.url != "" {
			t.IssueURLs = append(t.IssueURLs, l.url)
		}
	}
	known := filter(s.issues, func(l linked) bool { return l.issue != nil })
	var template statement.Template
	if len(known) > 0 || s.request != nil {
		if template, err = s.templates.at(ctx, s.Base.ID); err != nil {
			return err
		}
	}
	text := ""
	source := task.SourceIssue
	if len(known) > 0 {
		text, err = s.fromIssues(ctx, known, template)
	}
	if text == "" && s.request != nil && err == nil {
		text = titled(s.request.Title, s.request.Body, template, s.clues(true))
		source = task.SourcePullRequest
		text, err = s.storeImages(ctx, text, link.Ref{Project: s.trackers.site.Project, Key: strconv.Itoa(s.request.Number)})
	}
	if text == "" {
		text = statement.WithoutClues(message.Statement(s.Messages()), s.clues(false))
		source = task.SourceCommit
	}
	t.SetStatement(text, source)
	return err
}

func (s draft) fromIssues(ctx context.Context, issues []linked, template statement.Template) (string, error) {
	t := &s.record.Task
	began := s.began()
	clues := s.clues(false)
	var texts, hints []string
	for _, l := range issues {
		title, sameTitle := l.issue.Title.At(began)
		body, sameBody := l.issue.Body.At(began)
		if !sameTitle || !sameBody {
			t.AddFlag(task.FlagIssueEdited)
		}
		if l.issue.Unseen.After(began) {
			t.AddFlag(task.FlagIssueUnverified)
		}
		if l.issue.Opened.After(began) {
			t.AddFlag(task.FlagIssueAfterFix)
		}
		if moved, ok := link.FromURL(l.url); ok {
			l.Ref = moved
		}
		text, err := s.storeImages(ctx, titled(title, body, template, clues), l.Ref)
		if err != nil {
			return "", err
		}
		texts = append(texts, text)
		for _, comment := range l.issue.Comments {
			if comment.Changed.Before(began) {
				hints = append(hints, statement.Clean(comment.Body, nil, clues))
			}
		}
	}
	filled := func(text string) bool { return text != "" }
	t.HintsText = strings.Join(filter(hints, filled), "\n\n")
	return strings.Join(filter(texts, filled), "\n\n---\n\n"), nil
}

func titled(title, body string, template statement.Template, clues statement.Clues) string {
	return strings.TrimSpace(statement.WithoutClues(title, clues) + "\n\n" + statement.Clean(body, template, clues))
}

func (s draft) clues(all bool) statement.Clues {
	clues := statement.Clues{All: all, Repo: path.Base(s.trackers.site.Repo), Commits: []string{s.Fix.ID}}
	if s.PullRequest != 0 {
		clues.Keys = append(clues.Keys, strconv.Itoa(s.PullRequest))
	}
	for _, l := range s.issues {
		clues.Keys = append(clues.Keys, l.Key, path.Base(l.url))
	}
	for _, commit := range s.Commits {
		clues.Commits = append(clues.Commits, commit.ID)
	}
	if s.request != nil {
		for _, commit := range s.request.Commits {
			clues.Commits = append(clues.Commits, commit.ID)
		}
	}
	return clues
}

// storeImages points text at the dataset's copies of its images.
func (s draft) storeImages(ctx context.Context, text string, shownIn link.Ref) (string, error) {
	t := &s.record.Task
	var failure error
	text = statement.MoveImages(text, func(address string) string {
		for _, source := range s.trackers.all {
			if len(t.ImageAssets) == maxImages || failure != nil {
				break
			}
			data, err := source.Image(ctx, shownIn, address)
			if errors.Is(err, tracker.ErrNoImage) {
				continue
			} else if failure = err; err != nil {
				break
			}
			name := fmt.Sprintf("images/%x%s", sha256.Sum256(data), web.ImageExtension(data))
			if !slices.Contains(t.ImageAssets, name) {
				t.ImageAssets = append(t.ImageAssets, name)
				s.record.Images = append(s.record.Images, data)
			}
			return name
		}
		t.AddFlag(task.FlagImageMissing)
		return ""
	})
	return text, failure
}
