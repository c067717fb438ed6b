package issuefile

import (
	"errors"
	"fmt"
	"maps"
	"slices"
)

// collection checks each issue of one file, and keeps those that are wanted.
type collection struct {
	wanted map[string]bool
	dates  calendar
	drafts map[string][]draft
}

// add calls read only for an issue that is wanted.
func (c *collection) add(r row, read func() (draft, error)) error {
	id := r.first(r.id)
	key := keyOf(id)
	if key == "" {
		return fmt.Errorf("%.40q is not an issue's id; write a number, or a key such as PROJ-12", id)
	}
	if r.first(r.title) == "" && r.first(r.body) == "" && r.first(r.sections) == "" {
		return errors.New("it has neither a title nor a body; export those too, as with `gh issue list --json number,title,body`")
	}
	for _, columns := range [][]int{r.opened, r.closed, r.updated} {
		c.dates.learn(r.first(columns))
	}
	if !c.wanted[key] {
		return nil
	}
	d, err := read()
	if err != nil {
		return err
	}
	for _, n := range slices.Concat(d.comments, d.edits, d.renames) {
		c.dates.learn(n.when)
	}
	if c.drafts == nil {
		c.drafts = map[string][]draft{}
	}
	others := slices.DeleteFunc(c.drafts[key], func(other draft) bool { return other.ref.Is(d.ref.Project) })
	c.drafts[key] = append(others, d)
	return nil
}

// entries reads the dates, since it takes the whole file to tell days from months.
func (c *collection) entries() (entries []entry, err error) {
	for _, key := range slices.Sorted(maps.Keys(c.drafts)) {
		for _, d := range c.drafts[key] {
			issue, err := d.issue(c.dates)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", d.place, err)
			}
			entries = append(entries, entry{d.ref, issue})
		}
	}
	return entries, nil
}
