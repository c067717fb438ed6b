package git

import (
	"context"
	"fmt"
	"strings"
)

// Version returns git's version, and an error if it is too old to be shut off
// from the user's config.
func Version(ctx context.Context) (string, error) {
	out, err := Output(ctx, "/", nil, "version")
	if err != nil {
		return "", err
	}
	version := strings.TrimSpace(strings.TrimPrefix(string(out), "git version "))
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err == nil && major*1000+minor < 2032 {
		return version, fmt.Errorf("git %s is too old; install git 2.32 or later", version)
	}
	return version, nil
}
