package golang

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
)

// Warm compiles the standard and third-party packages that the base's tests
// import. A test command from the config may need other flags, and gets nothing.
func (p *plan) Warm(ctx context.Context, shell language.Shell) error {
	for _, m := range p.base.modules {
		if p.testCommand() != defaultTest {
			break
		}
		var listing bytes.Buffer
		// Listing stores the names of the project's files and tests, so it gets a cache of its own.
		err := shell.Run(ctx, m.at(language.Command{
			Title: "go list", Stdout: &listing, Env: []string{"GOCACHE=/tmp/listing"},
			Argv: append([]string{"go", "list", "-e", "-deps", "-test", "-json=ImportPath,Dir,Standard,Module,Imports"}, m.patterns(p.paths)...),
		}))
		if err != nil {
			return err
		}
		packages := p.thirdParty(&listing)
		if len(packages) == 0 {
			continue
		}
		// Unlike `go build`, this also marks as used what vet needs of each package.
		command := m.at(language.Script(`xargs go list -e -export -compiled -f '' <`+language.ExchangeDir+`/packages`, p.toolFlags()...))
		command.Title = "go list -export"
		command.Inputs = map[string]string{"packages": strings.Join(packages, "\n"), "tool.sh": toolScript}
		command.Env = append(command.Env, "GODEBUG=goindex=0")
		if err := shell.Run(ctx, command); err != nil {
			return err
		}
	}
	return nil
}

// thirdParty picks the listed packages that neither are the project's nor import
// any of it. A package is listed after its imports.
func (p *plan) thirdParty(listing *bytes.Buffer) (packages []string) {
	clean := map[string]bool{"C": true}
	for decoder := json.NewDecoder(listing); ; {
		var listed struct {
			ImportPath, Dir string
			Standard        bool
			Module          struct{ Path string }
			Imports         []string
		}
		if decoder.Decode(&listed) != nil {
			return packages
		}
		downloaded := strings.HasPrefix(listed.Dir, language.DepsDir+"/") && !p.isProject(listed.Module.Path)
		if (listed.Standard || downloaded) && !strings.Contains(listed.ImportPath, " ") && !slices.ContainsFunc(listed.Imports, func(name string) bool { return !clean[name] }) {
			clean[listed.ImportPath] = true
			packages = append(packages, listed.ImportPath)
		}
	}
}
