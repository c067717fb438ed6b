package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/limits"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/pipeline"
)

func defineClean(c *command) {
	c.Use = "clean"
	c.Short = "Show what the cache holds, and limit its size"
	c.Long = `Clean removes the least recently used items until the cache fits, except those that a running
fixmine is using. Everything in the cache can be made again. Datasets and verdicts are not in it.`
	c.Example = `  fixmine clean --dry-run
  fixmine clean --max-size 2GiB
  fixmine clean --all`
	c.Args = arguments(0, 0)
	c.take("json")
	var opts pipeline.CleanOptions
	var maxSize string
	var all bool
	c.Flags().StringVar(&maxSize, "max-size", "10GiB", "the `SIZE` that the cache may keep")
	c.Flags().BoolVar(&all, "all", false, "empty the cache")
	c.Flags().BoolVar(&opts.DryRun, "dry-run", false, "remove nothing, and say what would go")
	c.run = func([]string) (err error) {
		if all && c.Flags().Changed("max-size") {
			return usage.Errorf("--all is --max-size 0; give one of them")
		}
		if all {
			maxSize = "0"
		}
		if opts.MaxBytes, err = limits.ParseSize(maxSize); err != nil {
			return usage.Errorf("--max-size: %w", err)
		}
		dir, items, err := pipeline.Clean(c.Context(), opts)
		if err != nil {
			return err
		}
		if c.json {
			return printJSON(c.out(), items...)
		}
		return printCache(c.out(), dir, items, opts)
	}
}

// printCache gives a line to each kind of item of each repository.
func printCache(w io.Writer, dir string, items []pipeline.CacheItem, opts pipeline.CleanOptions) error {
	type row struct {
		kept, freed int64
		used        string
	}
	rows := map[string]row{}
	var kept, freed int64
	for _, item := range items {
		name := strings.Join(strings.Fields(printable(cmp.Or(item.Repo, "-"))), " ") + "\t" + item.Kind
		r := rows[name]
		r.used, _, _ = strings.Cut(item.LastUsed, "T")
		if item.InUse {
			r.used = "in use"
		}
		if item.Removed {
			r.freed += item.Bytes
			freed += item.Bytes
		} else {
			r.kept += item.Bytes
			kept += item.Bytes
		}
		rows[name] = r
	}
	table := newTable(w)
	for i, name := range slices.Sorted(maps.Keys(rows)) {
		if i == 0 {
			fmt.Fprintln(table, "REPOSITORY\tKIND\tKEPT\tFREED\tLAST USED")
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", name, limits.Size(rows[name].kept), limits.Size(rows[name].freed), rows[name].used)
	}
	summary := "Freed %s; %s keeps %s."
	if opts.DryRun {
		summary = "Would free %s; %s would keep %s."
	}
	if kept > opts.MaxBytes {
		summary += " The rest is in use."
	} else if kept > 0 {
		summary += " Use --max-size or --all to free more."
	}
	fmt.Fprintf(table, summary+"\n", limits.Size(freed), printable(dir), limits.Size(kept))
	return table.Flush()
}
