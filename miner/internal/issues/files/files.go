// Package files is the source of issues that were exported from a tracker, as JSON,
// JSON Lines or CSV. Files are streamed, and only the issues that were asked for are kept.
package files

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/disk"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/miner/internal/issues"
)

const (
	maxSize = 256 << 20
	// maxIssue bounds one row or object, which is held whole.
	maxIssue = 16 << 20
	// headSize is how much of a file is looked at to tell its format and find its header.
	headSize = 256 << 10
)

var (
	errTooLarge      = fmt.Errorf("it is larger than %d MiB; export fewer issues, or several files", maxSize>>20)
	errIssueTooLarge = fmt.Errorf("an issue is larger than %d MiB, the limit", maxIssue>>20)
)

// entry is an issue under its key. Its Project is known only from a URL, or from its tracker's columns.
type entry struct {
	issues.Ref
	issue *issues.Issue
}

// Source implements [issues.Source].
type Source struct {
	paths []string
	home  issues.Project
	// onForge says that home is on a forge, so a bare number means the forge's issue.
	onForge bool
	// asked and matched say that Issues has run, and that it has found an issue.
	asked, matched bool
}

// Open checks that the files are there and within the limit. [Source.Issues] reads
// them. The errors of both are usage errors.
func Open(paths []string, home issues.Project, onForge bool) (*Source, error) {
	for _, name := range paths {
		info, err := os.Stat(name)
		if err != nil || info.IsDir() {
			return nil, failure(name, errors.New("there is no such file; give --issues a JSON or CSV export"))
		}
		if info.Size() > maxSize {
			return nil, failure(name, errTooLarge)
		}
	}
	return &Source{paths: paths, home: home, onForge: onForge}, nil
}

func failure(name string, err error) error {
	if _, tooLarge := errors.AsType[*disk.TooLargeError](err); tooLarge {
		err = errTooLarge
	}
	return usage.Errorf("reading the issues in %s: %w", name, err)
}

// Issues answers for the issues that the files have, and says nothing of the others.
// Of two copies of an issue, the later counts.
func (f *Source) Issues(ctx context.Context, questions []issues.Question, found func(issues.Question, *issues.Issue)) error {
	f.asked = true
	wanted := map[string]bool{}
	for _, q := range questions {
		wanted[q.Key] = true
		wanted[strings.TrimPrefix(q.Key, issues.StoryPrefix)] = true
	}
	byKey := map[string][]entry{}
	for _, name := range f.paths {
		entries, err := readFile(ctx, name, wanted)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			return failure(name, err)
		}
		for _, e := range entries {
			others := slices.DeleteFunc(byKey[e.Key], func(other entry) bool { return other.Is(e.Project) })
			byKey[e.Key] = append(others, e)
		}
	}
	for _, q := range questions {
		if issue := f.choose(q.Ref, byKey); issue != nil {
			f.matched = true
			found(q, issue)
		}
	}
	return nil
}

// Check is called at the end of a run. It warns if the files had none of the issues that
// were asked for. If nothing was asked, it reads them, so that a broken one is still reported.
func (f *Source) Check(ctx context.Context, warn func(string)) error {
	if !f.asked {
		return f.Issues(ctx, nil, nil)
	}
	if len(f.paths) > 0 && !f.matched {
		warn("no candidate names an issue that the --issues files have; " +
			"export the closed issues too, and check their ids against the commit messages")
	}
	return nil
}

// choose returns nil if no entry is the issue that ref means.
func (f *Source) choose(ref issues.Ref, byKey map[string][]entry) *issues.Issue {
	first := func(key string, fits func(entry) bool) *issues.Issue {
		if i := slices.IndexFunc(byKey[key], fits); i >= 0 {
			return byKey[key][i].issue
		}
		return nil
	}
	if issue := first(ref.Key, func(e entry) bool { return e.Is(ref.Project) }); issue != nil {
		return issue
	}
	if number, isStory := strings.CutPrefix(ref.Key, issues.StoryPrefix); isStory {
		return first(number, func(e entry) bool { return e.Is(issues.Outside) })
	}
	if ref.Is(issues.Outside) {
		return first(ref.Key, func(e entry) bool { return e.Host == "" })
	}
	if !ref.Is(f.home) {
		return nil
	}
	// The clone may be of a fork or a mirror, or have no remote, so the project need not match exactly.
	return first(ref.Key, func(e entry) bool {
		if e.Is(issues.Outside) {
			return !f.onForge
		}
		sameName := strings.EqualFold(path.Base(e.Repo), path.Base(f.home.Repo))
		return e.Repo == "" || sameName || f.home.Host == "" && len(byKey[ref.Key]) == 1
	})
}

func readFile(ctx context.Context, name string, wanted map[string]bool) ([]entry, error) {
	text, err := disk.OpenText(name, maxSize)
	if err != nil {
		return nil, err
	}
	defer text.Close()
	stop := context.AfterFunc(ctx, func() { text.Close() })
	defer stop()
	return parse(text, wanted)
}

var jsonStart = regexp.MustCompile(`^\s*(?:\{|\[\s*[{\]])`)

func parse(text io.Reader, wanted map[string]bool) ([]entry, error) {
	buffered := bufio.NewReaderSize(text, headSize)
	head, err := buffered.Peek(headSize)
	if bytes.HasPrefix(head, []byte("PK\x03\x04")) || bytes.IndexByte(head, 0) >= 0 {
		return nil, errors.New("it is not text; save a spreadsheet as CSV in UTF-8")
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	kept := &collection{wanted: wanted, drafts: map[string][]draft{}}
	if jsonStart.Match(head) {
		err = readJSON(buffered, kept)
	} else {
		err = readCSV(buffered, head, kept)
	}
	if err != nil {
		return nil, err
	}
	return kept.entries()
}

// Image finds none: exports hold no attachments.
func (*Source) Image(context.Context, issues.Ref, string) ([]byte, error) { return nil, nil }
