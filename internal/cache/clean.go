package cache

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// Item is a part of the cache that can be removed alone.
type Item struct {
	// Kind says what it holds, and Label for which repository.
	Kind, Label    string
	Bytes          int64
	Used           time.Time
	Removed, InUse bool
	// entry is what its users hold, and paths are its files and directories.
	entry string
	paths []string
}

// Touch marks a file as used now.
func Touch(path string) { _ = os.Chtimes(path, time.Time{}, time.Now()) }

// Clean removes the items that were used longest ago until at most maxBytes are
// left, but none that is in use. It returns them all, oldest first. It touches
// only what fixmine has made, whatever else the directory holds.
func (d Dir) Clean(ctx context.Context, maxBytes int64, dryRun bool) ([]Item, error) {
	if !dryRun {
		d.sweepTemp()
	}
	items := d.items()
	var total int64
	for i := range items {
		for _, path := range items[i].paths {
			items[i].Bytes += DiskUsage(path)
		}
		total += items[i].Bytes
	}
	slices.SortStableFunc(items, func(a, b Item) int { return a.Used.Compare(b.Used) })
	for i := range items {
		item := &items[i]
		unused, err := IfUnused(item.entry, func() error {
			if item.Removed = total > maxBytes || maxBytes == 0; !item.Removed {
				return nil
			} else if total -= item.Bytes; dryRun {
				return nil
			}
			return discard(item.paths)
		})
		if err != nil {
			return nil, err
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		item.InUse = !unused
	}
	return items, nil
}

// discard takes each path's name away first, so that a kill leaves no half of it
// under that name. It needs no room on the disk.
func discard(paths []string) error {
	for _, path := range paths {
		err := errors.Join(Remove(path+trashSuffix), os.Rename(path, path+trashSuffix), Remove(path+trashSuffix))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

const trashSuffix = ".trash"

func (d Dir) items() (items []Item) {
	add := func(kind, entry, usedFile string, paths ...string) {
		if !isOurs(entry) {
			return
		}
		if !slices.ContainsFunc(paths, func(path string) bool { return exists(path) || exists(path+trashSuffix) }) {
			return
		}
		label, _ := os.ReadFile(entry + labelSuffix)
		item := Item{Kind: kind, Label: string(label), entry: entry, paths: paths}
		for _, path := range append(slices.Clip(paths), usedFile) {
			if info, err := os.Stat(path); err == nil {
				item.Used = info.ModTime()
			}
		}
		items = append(items, item)
	}
	for _, kind := range [][2]string{{"agents", "agent"}, {"demo", "demo"}, {"mirrors", "clone"}, {"trackers", "issues"}} {
		for _, entry := range keysIn(d.Path(kind[0])) {
			add(kind[1], entry, entry+labelSuffix, entry, entry+".new", entry+".json", entry+stampSuffix)
		}
	}
	for _, work := range keysIn(d.Path("work")) {
		for _, env := range keysIn(filepath.Join(work, Environments)) {
			add("environment", work, env+".json", env+".json", env)
		}
		for _, kind := range [][2]string{{Builds, "builds"}, {Compiled, "compiled dependencies"}, {Install, "downloads"}, {Grades, "grades"}} {
			dir := filepath.Join(work, kind[0])
			add(kind[1], work, work+labelSuffix, dir+stampSuffix, dir)
		}
	}
	return items
}

// isOurs goes by the locks that are taken before an entry is made. Its name is no
// proof: the cache may be a directory of the user's, and other programs have such ids too.
func isOurs(entry string) bool { return exists(entry+useSuffix) || exists(entry+".lock") }

// keysIn lists the paths in dir that are named by a key, without any suffix.
func keysIn(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if key := entry.Name()[:min(len(entry.Name()), 2*keyBytes)]; keyShape.MatchString(key) && (key == entry.Name() || entry.Name()[len(key)] == '.') {
			paths = append(paths, filepath.Join(dir, key))
		}
	}
	return slices.Compact(paths)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// DiskUsage shares a file's size among its hard links.
func DiskUsage(path string) (bytes int64) {
	_ = filepath.Walk(path, func(_ string, info fs.FileInfo, _ error) error { // What cannot be read is not counted.
		if info != nil {
			if stat := info.Sys().(*syscall.Stat_t); info.IsDir() {
				bytes += stat.Blocks * 512
			} else {
				bytes += stat.Blocks * 512 / max(1, int64(stat.Nlink))
			}
		}
		return nil
	})
	return bytes
}
