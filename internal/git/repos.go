package git

import "context"

// Repos opens named repositories on first use. It is not safe for concurrent use.
type Repos struct {
	Paths map[string]string
	open  map[string]*Repo
}

// Open returns a repository, which is closed with the others.
func (r *Repos) Open(ctx context.Context, name string) (*Repo, error) {
	if r.open[name] == nil {
		repo, err := Open(ctx, r.Paths[name])
		if err != nil {
			return nil, err
		} else if r.open == nil {
			r.open = map[string]*Repo{}
		}
		r.open[name] = repo
	}
	return r.open[name], nil
}

// Close closes those that were opened.
func (r *Repos) Close() {
	for _, repo := range r.open {
		_ = repo.Close() // Only a temporary folder is at stake.
	}
	clear(r.open)
}
