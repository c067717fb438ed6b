package pipeline

import (
	"context"
	"time"

	"github.com/fixmine/fixmine/internal/cache"
)

// CleanOptions configure [Clean].
type CleanOptions struct {
	// MaxBytes is what the cache may keep. Zero empties it.
	MaxBytes int64
	// DryRun removes nothing, and says what would go.
	DryRun bool
}

// CacheItem is a part of the cache that can be removed alone.
type CacheItem struct {
	// Kind is "environment", "builds", "compiled dependencies", "downloads", "clone", "issues" or "demo".
	Kind string `json:"kind"`
	// Repo names the repository that it is for, where that is known.
	Repo     string `json:"repo"`
	Bytes    int64  `json:"bytes"`
	LastUsed string `json:"last_used"`
	Removed  bool   `json:"removed"`
	// InUse marks an item that a running fixmine needs, which always stays.
	InUse bool `json:"in_use"`
}

// Clean bounds the cache by removing what was used longest ago. It returns the
// cache's directory and all that it held. No dataset and no verdict is in the cache.
func Clean(ctx context.Context, opts CleanOptions) (dir string, items []CacheItem, err error) {
	shared, err := cache.Open()
	if err != nil {
		return "", nil, err
	}
	found, err := shared.Clean(ctx, opts.MaxBytes, opts.DryRun)
	for _, item := range found {
		items = append(items, CacheItem{
			Kind: item.Kind, Repo: item.Label, Bytes: item.Bytes, LastUsed: item.Used.UTC().Format(time.RFC3339),
			Removed: item.Removed, InUse: item.InUse,
		})
	}
	return shared.Path(), items, err
}
