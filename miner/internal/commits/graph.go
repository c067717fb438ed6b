// Package commits finds what landed in a commit graph: which commits arrived together, on
// what base, and when. It also reads their messages: what git and the forges write into them,
// and what is left for a problem statement once that is taken out. It reads no tree.
//
// The whole graph is loaded, not a window of it, so that no answer depends on
// the window and no odd date can cut a walk short.
package commits

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fixmine/fixmine/internal/git"
)

// Commit is a node of the graph.
type Commit struct {
	ID                  string
	Parents             []*Commit
	Author, Committer   string // E-mail addresses.
	Authored, Committed time.Time
	Message             Message
	// order is greater than that of every ancestor.
	order   int
	release *release
}

func (c *Commit) isMerge() bool { return len(c.Parents) > 1 }

func (c *Commit) firstParent() *Commit {
	if len(c.Parents) == 0 {
		return nil
	}
	return c.Parents[0]
}

// Graph holds a commit and its ancestors.
type Graph struct {
	// commits has parents before their children, and so the tip last.
	commits []*Commit
	byID    map[string]*Commit
	// refs holds the branches and tags that point into the graph, by their full names.
	refs map[string]*Commit
}

// Load reads the history of the commit tip.
func Load(ctx context.Context, repo *git.Repo, tip string) (*Graph, error) {
	g := &Graph{byID: map[string]*Commit{}, refs: map[string]*Commit{}}
	err := repo.Stream(ctx, nil, g.read,
		"log", "-z", "--topo-order", "--reverse", "--encoding=UTF-8", "--format=%H %P%n%ae%n%ce%n%at%n%ct%n%B", tip, "--")
	if err != nil {
		return nil, fmt.Errorf("reading the history: %w", err)
	}
	out, err := repo.Output(ctx, nil, "for-each-ref", "--format=%(refname) %(objectname) %(*objectname)")
	if err != nil {
		return nil, fmt.Errorf("listing branches and tags: %w", err)
	}
	for line := range strings.Lines(string(out)) {
		fields := strings.Split(strings.TrimRight(line, " \n"), " ")
		if c := g.byID[fields[len(fields)-1]]; c != nil {
			g.refs[fields[0]] = c
		}
	}
	g.findReleases()
	return g, nil
}

func (g *Graph) read(out *bufio.Reader) error {
	for {
		record, err := out.ReadString(0)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		fields := strings.SplitN(strings.TrimSuffix(record, "\x00"), "\n", 6)
		if len(fields) < 6 {
			return fmt.Errorf("git log printed %.60q, which is no commit", record)
		}
		ids := strings.Fields(fields[0])
		c := &Commit{
			ID: ids[0], Author: fields[1], Committer: fields[2], Authored: instant(fields[3]), Committed: instant(fields[4]),
			Message: ParseMessage(fields[5]), order: len(g.commits),
		}
		for _, id := range ids[1:] {
			c.Parents = append(c.Parents, g.byID[id])
		}
		g.commits = append(g.commits, c)
		g.byID[c.ID] = c
	}
}

// instant reads seconds since 1970. A date that git cannot read counts as 1970,
// and one past the year 9999, which RFC 3339 cannot express, as the end of that year.
func instant(seconds string) time.Time {
	const lastSecond = 253402300799
	n, _ := strconv.ParseInt(seconds, 10, 64)
	return time.Unix(min(n, lastSecond), 0).UTC()
}

// Commit returns the commit with that full id, or nil.
func (g *Graph) Commit(id string) *Commit {
	return g.byID[id]
}

// Reaches reports whether other is c or one of its ancestors.
func (c *Commit) Reaches(other *Commit) bool {
	return other.order <= c.order && len(beyond(c, other)) == 0
}

// beyond returns the commits of `git rev-list base..tip`, parents first.
func beyond(base, tip *Commit) []*Commit {
	// Commits leave the queue after all of their children, so by then it is
	// known whether base reaches them. open counts the queued ones that it does not.
	var queue, found []*Commit
	reached := map[*Commit]bool{}
	open := 0
	push := func(c *Commit, fromBase bool) {
		was, queued := reached[c]
		reached[c] = was || fromBase
		switch {
		case !queued:
			at, _ := slices.BinarySearchFunc(queue, c, func(a, b *Commit) int { return a.order - b.order })
			queue = slices.Insert(queue, at, c)
			if !fromBase {
				open++
			}
		case fromBase && !was:
			open--
		}
	}
	push(tip, false)
	push(base, true)
	for open > 0 {
		c := queue[len(queue)-1]
		queue = queue[:len(queue)-1]
		if !reached[c] {
			open--
			found = append(found, c)
		}
		for _, parent := range c.Parents {
			push(parent, reached[c])
		}
	}
	slices.Reverse(found)
	return found
}
