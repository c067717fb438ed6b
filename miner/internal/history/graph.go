// Package history finds what landed in a commit graph: which commits arrived
// together, on what base, and when. It reads no tree.
//
// The whole graph is loaded, not a window of it, so that no answer depends on
// the window and no odd date can cut a walk short.
package history

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/miner/internal/message"
)

// Commit is a node of the graph.
type Commit struct {
	ID                  string
	Parents             []*Commit
	Author, Committer   string // E-mail addresses.
	Authored, Committed time.Time
	Message             message.Message
	// order is greater than that of every ancestor.
	order int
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
}

// Load reads the history of the commit tip.
func Load(ctx context.Context, repo *git.Repo, tip string) (*Graph, error) {
	g := &Graph{byID: map[string]*Commit{}}
	err := repo.Stream(ctx, nil, g.read,
		"log", "-z", "--topo-order", "--reverse", "--encoding=UTF-8", "--format=%H %P%n%ae%n%ce%n%at%n%ct%n%B", tip, "--")
	if err != nil {
		return nil, fmt.Errorf("reading the history: %w", err)
	}
	return g, nil
}

func (g *Graph) read(out *bufio.Reader) error {
	for {
		record, err := out.ReadString(0)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		fields := strings.SplitN(strings.TrimSuffix(record, "\x00"), "\n", 6)
		if len(fields) < 6 {
			return fmt.Errorf("git log printed %.60q, which is no commit", record)
		}
		ids := strings.Fields(fields[0])
		c := &Commit{
			ID: ids[0], Author: fields[1], Committer: fields[2], Authored: instant(fields[3]), Committed: instant(fields[4]),
			Message: message.Parse(fields[5]), order: len(g.commits),
		}
		for _, id := range ids[1:] {
			c.Parents = append(c.Parents, g.byID[id])
		}
		g.commits = append(g.commits, c)
		g.byID[c.ID] = c
	}
}

// instant reads seconds since 1970. A date that git cannot read counts as
// that year, and one that RFC 3339 cannot spell as the last that it can.
func instant(seconds string) time.Time {
	const lastSecond = 253402300799
	n, _ := strconv.ParseInt(seconds, 10, 64)
	return time.Unix(min(n, lastSecond), 0).UTC()
}

// Commit returns the commit with that full id, or nil.
func (g *Graph) Commit(id string) *Commit {
	return g.byID[id]
}
