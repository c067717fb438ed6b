package pipeline

import (
	"context"
	"fmt"

	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/setup/trust"
	"github.com/fixmine/fixmine/task"
)

// rememberAddresses records those that the caller has given. A stored one may be a stranger's, who
// could have the user's credentials sent to a server, or the user's private code and issues mined.
func rememberAddresses(opts Options) error {
	given := append([]task.Repository{{Location: opts.Repo, Settings: opts.Settings}}, opts.Repositories...)
	for _, r := range given {
		if err := trust.RememberAddress(r.Settings.TrackerURL); err != nil {
			return err
		}
		if err := trust.RememberAddress(remoteAddress(r.Location)); err != nil {
			return err
		}
	}
	return nil
}

// remoteAddress is empty for a local path.
func remoteAddress(location string) string {
	if !git.IsURL(location) {
		return ""
	}
	return git.WithoutCredentials(location)
}

// openStored is [openSource] for a location that may have come with the dataset.
func (j *job) openStored(ctx context.Context, location string) (path, scope string, err error) {
	if trust.Address(remoteAddress(location)) {
		return openSource(ctx, location, j.Progress)
	}
	task.Progress{Stage: "fetch"}.Send(j.Progress)
	if path, err = mirror(ctx, location, "public ", git.MirrorPublic); err != nil {
		return "", "", fmt.Errorf("%w. %s", err, j.withoutCredentials(location))
	}
	return openSource(ctx, path, j.Progress)
}

// isAnonymous reports whether a repository's forge is to be asked without a token, and says so.
func (j *job) isAnonymous(r task.Repository) bool {
	for _, address := range []string{r.Settings.TrackerURL, remoteAddress(r.Location)} {
		if !trust.Address(address) {
			j.warn("%s", j.withoutCredentials(address))
			return true
		}
	}
	return false
}

func (j *job) withoutCredentials(address string) string {
	return fmt.Sprintf("%s is asked without your credentials, since only the dataset names it; "+
		"if it may have them, run `fixmine trust %s --yes`", git.WithoutCredentials(address), j.Dir)
}
