package history_test

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var queryDir = flag.String("queries", "", "write each GraphQL query to this directory, to hold against GitHub's schema")

func named(name string) obj { return obj{"name": name} }

func (f *forge) serveGitHub(mux *http.ServeMux) {
	mux.HandleFunc("POST /api/graphql", f.graphQL)
	mux.HandleFunc("GET /user-attachments/assets/{name}", func(w http.ResponseWriter, r *http.Request) { serveImage(w, r, r.PathValue("name")) })
	mux.HandleFunc("GET /api/v3/repos/acme/lib/commits/{id}/pulls", func(w http.ResponseWriter, r *http.Request) {
		f.reply(w, r, each(f.holding(r.PathValue("id")), func(p *pull) obj {
			return obj{
				"number": p.number, "title": p.title, "body": orNull(p.body), "created_at": at(p.opened), "merged_at": at("2026-06-01"), "labels": each(p.labels, named),
				"merge_commit_sha": p.landed[len(p.landed)-1], "head": obj{"ref": p.branch}, "base": obj{"repo": obj{"full_name": "Acme/lib"}},
			}
		}))
	})
	mux.HandleFunc("GET /api/v3/repos/acme/lib/pulls/{n}/commits", func(w http.ResponseWriter, r *http.Request) {
		f.replyPage(w, r, each(f.pull(r.PathValue("n")).commits, func(c string) obj {
			parts := strings.Fields(c)
			return obj{"sha": parts[0], "commit": obj{"author": obj{"date": at(parts[1]), "email": parts[2]}}}
		}))
	})
	nameOf := func(r *http.Request) string {
		return r.PathValue("o") + "/" + r.PathValue("r") + "#" + r.PathValue("n")
	}
	mux.HandleFunc("GET /api/v3/repos/{o}/{r}/issues/{n}", func(w http.ResponseWriter, r *http.Request) {
		switch i := f.issues[nameOf(r)]; {
		case i == nil && f.pull(r.PathValue("n")) != nil:
			f.reply(w, r, obj{"title": "A pull request", "pull_request": obj{"url": "x"}})
		case i == nil:
			http.Error(w, `{"message":"Not Found"}`, http.StatusNotFound)
		case i.deleted:
			http.Error(w, `{"message":"This issue was deleted"}`, http.StatusGone)
		case i.movedTo != "":
			http.Redirect(w, r, "/api/v3/repos/"+strings.Replace(i.movedTo, "#", "/issues/", 1), http.StatusMovedPermanently)
		default:
			f.reply(w, r, obj{
				"html_url": f.issueURL(nameOf(r)), "title": last(i.titles), "body": last(i.bodies), "labels": each(i.labels, named),
				"created_at": stamp(i.titles[0]), "updated_at": at("2026-07-01"), "closed_at": orNull(at(i.closed)),
			})
		}
	})
	mux.HandleFunc("GET /api/v3/repos/{o}/{r}/issues/{n}/timeline", func(w http.ResponseWriter, r *http.Request) {
		i := f.issues[nameOf(r)]
		events := each(i.comments, func(c string) obj {
			text, edited, _ := strings.Cut(textOf(c), " EDITED ")
			return obj{"event": "commented", "body": text, "created_at": stamp(c), "updated_at": cmp.Or(at(edited), stamp(c)), "user": obj{"type": "User"}}
		})
		for n, title := range i.titles[1:] {
			events = append(events, obj{"event": "renamed", "created_at": stamp(title), "rename": obj{"from": textOf(i.titles[n]), "to": textOf(title)}})
		}
		f.replyPage(w, r, append(events, obj{"event": "committed"}))
	})
}

func serveImage(w http.ResponseWriter, r *http.Request, name string) {
	switch name {
	case "away":
		http.Redirect(w, r, "http://"+r.FormValue("to")+"/user-attachments/assets/ok", http.StatusFound)
	case "gone":
		http.NotFound(w, r)
	default:
		_, _ = io.WriteString(w, map[string]string{"ok": png, "huge": png + strings.Repeat("x", 6<<20), "svg": "<svg><script/></svg>"}[name])
	}
}

var (
	commitAlias = regexp.MustCompile(`(c\d+): object\(oid: "(\w+)"\)`)
	issueAlias  = regexp.MustCompile(`(i\d+): repository\(owner: "(.+?)", name: "(.+?)"\) \{ issueOrPullRequest\(number: (\d+)\)`)
)

