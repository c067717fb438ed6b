// Package models tells which names are one model's, and what its tokens cost.
package models

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/task"
)

// Catalog is what a config says of models, by name.
type Catalog map[string]task.Model

var (
	// route is how a gateway or a cloud writes where the model is, and which variant of its service.
	route = regexp.MustCompile(`^.*/|^(?:\w+\.)?(?:anthropic|openai|google)\.|\[\w+\]$|-v\d+:\d+$|:[a-z]+$`)
	// snapshot ends the id of one release of a model.
	snapshot = regexp.MustCompile(`[-@](\d{4}-?\d\d-?\d\d|\d\d-\d{4}|\d\d-\d\d|\d{4}|0\d\d)$`)
	stage    = regexp.MustCompile(`(?:-(?:latest|preview|exp|0))+$`)
	version  = regexp.MustCompile(`^(?:claude|gemini|\d+)$`)
)

func parse(name string) (family, release string) {
	family = strings.ReplaceAll(route.ReplaceAllString(route.ReplaceAllString(strings.ToLower(name), ""), ""), ".", "-")
	if match := snapshot.FindStringSubmatch(family); match != nil {
		family, release = strings.TrimSuffix(family, match[0]), strings.ReplaceAll(match[1], "-", "")
	}
	return stage.ReplaceAllString(family, ""), release
}

// Same reports whether a reply that names answered comes from the model asked for:
// the name itself, a dated id of it, or what an alias such as "sonnet" stands for.
func (c Catalog) Same(asked, answered string) bool {
	return same(asked, answered) || slices.ContainsFunc(c[asked].Aliases, func(alias string) bool { return same(alias, answered) })
}

func same(asked, answered string) bool {
	a, askedRelease := parse(asked)
	b, release := parse(answered)
	if !strings.ContainsAny(a, "0123456789") {
		words := func(name string) string {
			return strings.Join(slices.DeleteFunc(strings.Split(name, "-"), version.MatchString), "-")
		}
		a, b = words(a), words(b)
	}
	return a == b && (askedRelease == "" || release == "" || askedRelease == release)
}

// Cost prices each model's tokens. known is false if one of them has no price.
func (c Catalog) Cost(tokens map[string]task.Tokens) (cost float64, known bool) {
	known = true
	for _, model := range slices.Sorted(maps.Keys(tokens)) {
		p, t := c.Price(model), tokens[model]
		known = known && (p != task.Price{} || t.Total() == 0)
		cost += float64(t.Input)*p.Input + float64(t.Output)*p.Output +
			float64(t.CacheRead)*cmp.Or(p.CacheRead, p.Input) + float64(t.CacheWrite)*cmp.Or(p.CacheWrite, p.Input)
	}
	return cost / 1e6, known
}

// Price is zero for a model that has none. Its own name comes first, and then the longest that stands for it.
func (c Catalog) Price(model string) task.Price {
	price := c[model].Price
	for _, name := range slices.SortedFunc(maps.Keys(c), func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }) {
		if c.Same(name, model) {
			price = cmp.Or(price, c[name].Price)
		}
	}
	return price
}
