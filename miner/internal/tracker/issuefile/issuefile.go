// Package issuefile is the tracker for issues that were exported to files: JSON
// and JSON Lines from GitHub's CLI, Jira or a script, and CSV from Jira or a
// spreadsheet.
package issuefile

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/textfile"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/miner/internal/link"
	"github.com/fixmine/fixmine/miner/internal/tracker"
)

const maxSize = 256 << 20

// entry is an issue under its key. Its Project is known only from a URL.
type entry struct {
	link.Ref
	issue *tracker.Issue
}

// Files implements [tracker.Tracker].
type Files struct {
	home  link.Project
	byKey map[string][]entry
}

// Read reads the files. Of two copies of an issue, the later counts. Its errors
// are usage errors.
func Read(paths []string, home link.Project) (*Files, error) {
	files := &Files{home: home, byKey: map[string][]entry{}}
	for _, name := range paths {
		entries, err := readFile(name)
		if err != nil {
			return nil, usage.Errorf("reading the issues in %s: %w", name, err)
		}
		for _, e := range entries {
			others := slices.DeleteFunc(files.byKey[e.Key], func(other entry) bool { return other.Is(e.Project) })
			files.byKey[e.Key] = append(others, e)
		}
	}
	return files, nil
}

func readFile(name string) ([]entry, error) {
	if info, err := os.Stat(name); err == nil && info.Size() > maxSize {
		return nil, fmt.Errorf("it is larger than %d MiB; export fewer issues, or several files", maxSize>>20)
	} else if err != nil || info.IsDir() {
		return nil, fmt.Errorf("there is no such file; give --issues a JSON or CSV export")
	}
	text, err := textfile.Read(name)
	if err != nil {
		return nil, err
	}
	return parse(textfile.FromWindows(text))
}

var jsonStart = regexp.MustCompile(`^\s*(?:\{|\[\s*[{\]])`)

func parse(text []byte) ([]entry, error) {
	switch {
	case bytes.HasPrefix(text, []byte("PK\x03\x04")), bytes.IndexByte(text, 0) >= 0:
		return nil, fmt.Errorf("it is not text; save a spreadsheet as CSV")
	case jsonStart.Match(text):
		return parseJSON(text)
	default:
		return parseCSV(string(text))
	}
}

var (
	keyForm = regexp.MustCompile(`^(?:#?0*([1-9]\d{0,8})(?:[.,]0+)?|([A-Z][A-Z0-9_]+-\d+))$`)
	grouped = regexp.MustCompile(`^[1-9]\d{0,2}(?:[,. '\x{a0}\x{202f}]\d{3})+$`)
)

// keyOf takes a number as a spreadsheet may have rewritten it. It is empty for what is no id.
func keyOf(id string) string {
	id = strings.ToUpper(strings.Trim(id, " \t\u00a0'=\""))
	if grouped.MatchString(id) {
		return strings.Join(part.FindAllString(id, -1), "")
	} else if parts := keyForm.FindStringSubmatch(id); parts != nil {
		return parts[1] + parts[2]
	}
	return ""
}

func newEntry(id string, issue *tracker.Issue) (entry, error) {
	e := entry{Ref: link.Ref{Key: keyOf(id)}, issue: issue}
	if e.Key == "" {
		return e, fmt.Errorf("%.40q is not an issue's id; write a number, or a key such as PROJ-12", id)
	}
	if ref, ok := link.FromURL(issue.URL); ok && ref.Key == e.Key {
		e.Ref = ref
	}
	return e, nil
}

// Issues answers for those that the files have, and says nothing of the others.
func (f *Files) Issues(_ context.Context, questions []tracker.Question, found func(tracker.Question, *tracker.Issue)) error {
	for _, q := range questions {
		entries := f.byKey[q.Key]
		i := slices.IndexFunc(entries, func(e entry) bool { return e.Is(q.Project) })
		if i < 0 && q.Is(f.home) { // The clone may be of a fork or a mirror, or of nothing.
			i = slices.IndexFunc(entries, func(e entry) bool {
				return e.Repo == "" || strings.EqualFold(path.Base(e.Repo), path.Base(f.home.Repo)) || f.home.Host == "" && len(entries) == 1
			})
		}
		if i >= 0 {
			found(q, entries[i].issue)
		}
	}
	return nil
}

// Requests knows of none.
func (*Files) Requests(context.Context, []tracker.Commit, func(tracker.Commit, *tracker.Request)) error {
	return nil
}

// Image has none.
func (*Files) Image(context.Context, link.Project, string) ([]byte, error) {
	return nil, tracker.ErrNoImage
}
