package git

import "context"

// Repos opens named repositories on first use. It is not safe for concurrent use.
type Repos struct {
	Paths map[string]string
	open  map[string]*Repo
}

// Open returns the repository of that name, which stays open until [Repos.Close].
func (r *Repos) Open(ctx context.Context, name string) (*Repo, error) {
	if repo := r.open[name]; repo != nil {
		return repo, nil
	}
	repo, err := Open(ctx, r.Paths[name])
	if err != nil {
		return nil, err
	}
	if r.open == nil {
		r.open = map[string]*Repo{}
	}
	r.open[name] = repo
	return repo, nil
}

// Close closes every repository that was opened.
func (r *Repos) Close() {
	for _, repo := range r.open {
		_ = repo.Close() // At worst, a temporary directory is left.
	}
	clear(r.open)
}
