package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Repo reads a user's repository through a throwaway bare repository that
// borrows its objects and copies its refs. The user's config, attributes,
// grafts and replace refs are thereby out of reach, and nothing is written to
// the original.
type Repo struct {
	// View is the throwaway repository, in which every command runs.
	View string
	// GitDir is the user's git directory, the common one for a linked worktree.
	GitDir string
	// WorkTree is the user's checkout, and empty for a bare repository.
	WorkTree string
	// Branch is the full name of the ref that HEAD is on, and empty if detached.
	Branch string
	// Origin is the URL of the remote "origin" without credentials, or empty.
	Origin string
	// Shallow holds the commits at which a shallow clone's history is cut.
	Shallow []string
	partial bool
}

// Open opens the repository that holds path. The caller closes it.
func Open(ctx context.Context, path string) (*Repo, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("no repository at %s: there is no such folder; give the path of a clone, or a git URL", path)
	}
	ask := func(args ...string) string {
		out, _ := Output(ctx, path, nil, args...) // Each of these answers "none" by failing.
		return strings.TrimSuffix(string(out), "\n")
	}
	out, err := Output(ctx, path, nil, "rev-parse", "--path-format=absolute", "--git-common-dir")
	if err != nil && strings.Contains(err.Error(), "not a git repository") {
		return nil, fmt.Errorf("no repository at %s: git does not know that folder; give the path of a clone, or a git URL", path)
	} else if err != nil {
		return nil, fmt.Errorf("opening %s: %w", path, err)
	}
	if format := ask("rev-parse", "--show-object-format"); format != "sha1" {
		return nil, fmt.Errorf("%s names its objects with %s, and sealed snapshots use SHA-1; mine a converted copy: "+
			"`git init --object-format=sha1 COPY && git fast-export --all | git -C COPY fast-import`", path, format)
	}
	head := ask("rev-parse", "--verify", "--quiet", "HEAD^{commit}")
	repo := &Repo{
		GitDir:   strings.TrimSuffix(string(out), "\n"),
		WorkTree: ask("rev-parse", "--show-toplevel"),
		Branch:   ask("symbolic-ref", "--quiet", "HEAD"),
		Origin:   WithoutCredentials(ask("config", "--get", "remote.origin.url")),
		partial:  ask("config", "--get-regexp", `^(remote\..*\.promisor|extensions\.partialclone)$`) != "",
	}
	refs, err := Output(ctx, path, nil, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes", "refs/tags")
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", path, err)
	}
	if head == "" && len(refs) == 0 {
		return nil, fmt.Errorf("the repository at %s has no commit; give one with a history", path)
	}
	if err := repo.makeView(head, refs); err != nil {
		return nil, errors.Join(fmt.Errorf("opening %s: %w", path, err), repo.Close())
	}
	return repo, nil
}

func (r *Repo) makeView(head string, refs []byte) (err error) {
	if r.View, err = os.MkdirTemp("", "fixmine-view-"); err != nil {
		return err
	}
	if head == "" {
		head = "ref: refs/heads/unborn"
	}
	files := map[string]string{
		"HEAD":                    head + "\n",
		"config":                  "[core]\n\tbare = true\n",
		"packed-refs":             string(refs),
		"objects/info/alternates": filepath.Join(r.GitDir, "objects") + "\n",
	}
	shallow, err := os.ReadFile(filepath.Join(r.GitDir, "shallow"))
	if err == nil {
		files["shallow"] = string(shallow)
		r.Shallow = strings.Fields(string(shallow))
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, dir := range []string{"refs", "info", "objects/info"} {
		if err := os.MkdirAll(filepath.Join(r.View, dir), 0o700); err != nil {
			return err
		}
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(r.View, name), []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// Close removes the view.
func (r *Repo) Close() error {
	return os.RemoveAll(r.View)
}

// Output runs git on the repository.
func (r *Repo) Output(ctx context.Context, stdin io.Reader, args ...string) ([]byte, error) {
	out, err := Output(ctx, r.View, stdin, args...)
	return out, r.Explain(err)
}

// Explain adds the remedy to an error that a partial clone is the likely cause of.
func (r *Repo) Explain(err error) error {
	if err == nil || !r.partial || errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("%w: this is a partial clone, which lacks old files; run `git fetch --refetch --no-filter`, or clone without --filter", err)
}

// Resolve returns the id of the commit that rev names.
func (r *Repo) Resolve(ctx context.Context, rev string) (string, error) {
	out, err := Output(ctx, r.View, nil, "rev-parse", "--verify", "--quiet", "--end-of-options", rev+"^{commit}")
	if ctx.Err() != nil {
		return "", ctx.Err()
	} else if err != nil {
		return "", fmt.Errorf("the repository has no commit named %q", rev)
	}
	return strings.TrimSpace(string(out)), nil
}
