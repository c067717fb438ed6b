package miner

import (
	"context"
	"regexp"
	"strings"

	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/statement"
)

// templates reads the issue and pull request templates that a commit has.
type templates struct {
	repo    *git.Repo
	objects *git.Objects
}

var templateFile = regexp.MustCompile(`(?i)^\d+ blob (\w+)\t.*(?:issue|pull_request|merge_request)_templates?(?:/.*)?\.(?:md|txt)$`)

func (t *templates) at(ctx context.Context, commit string) (statement.Template, error) {
	listing, err := t.repo.Output(ctx, nil, "ls-tree", "-r", "-z", commit, "--", ".github", ".gitlab",
		"ISSUE_TEMPLATE.md", "issue_template.md", "PULL_REQUEST_TEMPLATE.md", "pull_request_template.md", "docs/pull_request_template.md")
	if err != nil {
		return nil, err
	}
	template := statement.Template{}
	for entry := range strings.SplitSeq(string(listing), "\x00") {
		if parts := templateFile.FindStringSubmatch(entry); parts != nil {
			_, text, err := t.objects.Read(parts[1])
			if err != nil {
				return nil, orInterrupted(ctx, err)
			}
			template.Add(string(text))
		}
	}
	return template, nil
}
