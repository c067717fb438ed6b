package secrets

import (
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/disk"
	"github.com/fixmine/fixmine/internal/usage"
)

// An id digests the secret alone, so it holds wherever that moves.
var idShape = regexp.MustCompile(`^[0-9a-f]{16}$`)

const heading = "# Findings that `fixmine publish` lets through, in format 1: an id a line, and then any words.\n"

// maxAllowed bounds the allow-list, at about 60,000 findings.
const maxAllowed = 1 << 20

func readText(master string) (path, text string, err error) {
	path = filepath.Join(master, dataset.AllowFile)
	data, err := disk.ReadLimitedText(path, maxAllowed)
	if errors.Is(err, fs.ErrNotExist) {
		return path, heading, nil
	}
	return path, string(data), err
}

func readAllowed(master string) (map[string]bool, error) {
	path, text, err := readText(master)
	allowed := map[string]bool{}
	for i, line := range strings.Split(text, "\n") {
		line, _, _ = strings.Cut(strings.ToLower(line), "#")
		if words := strings.Fields(line); len(words) > 0 && !idShape.MatchString(words[0]) {
			return nil, usage.Errorf("%s: line %d does not start with a finding's id, which is 16 hex digits; start a comment with #", path, i+1)
		} else if len(words) > 0 {
			allowed[words[0]] = true
		}
	}
	return allowed, err
}

// Allow adds findings to a master's allow-list.
func Allow(master string, ids []string) error {
	allowed, err := readAllowed(master)
	if err != nil || len(ids) == 0 {
		return err
	}
	path, text, err := readText(master)
	if err != nil {
		return err
	}
	text = strings.TrimRight(text, "\n") + "\n"
	for _, id := range ids {
		if !idShape.MatchString(id) { // It is not repeated: it may be the secret.
			return usage.Errorf("--allow takes a finding's id, the 16 hex digits that start its line")
		} else if !allowed[id] {
			allowed[id] = true
			text = text + id + "\n"
		}
	}
	if len(text) > maxAllowed {
		return usage.Errorf("%s would be larger than %d MiB, the limit; remove lines from it", path, maxAllowed>>20)
	}
	return disk.WriteBytes(path, []byte(text))
}
