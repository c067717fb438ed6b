package config

import (
	"errors"
	"path/filepath"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/task"
)

// repositories reads the list of repositories. top must be complete, since each entry starts from its settings.
func repositories(top *Config, node *yaml.Node, dir string) error {
	if node.Kind != yaml.SequenceNode {
		return atLine(node, errors.New("repositories: expected a list of paths, URLs or tables with `repo`"))
	}
	if top.Repo != "" || top.TrackerURL != "" {
		return atLine(node, errors.New("`name` and `tracker_url` belong to one repository; move them into its entry"))
	}
	for _, item := range node.Content {
		item = resolve(item)
		entry, err := repository(*top, item, dir)
		if err != nil {
			return atLine(item, err)
		}
		top.Repositories = append(top.Repositories, entry)
	}
	return nil
}

// repository reads one entry, whose keys override the inherited settings.
func repository(inherited Config, node *yaml.Node, dir string) (task.Repository, error) {
	var entry task.Repository
	readers := keys(&inherited, dir)
	for _, name := range []string{"version", "endpoint", "models"} {
		delete(readers, name)
	}
	readers["repo"] = word(&entry.Location, nil)
	readers["issues"] = list(&entry.IssueFiles, nil)
	read := table(readers)
	if node.Kind == yaml.ScalarNode {
		read = readers["repo"]
	}
	if err := read(node); err != nil {
		return entry, err
	}
	if err := checkRecipe(inherited.Recipe); err != nil {
		return entry, err
	}
	if entry.Location == "" {
		return entry, errors.New("give the repository's path or URL as `repo`")
	}
	entry.Settings = inherited.Settings
	entry.Credentials = inherited.Credentials
	if !git.IsURL(entry.Location) {
		entry.Location = besideConfig(dir, entry.Location)
	}
	for i, path := range entry.IssueFiles {
		entry.IssueFiles[i] = besideConfig(dir, path)
	}
	return entry, nil
}

func besideConfig(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// Overlay returns base, overridden by each setting that is set in over. A recipe is replaced
// as a whole, except that its paths, or an image given alone, change only themselves.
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
