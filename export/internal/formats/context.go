package formats

import (
	_ "embed"
	"encoding/base64"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"text/template"

	"github.com/fixmine/fixmine/internal/sandbox"
	"github.com/fixmine/fixmine/internal/sandbox/inplace"
)

const programName = "fixmine"

//go:embed Dockerfile.tmpl
var dockerfileText string

var dockerfile = template.Must(template.New("").Parse(dockerfileText))

// contexts writes the directories that images are built from. Apart from names that have been
// validated, text from a repository or a dataset goes only into the bundles, never into the Dockerfile.
type contexts struct {
	out     *directory
	program string
	// firstCopies has the path of each file that several contexts share, by a key for its contents.
	firstCopies map[string]string
}

func (c *contexts) add(it item) {
	in := func(name string) string { return path.Join(it.image.contextDir, name) }
	base := it.image.base
	text, err := dockerfileFor(base)
	c.out.fail(err)
	c.out.write(in("Dockerfile"), text)
	if base.Dockerfile != "" {
		c.out.write(in("base.Dockerfile"), base.Dockerfile)
	}
	c.out.write(in("task.kit"), string(it.bundle.Bytes()))
	// The tasks of one repository and base image share their first task's seed, and so a layer of dependencies.
	seedKey := fmt.Sprintf("%q %q %q", it.Repo, it.Language, base)
	c.share(seedKey, in("seed.kit"), 0o644, func() string { return string(it.bundle.Seed().Bytes()) })
	c.share(programName, in(programName), 0o755, func() string { return c.program })
}

// share writes a file the first time that its key comes up, and links to that one afterwards.
func (c *contexts) share(key, name string, mode fs.FileMode, contents func() string) {
	if first, written := c.firstCopies[key]; written {
		c.out.link(first, name, mode)
		return
	}
	c.firstCopies[key] = name
	c.out.writeMode(name, contents(), mode)
}

func dockerfileFor(base sandbox.Image) (string, error) {
	if _, _, err := base.Resolve(); err != nil { // This validates the names of the image and its packages.
		return "", err
	}
	name, _, _ := sandbox.Image{Name: base.Name, Dockerfile: base.Dockerfile}.Resolve()
	packages := ""
	if len(base.Packages) > 0 {
		packages = strings.TrimPrefix(sandbox.AddPackages(base.Packages), "\nUSER 0") // The template has that line.
		packages = strings.TrimSuffix(packages, "\n")
	}
	var text strings.Builder
	err := dockerfile.Execute(&text, map[string]any{"Base": name, "Packages": packages, "OwnBase": base.Dockerfile != ""})
	return text.String(), err
}

// gradeCommand is the shell command that grades the tree, with the bundle as a here-document.
// redirect is added to its first line.
func gradeCommand(it item, redirect string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s in-image grade \"$0\"%s <<'END_OF_KIT'\n", inplace.Program, redirect)
	encoded := base64.StdEncoding.AppendEncode(nil, it.bundle.ForGrading().Bytes())
	for line := range slices.Chunk(encoded, 120) {
		text.WriteString(string(line) + "\n")
	}
	return text.String() + "END_OF_KIT\n"
}
