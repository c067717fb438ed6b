package pipeline

import "github.com/fixmine/fixmine/internal/trust"

// rememberGiven records the caller's recipes as the user's own. opts must hold nothing that was stored.
func rememberGiven(opts Options) error {
	for _, repository := range opts.Repositories {
		if err := trust.Remember(repository.Settings.Recipe); err != nil {
			return err
		}
	}
	return trust.Remember(opts.Settings.Recipe)
}
