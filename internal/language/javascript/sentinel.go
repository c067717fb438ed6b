package javascript

import (
	"fmt"
	"os"
	"regexp"

	"github.com/fixmine/fixmine/internal/language"
)

var (
	usesIt       = regexp.MustCompile(`(?m)^\s*it[.(]`)
	usesDescribe = regexp.MustCompile(`(?m)^\s*describe[.(]`)
)

// Mocha would wait for a callback if a test named a parameter, and AVA wants an assertion.
const sentinelTests = `// @ts-ignore
;%[1]s("%[2]s", () => { throw new Error("as it should") })
// @ts-ignore
;%[1]s("%[3]s", (...given) => { if (given[0] && given[0].pass) given[0].pass() })
`

// Plant declares tests with the functions that the file itself uses, since no others may be in scope.
func (*plan) Plant(tree *os.Root, unit string, names language.Sentinels) (language.Sentinels, error) {
	file := language.Text(tree.FS(), unit)
	declare := "test"
	if usesIt.MatchString(file) {
		declare = "it"
	}
	text := fmt.Sprintf(sentinelTests, declare, names.Fails, names.Passes)
	prefix := ""
	if usesDescribe.MatchString(file) { // Mocha runs what is in no group first.
		text = fmt.Sprintf(";describe(%q, () => {\n%s})\n", names.Passes, text)
		prefix = names.Passes + " > "
	}
	return names.In(unit, prefix), language.AppendText(tree, unit, text)
}
