package publish

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/usage"
)

var validHubName = regexp.MustCompile(`^\w[\w.-]*/\w[\w.-]*$`)

// CheckHub refuses an invalid name, and fails on a machine without the program hf.
func CheckHub(name string) error {
	if !validHubName.MatchString(name) {
		return usage.Errorf("hf://%s is no dataset's name; write hf://OWNER/NAME", name)
	}
	if _, err := exec.LookPath("hf"); err != nil {
		return errors.New("the program hf is not on PATH; run `pip install huggingface_hub`, and `hf auth login`")
	}
	return nil
}

// sibling is the Hub's word for a file of a repository.
type sibling struct {
	Name string `json:"rfilename"`
}

// ToHub replaces the named dataset's files with those in dir. It runs hf, which has the user's login.
// The Hub keeps the visibility of an existing dataset, so that is checked before anything is sent.
func ToHub(ctx context.Context, name, dir string, public bool, warn func(string)) error {
	visibility := "--private"
	if public {
		visibility = "--no-private"
	}
	if _, err := hf(ctx, "repos", "create", name, "--repo-type", "dataset", visibility, "--exist-ok"); err != nil {
		return err
	}
	text, err := hf(ctx, "datasets", "info", name, "--expand", "private,siblings", "--format", "json")
	if err != nil {
		return err
	}
	var info struct {
		Private  bool
		Siblings []sibling
	}
	if err := json.Unmarshal(text, &info); err != nil {
		return fmt.Errorf("reading what hf says of %s: %w; upgrade it with `pip install -U huggingface_hub`", name, err)
	}
	switch {
	case !info.Private && !public:
		return fmt.Errorf("%s is public on the Hub, and nothing was sent; add --public, or make it private there", name)
	case holdsAnother(info.Siblings):
		return fmt.Errorf("%s holds another dataset on the Hub, and nothing was sent; choose a new name", name)
	case info.Private && public:
		warn(name + " exists as a private dataset, and stays so until you change that on the Hub")
	}
	_, err = hf(ctx, "upload", name, dir, ".", "--repo-type", "dataset", visibility, "--commit-message", "Publish with fixmine",
		"--delete", "data/*", "--delete", "snapshots/*", "--delete", "images/*", "--delete", "subsets/*")
	return err
}

// holdsAnother reports whether a repository has more files than a new one, and is not a publication.
func holdsAnother(files []sibling) bool {
	hasContent := false
	for _, file := range files {
		if strings.HasPrefix(file.Name, "snapshots/") && path.Ext(file.Name) == ".pack" {
			return false
		}
		hasContent = hasContent || !slices.Contains([]string{".gitattributes", "README.md", "LICENSE"}, file.Name)
	}
	return hasContent
}

func hf(ctx context.Context, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "hf", args...)
	cmd.Stderr = &stderr
	cmd.Env = append(os.Environ(), "NO_COLOR=1", "HF_HUB_DISABLE_PROGRESS_BARS=1")
	out, err := cmd.Output()
	if err == nil || ctx.Err() != nil {
		return out, ctx.Err()
	}
	said := strings.TrimSpace(stderr.String())
	if token := os.Getenv("HF_TOKEN"); token != "" {
		said = strings.ReplaceAll(said, token, "***")
	}
	return nil, fmt.Errorf("`hf %s` failed: %w; check that hf is recent, and `hf auth whoami`. It ends with:\n%s",
		args[0], err, said[max(0, len(said)-600):])
}
