package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/fixmine/fixmine/internal/cache"
)

// Image is an image's name or a Dockerfile's text, with system packages to add.
type Image struct {
	Name, Dockerfile string
	Packages         []string
}

var (
	imageName   = regexp.MustCompile(`^\w[\w./:@-]*$`)
	packageName = regexp.MustCompile(`^\w[\w.+:=~-]*$`)
)

// CheckPackage refuses what could be taken for an option or a command.
func CheckPackage(name string) error {
	if !packageName.MatchString(name) {
		return fmt.Errorf("%q is not a package's name; give each package an item of its own", name)
	}
	return nil
}

const addPackages = `
USER 0
RUN set -- %s; if command -v apt-get; then apt-get update && ` +
	`DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "$@"; \
 elif command -v apk; then apk add --no-cache "$@"; else dnf install -y "$@"; fi
`

// AddPackages returns the Dockerfile lines that install packages. The names must have passed [CheckPackage].
func AddPackages(names []string) string { return fmt.Sprintf(addPackages, strings.Join(names, " ")) }

// Resolve returns the name that an engine has the image under, and its Dockerfile if it must be built.
func (image Image) Resolve() (name, dockerfile string, _ error) {
	if image.Dockerfile == "" && !imageName.MatchString(image.Name) {
		return "", "", fmt.Errorf("%q is not an image's name", image.Name)
	}
	for _, name := range image.Packages {
		if err := CheckPackage(name); err != nil {
			return "", "", err
		}
	}
	name = image.Name
	dockerfile = image.Dockerfile
	if len(image.Packages) > 0 {
		dockerfile = cmp.Or(dockerfile, "FROM "+name) + AddPackages(image.Packages)
	}
	if dockerfile != "" {
		name = "localhost/fixmine:" + cache.Key(dockerfile)
	}
	return name, dockerfile, nil
}

func (c *containers) Prepare(ctx context.Context, image Image) (string, error) {
	name, text, err := image.Resolve()
	if err != nil {
		return "", err
	}
	find := func() (string, error) { return c.call(ctx, "", "image", "inspect", "--format", "{{.Id}}", name) }
	if id, err := find(); err == nil {
		return id, nil
	}
	if text == "" {
		if _, err := c.call(ctx, "", "pull", "--quiet", name); err != nil {
			return "", fmt.Errorf("%w; load the image yourself, or name another with --image", err)
		}
	} else if err := c.build(ctx, name, text); err != nil {
		return "", err
	}
	return find()
}

// build uses an empty build context, so that no Dockerfile can copy in the repository and its fixes.
func (c *containers) build(ctx context.Context, name, dockerfile string) error {
	empty, err := os.MkdirTemp(c.dir, "context")
	if err != nil {
		return err
	}
	defer os.RemoveAll(empty)
	_, err = c.call(ctx, dockerfile, "build", "--quiet", "--force-rm", "--network=host", "--tag", name, "--file", "-", empty)
	if err != nil {
		return fmt.Errorf("%w; a Dockerfile is built with no files beside it", err)
	}
	return nil
}