func (f *forge) graphQL(w http.ResponseWriter, r *http.Request) {
	var body struct{ Query string }
	_ = json.NewDecoder(r.Body).Decode(&body)
	if *queryDir != "" {
		file, _ := os.CreateTemp(filepath.Clean(*queryDir), "*.graphql")
		_, _ = file.WriteString(body.Query)
		file.Close()
	}
	data := obj{}
	commits := obj{}
	var errors []obj
	for _, alias := range commitAlias.FindAllStringSubmatch(body.Query, -1) {
		commits[alias[1]] = obj{"repository": obj{"id": "R"}, "associatedPullRequests": obj{"nodes": each(f.holding(alias[2]), f.graphPull)}}
		data["repository"] = commits
	}
	if len(commits) > 0 && !strings.Contains(body.Query, `owner: "acme", name: "lib"`) {
		data["repository"] = nil
		errors = []obj{{"type": "NOT_FOUND", "path": []string{"repository"}, "message": "Could not resolve"}}
	}
	for _, alias := range issueAlias.FindAllStringSubmatch(body.Query, -1) {
		name := fmt.Sprintf("%s/%s#%s", alias[2], alias[3], alias[4])
		var node any
		if i := f.issues[name]; i != nil && !i.deleted && i.movedTo == "" {
			node = f.graphIssue(name, i, body.Query)
		} else if i == nil && f.pull(alias[4]) != nil {
			node = obj{}
		} else {
			errors = append(errors, obj{"type": "NOT_FOUND", "path": []string{alias[1], "issueOrPullRequest"}, "message": "Could not resolve"})
		}
		data[alias[1]] = obj{"issueOrPullRequest": node}
	}
	f.reply(w, r, obj{"data": data, "errors": errors})
}

func (f *forge) graphPull(p *pull) obj {
	return obj{
		"repository": obj{"id": "R"}, "number": p.number, "title": p.title, "body": p.body, "createdAt": at(p.opened), "mergedAt": at("2026-06-01"),
		"headRefName": p.branch, "mergeCommit": obj{"oid": p.landed[len(p.landed)-1]}, "labels": obj{"nodes": each(p.labels, named)},
		"closingIssuesReferences": obj{"nodes": each(p.closes, func(name string) obj { return obj{"url": f.issueURL(name)} })},
		"commits": obj{"nodes": each(p.commits, func(c string) obj {
			parts := strings.Fields(c)
			return obj{"commit": obj{"oid": parts[0], "authoredDate": at(parts[1]), "author": obj{"email": parts[2]}}}
		})},
	}
}

func (f *forge) graphIssue(name string, i *issue, query string) obj {
	page := func(field string, nodes []obj) obj {
		start := 0
		if cursor := regexp.MustCompile(field + `\(first: 100, after: "(\d+)"`).FindStringSubmatch(query); cursor != nil {
			start, _ = strconv.Atoi(cursor[1])
		}
		end := min(start+pageSize, len(nodes))
		return obj{"nodes": nodes[start:end], "pageInfo": obj{"hasNextPage": end < len(nodes), "endCursor": strconv.Itoa(end)}}
	}
	var edits, renames []obj
	var lastEdited any
	if len(i.bodies) > 1 {
		edits = each(i.bodies, func(b string) obj { return obj{"editedAt": stamp(b), "diff": orNull(textOf(b))} })
		lastEdited = stamp(i.bodies[len(i.bodies)-1])
		slices.Reverse(edits)
	}
	for n, title := range i.titles[1:] {
		renames = append(renames, obj{"createdAt": stamp(title), "previousTitle": textOf(i.titles[n])})
	}
	return obj{
		"url": f.issueURL(name), "title": last(i.titles), "body": last(i.bodies), "createdAt": stamp(i.titles[0]), "closedAt": orNull(at(i.closed)),
		"lastEditedAt": lastEdited, "labels": obj{"nodes": each(i.labels, named)},
		"userContentEdits": page("userContentEdits", edits), "timelineItems": page("timelineItems", renames),
		"comments": page("comments", each(i.comments, func(c string) obj {
			text, edited, _ := strings.Cut(textOf(c), " EDITED ")
			return obj{"body": text, "createdAt": stamp(c), "lastEditedAt": orNull(at(edited)), "author": nil}
		})),
	}
}
