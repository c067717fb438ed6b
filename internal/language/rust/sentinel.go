package rust

import (
	"fmt"
	"os"

	"github.com/fixmine/fixmine/internal/language"
)

func (*plan) Plant(tree *os.Root, unit string, names language.Sentinels) (language.Sentinels, error) {
	const test = "#[test]\nfn %s() {\n    assert_eq!(6 * 7, %d);\n}\n"
	text := fmt.Sprintf(test+"\n"+test, names.Fails, 24, names.Passes, 42)
	return names.In(unit, ""), language.AppendText(tree, unit, text)
}
