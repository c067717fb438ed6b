package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
)

// batchSize keeps a query well within the ten seconds that GitHub gives it.
const batchSize = 50

// errHeavy is a query that GitHub gave up on.
var errHeavy = errors.New("the query is too heavy")

// inBatches halves a batch that is too heavy.
func inBatches[T any](items []T, ask func([]T) error) error {
	size := batchSize
	for len(items) > 0 {
		batch := items[:min(size, len(items))]
		err := ask(batch)
		if heavy := errors.Is(err, errHeavy) || status(err) == http.StatusGatewayTimeout || status(err) == http.StatusBadGateway; heavy && len(batch) > 1 && size > batchSize/8 {
			size = (len(batch) + 1) / 2
		} else if err != nil {
			return err
		} else {
			items = items[len(batch):]
		}
	}
	return nil
}

// graphError is an entry of "errors", which go-github does not look at.
type graphError struct {
	Type, Message string
	Path          []any
}

// query runs a query. An error of one of the tolerated types leaves a null in the
// data. Any other fails the query, since a null would pass for "none".
func query[T any](ctx context.Context, f *forge, text string, tolerated ...string) (T, error) {
	var answer struct {
		Data   T
		Errors []graphError
	}
	request, err := f.api.NewRequest(http.MethodPost, f.graphPath, struct {
		Query string `json:"query"`
	}{text})
	if err == nil {
		_, err = f.api.Do(ctx, request, &answer)
	}
	for _, e := range answer.Errors {
		switch {
		case slices.Contains([]string{"", "RESOURCE_LIMITS_EXCEEDED", "MAX_NODE_LIMIT_EXCEEDED"}, e.Type):
			return answer.Data, fmt.Errorf("%w, or it is not understood: %.200s", errHeavy, e.Message)
		case !slices.Contains(tolerated, e.Type) || len(e.Path) > 2:
			return answer.Data, fmt.Errorf("it answers %s: %.200s", e.Type, e.Message)
		}
	}
	return answer.Data, err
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

func names(labels connection[label]) (all []string) {
	for _, l := range labels.Nodes {
		all = append(all, l.Name)
	}
	return all
}
