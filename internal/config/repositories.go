package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/task"
)

// repositories reads the list. Each entry starts from the file's own settings, so those are read first.
func repositories(top *Config, node *yaml.Node, dir string) error {
	if node.Kind != yaml.SequenceNode {
		return lineError{fmt.Errorf("line %d: repositories: expected a list of paths, URLs or tables with `repo`", node.Line)}
	} else if top.Repo != "" || top.TrackerURL != "" {
		return lineError{fmt.Errorf("line %d: `name` and `tracker_url` are one repository's; move them into its entry", node.Line)}
	}
	top.Repositories = slices.Grow(top.Repositories, len(node.Content))
	for _, item := range node.Content {
		own := Config{Settings: top.Settings, Credentials: top.Credentials}
		entry := task.Repository{}
		readers := keys(&own, dir)
		for _, name := range []string{"version", "endpoint", "models"} {
			delete(readers, name)
		}
		readers["repo"] = word(&entry.Location, nil)
		readers["issues"] = list(&entry.IssueFiles, nil)
		read := table(readers)
		if item = resolve(item); item.Kind == yaml.ScalarNode {
			read = readers["repo"]
		}
		err := read(item)
		if err == nil {
			err = checkRecipe(own.Recipe)
		}
		if err == nil && entry.Location == "" {
			err = errors.New("give the repository's path or URL as `repo`")
		}
		if errors.As(err, &lineError{}) {
			return err
		} else if err != nil {
			return lineError{fmt.Errorf("line %d: %w", item.Line, err)}
		}
		if entry.Settings, entry.Credentials = own.Settings, own.Credentials; !git.IsURL(entry.Location) {
			entry.Location = besideConfig(dir, entry.Location)
		}
		for i, path := range entry.IssueFiles {
			entry.IssueFiles[i] = besideConfig(dir, path)
		}
		top.Repositories = append(top.Repositories, entry)
	}
	return nil
}

func besideConfig(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// Overlay returns base with each setting that over sets. A recipe is one setting, but for its paths, or an image alone.
func Overlay(base, over task.Settings) task.Settings {
	paths := slices.Clone(base.Recipe.Paths)
	if len(over.Recipe.Paths) > 0 {
		paths = over.Recipe.Paths
		over.Recipe.Paths = nil
	}
	if image := over.Recipe.Image; image != "" && reflect.DeepEqual(over.Recipe, task.Recipe{Image: image}) {
		base.Recipe.Image = image
		base.Recipe.Dockerfile = ""
		over.Recipe = task.Recipe{}
	}
	into := reflect.ValueOf(&base).Elem()
	from := reflect.ValueOf(over)
	for i := range from.NumField() {
		if !from.Field(i).IsZero() {
			into.Field(i).Set(from.Field(i))
		}
	}
	base.Recipe.Paths = paths
	base.Limit = max(base.Limit, 0)
	return base
}
