package golang

import (
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
)

// The sentinel that passes is an example, since examples run after all tests, parallel ones too.
const sentinelFile = `package %s_test

import (
	"fmt"
	"testing"
)

func Test_%s(t *testing.T) { t.Fail() }

func Example_%s() {
	fmt.Println(6 * 7)
	// Output: 42
}
`

func (p *plan) Plant(tree *os.Root, unit string, names language.Sentinels) (language.Sentinels, error) {
	ids := language.Sentinels{Passes: unit + "::Example_" + names.Passes, Fails: unit + "::Test_" + names.Fails}
	m, _ := p.fix.moduleOfPackage(unit)
	dir := path.Join(m.dir, strings.TrimPrefix(unit, m.label+m.path()))
	entries, _ := fs.ReadDir(tree.FS(), dir)
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), "_test.go") {
			continue
		}
		source := language.Text(tree.FS(), path.Join(dir, entry.Name()))
		if file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.PackageClauseOnly); err == nil {
			text := fmt.Sprintf(sentinelFile, strings.TrimSuffix(file.Name.Name, "_test"), names.Fails, names.Passes)
			return ids, tree.WriteFile(path.Join(dir, names.Fails+"_test.go"), []byte(text), 0o644)
		}
	}
	return ids, fmt.Errorf("%s has no test file", unit)
}
