package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/fixmine/fixmine/miner/internal/forge"
)

// batchSize keeps a query well within the ten seconds that GitHub gives it.
const batchSize = 50

// errHeavy is a query that GitHub gave up on.
var errHeavy = errors.New("the query is too heavy")

// inBatches asks for items in batches, and halves a batch that is too heavy. Like
// [forge.AskEach], it goes on after a refusal and returns the first one at the end.
func inBatches[T any](items []T, ask func([]T) error) error {
	var denied error
	size := batchSize
	for len(items) > 0 {
		batch := items[:min(size, len(items))]
		err := ask(batch)
		heavy := errors.Is(err, errHeavy) || status(err) == http.StatusGatewayTimeout || status(err) == http.StatusBadGateway
		if heavy && len(batch) > 1 && size > batchSize/8 {
			size = (len(batch) + 1) / 2
			continue
		}
		if err != nil && !errors.Is(err, forge.ErrDenied) {
			return explain(err)
		}
		if denied == nil {
			denied = err
		}
		items = items[len(batch):]
	}
	return denied
}

// graphError is an entry of "errors", which go-github does not look at.
type graphError struct {
	Type, Message string
	Path          []any
}

func (e graphError) Error() string { return fmt.Sprintf("%s: %.200s", e.Type, e.Message) }

// gaps are the errors of an answer that has data too. Each has left a null in it,
// which must not pass for "none".
type gaps []graphError

// under returns the gaps at or below a path, with their paths made relative to it.
// A step is a field's name or an index.
func (g gaps) under(steps ...any) gaps {
	var found gaps
	same := func(a, b any) bool { return fmt.Sprint(a) == fmt.Sprint(b) }
	for _, e := range g {
		if len(e.Path) >= len(steps) && slices.EqualFunc(e.Path[:len(steps)], steps, same) {
			e.Path = e.Path[len(steps):]
			found = append(found, e)
		}
	}
	return found
}

func (g gaps) has(steps ...any) bool { return len(g.under(steps...)) > 0 }

// query runs a GraphQL query whose questions lie two fields deep, and fills in data. NOT_FOUND
// at that depth means "there is no such thing", which is an answer and not a gap.
func (c *client) query(ctx context.Context, text string, data any) (gaps, error) {
	answer := struct {
		Data   any
		Errors []graphError
	}{Data: data}
	request, err := c.api.NewRequest(http.MethodPost, c.graphPath, map[string]string{"query": text})
	if err != nil {
		return nil, err
	}
	if _, err := c.api.Do(ctx, request, &answer); err != nil {
		return nil, err
	}
	var missing gaps
	for _, e := range answer.Errors {
		switch {
		case slices.Contains([]string{"", "RESOURCE_LIMITS_EXCEEDED", "MAX_NODE_LIMIT_EXCEEDED"}, e.Type):
			return nil, fmt.Errorf("%w, or it is not understood: %.200s", errHeavy, e.Message)
		case len(e.Path) == 0:
			return nil, fmt.Errorf("it answers %w", e)
		case e.Type != "NOT_FOUND" || len(e.Path) > 2:
			missing = append(missing, e)
		}
	}
	return missing, nil
}

// connection is a page of a GraphQL list.
type connection[T any] struct {
	Nodes    []T
	PageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
}

const pageInfo = " pageInfo { hasNextPage endCursor }"

type label struct{ Name string }

func names(labels connection[label]) []string {
	var all []string
	for _, l := range labels.Nodes {
		if l.Name != "" {
			all = append(all, l.Name)
		}
	}
	return all
}
