package github

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/fixmine/fixmine/miner/internal/forge"
	"github.com/fixmine/fixmine/miner/internal/issues"
)

const requestFields = `
fragment requests on Commit {
  repository { id }
  associatedPullRequests(first: 5) { nodes {
    repository { id }
    number title body createdAt mergedAt headRefName
    mergeCommit { oid }
    labels(first: 20) { nodes { name } }
    closingIssuesReferences(first: 20) { nodes { url } }
    commits(first: 100) { nodes { commit { oid authoredDate author { email } } }` + pageInfo + ` }
  } }
}`

type graphCommit struct {
	Repository             struct{ ID string }
	AssociatedPullRequests connection[graphRequest]
}

type graphRequest struct {
	Repository               struct{ ID string }
	Number                   int
	Title, Body, HeadRefName string
	CreatedAt, MergedAt      time.Time
	MergeCommit              struct{ OID string }
	Labels                   connection[label]
	ClosingIssuesReferences  connection[struct{ URL string }]
	Commits                  connection[struct {
		Commit struct {
			OID          string
			AuthoredDate time.Time
			Author       struct{ Email string }
		}
	}]
}

func repository(repo string) string {
	owner, name, _ := strings.Cut(repo, "/")
	return fmt.Sprintf("repository(owner: %+q, name: %+q)", owner, name)
}

func (c *client) graphRequests(ctx context.Context, commits []forge.Question,
	found func(forge.Question, *forge.PullRequest)) error {
	var text strings.Builder
	for i, commit := range commits {
		fmt.Fprintf(&text, "  c%d: object(oid: %q) { ...requests }\n", i, commit.ID)
	}
	var data struct{ Repository map[string]graphCommit }
	missing, err := c.query(ctx, "query { "+repository(c.site.Repo)+" {\n"+text.String()+"} }"+requestFields, &data)
	switch {
	case err != nil:
		return err
	case data.Repository == nil && len(missing) > 0:
		return fmt.Errorf("it answers %w", missing[0])
	case data.Repository == nil:
		return errNoRepository
	}
	var denied error
	for i, commit := range commits {
		alias := fmt.Sprint("c", i)
		own := missing.under("repository", alias)
		request := data.Repository[alias].choose(commit, own)
		if denied == nil && len(own) > 0 && (request == nil || request.Partial) {
			denied = forge.Denied(own[0])
		}
		if len(own) == 0 || request != nil {
			found(commit, request)
		}
	}
	return denied
}

// choose picks among the requests that could be seen.
func (g graphCommit) choose(commit forge.Question, missing gaps) *forge.PullRequest {
	var requests []forge.PullRequest
	for i, node := range g.AssociatedPullRequests.Nodes {
		if node.Number == 0 || node.Repository != g.Repository { // A fork's commits are in its upstream's requests too.
			continue
		}
		request := node.request()
		own := missing.under("associatedPullRequests", "nodes", i)
		// A request that cannot be seen may be the one that landed the commit, unless this one did.
		request.Partial = len(own) > 0 || len(missing) > 0 && request.Landed != commit.ID
		if own.has("commits") {
			request.More = true
			request.Undated = true
		}
		requests = append(requests, request)
	}
	return forge.Choose(commit, requests)
}

func (g graphRequest) request() forge.PullRequest {
	r := forge.PullRequest{
		Number: g.Number, Title: g.Title, Body: g.Body, Opened: g.CreatedAt, Merged: g.MergedAt, Branch: g.HeadRefName,
		Labels: names(g.Labels), Landed: g.MergeCommit.OID, More: g.Commits.PageInfo.HasNextPage,
	}
	for _, node := range g.Commits.Nodes {
		if commit := node.Commit; commit.OID != "" {
			r.Commits = append(r.Commits, forge.Commit{ID: commit.OID, Author: commit.Author.Email, Time: commit.AuthoredDate})
		}
	}
	for _, node := range g.ClosingIssuesReferences.Nodes {
		if ref, ok := issues.RefFromURL(node.URL); ok {
			r.Closes = append(r.Closes, ref)
		}
	}
	return r
}
