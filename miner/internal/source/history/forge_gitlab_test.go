package history_test

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

func (f *forge) serveGitLab(mux *http.ServeMux) {
	handle := func(path string, serve func(w http.ResponseWriter, r *http.Request)) {
		mux.HandleFunc("GET /api/v4/projects/{project}"+path, func(w http.ResponseWriter, r *http.Request) {
			if r.PathValue("project") != "acme/lib" && !strings.Contains(path, "/issues/") {
				http.NotFound(w, r)
			} else {
				serve(w, r)
			}
		})
	}
	handle("", func(w http.ResponseWriter, r *http.Request) { f.reply(w, r, obj{"id": 1}) })
	handle("/uploads/{secret}/{name}", func(w http.ResponseWriter, r *http.Request) { serveImage(w, r, r.PathValue("name")) })
	handle("/repository/commits/{id}/merge_requests", func(w http.ResponseWriter, r *http.Request) {
		f.reply(w, r, each(f.holding(r.PathValue("id")), func(p *pull) obj {
			return obj{
				"iid": p.number, "title": p.title, "description": orNull(p.body), "state": "merged", "created_at": at(p.opened), "merged_at": at("2026-06-01"),
				"source_branch": p.branch, "labels": p.labels, "sha": p.landed[len(p.landed)-1], "merge_commit_sha": nil,
			}
		}))
	})
	handle("/merge_requests/{n}/commits", func(w http.ResponseWriter, r *http.Request) {
		commits := each(f.pull(r.PathValue("n")).commits, func(c string) obj {
			parts := strings.Fields(c)
			return obj{"id": parts[0], "authored_date": at(parts[1]), "author_email": parts[2]}
		})
		slices.Reverse(commits)
		f.replyPage(w, r, commits)
	})
	handle("/merge_requests/{n}/closes_issues", func(w http.ResponseWriter, r *http.Request) {
		f.reply(w, r, each(f.pull(r.PathValue("n")).closes, func(name string) obj { return obj{"id": 1, "web_url": f.issueURL(name)} }))
	})
	nameOf := func(r *http.Request) string { return r.PathValue("project") + "#" + r.PathValue("n") }
	handle("/issues/{n}", func(w http.ResponseWriter, r *http.Request) {
		if i := f.issues[nameOf(r)]; i == nil || i.deleted {
			http.NotFound(w, r)
		} else {
			f.reply(w, r, obj{
				"id": 1, "web_url": f.issueURL(nameOf(r)), "title": last(i.titles), "description": last(i.bodies), "labels": i.labels,
				"created_at": stamp(i.titles[0]), "updated_at": at("2026-07-01"), "closed_at": orNull(at(i.closed)),
			})
		}
	})
	handle("/issues/{n}/notes", func(w http.ResponseWriter, r *http.Request) {
		i := f.issues[nameOf(r)]
		notes := each(i.comments, func(c string) obj {
			text, edited, _ := strings.Cut(textOf(c), " EDITED ")
			return obj{"body": text, "created_at": stamp(c), "updated_at": cmp.Or(at(edited), stamp(c))}
		})
		for n, title := range i.titles[1:] {
			notes = append(notes, obj{"system": true, "created_at": stamp(title), "body": fmt.Sprintf("changed title from **{-%s-}** to **{+%s+}**", textOf(i.titles[n]), textOf(title))})
		}
		for _, body := range i.bodies[1:] {
			notes = append(notes, obj{"system": true, "created_at": stamp(body), "body": "changed the description"})
		}
		slices.Reverse(notes)
		f.replyPage(w, r, append(notes, obj{"internal": true, "body": "Not for outsiders", "created_at": stamp(i.titles[0])}))
	})
}
