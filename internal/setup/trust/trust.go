// Package trust remembers which commands and images this user has supplied, as
// opposed to those that came with a dataset.
//
// The record is in the user's cache directory, which no dataset and no sandbox can
// write to. It is keyed by content, so it says nothing of a dataset that changes
// its commands afterwards.
package trust

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/task"
)

// These end an error about something that the user has not supplied. Remedy is for a command that takes a config.
const (
	Accept = "read them with `fixmine trust DIR` and accept them with `fixmine trust DIR --yes`"
	Remedy = Accept + ", or give the --config that they came from"
)

// Remember records a recipe as the user's own. It must never be given one that
// was read from a dataset, unless the user has asked for just that.
func Remember(recipe task.Recipe) error {
	for _, key := range []string{commandsKey(recipe), imageKey(recipe.Image, recipe.Dockerfile)} {
		if known(key) {
			continue
		}
		path, err := recordOf(key)
		if err != nil {
			return err
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return unwritable(err)
		}
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			return unwritable(err)
		}
	}
	return nil
}

func unwritable(err error) error {
	return fmt.Errorf("recording the config's commands: %w; set FIXMINE_CACHE to a folder that you can write to", err)
}

// Commands reports whether a recipe's commands, variables and services are the
// user's own. They count together, since a variable can steer any command, and
// some installs start the test command.
func Commands(recipe task.Recipe) bool { return known(commandsKey(recipe)) }

// Image reports whether the user has supplied the Dockerfile, or else the name.
// Docker's official images, which fixmine chooses by itself, always count.
func Image(name, dockerfile string) bool { return known(imageKey(name, dockerfile)) }

// Steers reports whether a record of dependencies says more than names and
// versions. No install records such a thing, and pip would fill a variable into it.
func Steers(recorded task.Environment) bool {
	return slices.ContainsFunc(recorded.Dependencies, func(dependency string) bool {
		isPin := strings.Contains(dependency, "==")
		isURLOrOption := strings.Contains(dependency, "://") || strings.HasPrefix(strings.TrimSpace(dependency), "-")
		return strings.Contains(dependency, "${") || isPin && isURLOrOption
	})
}

// commandsKey is empty for a recipe that leaves every command to fixmine.
func commandsKey(recipe task.Recipe) string {
	// Keys are taken out and not picked, so that a new one counts until it is named here.
	recipe.Language = ""
	recipe.Paths = nil
	recipe.Manifests = nil
	recipe.Report = ""
	recipe.Image = ""
	recipe.Dockerfile = ""
	recipe.Packages = nil
	text, _ := json.Marshal(recipe) // It holds only text.
	if string(text) == "{}" {
		return ""
	}
	return cache.Key("commands", string(text))
}

var officialImage = regexp.MustCompile(`^docker\.io/library/[\w.:-]+$`)

func imageKey(name, dockerfile string) string {
	if dockerfile != "" {
		return cache.Key("dockerfile", dockerfile)
	}
	if name == "" || officialImage.MatchString(name) {
		return ""
	}
	return cache.Key("image", name)
}

func known(key string) bool {
	if key == "" {
		return true
	}
	path, err := recordOf(key)
	if err != nil {
		return false
	}
	_, err = os.Stat(path)
	return err == nil
}

func recordOf(key string) (string, error) {
	dir, err := cache.Open()
	if err != nil {
		return "", err
	}
	return dir.Path("trusted", key), nil
}
