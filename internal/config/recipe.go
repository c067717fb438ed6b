package config

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fixmine/fixmine/internal/disk"
	"github.com/fixmine/fixmine/task"
)

// checkRecipe refuses keys that do not go together.
func checkRecipe(r task.Recipe) error {
	switch {
	case r.Report != "" && r.Test == "":
		return errors.New("`report` needs `test`, the command that writes it")
	case r.Report != "" && r.Language != "" && r.Language != "other":
		return errors.New("`report` is for a test runner that fixmine does not know; take it out, or `language`")
	case r.Report == "" && r.Language == "other":
		return errors.New("the language `other` needs `test` and `report`")
	case r.Image != "" && r.Dockerfile != "":
		return errors.New("`image` and `dockerfile` both choose the image; keep one")
	}
	return nil
}

func services(into *[]task.Service) reader {
	return func(node *yaml.Node) error {
		return eachPair(node, func(name string, value *yaml.Node) error {
			service := task.Service{Name: name}
			readers := map[string]reader{"start": word(&service.Start, checkScript), "ready": word(&service.Ready, checkScript)}
			err := table(readers)(value)
			if err == nil && (service.Start == "" || service.Ready == "") {
				return errors.New("a service needs `start` and `ready`, a command that succeeds once it answers")
			}
			*into = append(*into, service)
			return err
		})
	}
}

// hostPath makes a path absolute. It may start with ~/, or be relative to dir, the config's directory.
func hostPath(name, dir string) (string, error) {
	if inside, ok := strings.CutPrefix(name, "~/"); ok {
		home, err := os.UserHomeDir()
		return filepath.Join(home, inside), err
	}
	if filepath.IsAbs(name) {
		return name, nil
	}
	return filepath.Abs(filepath.Join(dir, name))
}

func files(into *[]string, dir string) reader {
	return list(new([]string), func(name string) error {
		path, err := hostPath(name, dir)
		*into = append(*into, path)
		return err
	})
}

// fileText reads a path, and stores the text of that file.
func fileText(into *string, dir string) reader {
	return parsed(into, func(name string) (string, error) {
		path, err := hostPath(name, dir)
		if err != nil {
			return "", err
		}
		text, err := disk.ReadText(path)
		return string(text), err
	})
}
