package github

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/fixmine/fixmine/miner/internal/link"
	"github.com/fixmine/fixmine/miner/internal/tracker"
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

func (f *forge) graphRequests(ctx context.Context, commits []tracker.Commit, found func(tracker.Commit, *tracker.Request)) error {
	var text strings.Builder
	for i, commit := range commits {
		fmt.Fprintf(&text, "  c%d: object(oid: %q) { ...requests }\n", i, commit.ID)
	}
	data, err := query[struct {
		Repository map[string]struct {
			Repository             struct{ ID string }
			AssociatedPullRequests connection[graphRequest]
		}
	}](ctx, f, "query { "+repository(f.site.Repo)+" {\n"+text.String()+"} }"+requestFields, "NOT_FOUND")
	if err != nil {
		return err
	} else if data.Repository == nil {
		return errNoRepository
	}
	for i, commit := range commits {
		var requests []tracker.Request
		object := data.Repository[fmt.Sprint("c", i)]
		for _, node := range object.AssociatedPullRequests.Nodes {
			if node.Repository == object.Repository { // A fork's commits are in its upstream's requests too.
				requests = append(requests, node.request())
			}
		}
		found(commit, tracker.Choose(commit, requests))
	}
	return nil
}

func (g graphRequest) request() tracker.Request {
	r := tracker.Request{
		Number: g.Number, Title: g.Title, Body: g.Body, Opened: g.CreatedAt, Merged: g.MergedAt, Branch: g.HeadRefName,
		Labels: names(g.Labels), Landed: g.MergeCommit.OID, More: g.Commits.PageInfo.HasNextPage,
	}
	for _, node := range g.Commits.Nodes {
		r.Commits = append(r.Commits, tracker.Written{ID: node.Commit.OID, Author: node.Commit.Author.Email, Time: node.Commit.AuthoredDate})
	}
	for _, node := range g.ClosingIssuesReferences.Nodes {
		if ref, ok := link.FromURL(node.URL); ok {
			r.Closes = append(r.Closes, ref)
		}
	}
	return r
}
