package formats

import (
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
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

// contexts writes the directories that images are built from. Text of a repository's
// or a dataset's is in their kits alone, but for names that have been checked.
type contexts struct {
	out     *folder
	program []byte
	// first is the program's first copy. seeds are those of each repository's first task on each base.
	first string
	seeds map[string]string
}

func (c *contexts) write(it item) error {
	in := func(name string) string { return path.Join(it.image.context, name) }
	base := it.image.base
	if _, _, err := base.Resolve(); err != nil {
		return err
	}
	fields := struct {
		Base, Packages string
		OwnBase        bool
	}{OwnBase: base.Dockerfile != ""}
	fields.Base, _, _ = sandbox.Image{Name: base.Name, Dockerfile: base.Dockerfile}.Resolve()
	if len(base.Packages) > 0 {
		fields.Packages = strings.TrimSuffix(strings.TrimPrefix(sandbox.AddPackages(base.Packages), "\nUSER 0"), "\n")
	}
	var text strings.Builder
	err := errors.Join(dockerfile.Execute(&text, fields), c.out.write(in("Dockerfile"), text.String()), c.out.writeBytes(in("task.kit"), it.kit.Bytes(), 0o644))
	if fields.OwnBase {
		err = errors.Join(err, c.out.write(in("base.Dockerfile"), base.Dockerfile))
	}
	group := fmt.Sprintf("%q %q %q", it.Repo, it.Language, base)
	if seed, has := c.seeds[group]; has {
		err = errors.Join(err, c.out.repeat(seed, in("seed.kit"), 0o644))
	} else {
		c.seeds[group], err = in("seed.kit"), errors.Join(err, c.out.writeBytes(in("seed.kit"), it.kit.Seed().Bytes(), 0o644))
	}
	if c.first != "" {
		return errors.Join(err, c.out.repeat(c.first, in(programName), 0o755))
	}
	c.first = in(programName)
	return errors.Join(err, c.out.writeBytes(c.first, c.program, 0o755))
}

// gradeCommand is the shell text that grades the tree. redirect goes on its first line.
func gradeCommand(it item, redirect string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s in-image grade \"$0\"%s <<'END_OF_KIT'\n", inplace.Program, redirect)
	for line := range slices.Chunk(base64.StdEncoding.AppendEncode(nil, it.kit.ForGrading().Bytes()), 120) {
		text.WriteString(string(line) + "\n")
	}
	return text.String() + "END_OF_KIT\n"
}
