package publish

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

// findingID is a digest of the secret alone, so it stays the same when the secret moves.
var findingID = regexp.MustCompile(`^[0-9a-f]{16}$`)

const allowHeading = "# Findings that `fixmine publish` lets through, in format 1: an id a line, and then any words.\n"

// maxAllowed bounds the allow-list, at about 60,000 findings.
const maxAllowed = 1 << 20

// Allow adds findings to the allow-list in the master's directory, and returns all that are on it.
func Allow(master string, ids []string) (map[string]bool, error) {
	path := filepath.Join(master, dataset.AllowFile)
	data, err := disk.ReadLimitedText(path, maxAllowed)
	if errors.Is(err, fs.ErrNotExist) {
		data = []byte(allowHeading)
	} else if err != nil {
		return nil, err
	}
	allowed := map[string]bool{}
	for i, line := range strings.Split(string(data), "\n") {
		line, _, _ = strings.Cut(strings.ToLower(line), "#")
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		if !findingID.MatchString(words[0]) {
			return nil, usage.Errorf("%s: line %d does not start with a finding's id, which is 16 hex digits; "+
				"start a comment with #", path, i+1)
		}
		allowed[words[0]] = true
	}
	if len(ids) == 0 {
		return allowed, nil
	}
	text := strings.TrimRight(string(data), "\n") + "\n"
	for _, id := range ids {
		if !findingID.MatchString(id) { // The error does not quote it, because it may be the secret itself.
			return nil, usage.Errorf("--allow takes a finding's id, the 16 hex digits that start its line")
		}
		if !allowed[id] {
			allowed[id] = true
			text += id + "\n"
		}
	}
	if len(text) > maxAllowed {
		return nil, usage.Errorf("%s would be larger than %d MiB, the limit; remove lines from it", path, maxAllowed>>20)
	}
	return allowed, disk.WriteBytes(path, []byte(text))
}
