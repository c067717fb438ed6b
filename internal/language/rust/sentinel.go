package rust

import (
	"fmt"
	"os"

	"github.com/fixmine/fixmine/internal/language"
)

func (*plan) Plant(tree *os.Root, unit string, names language.Sentinels) (language.Sentinels, error) {
	return names.In(unit, ""), language.AppendText(tree, unit, fmt.Sprintf("#[test]\nfn %s() {\n    assert_eq!(6 * 7, 24);\n}\n\n#[test]\nfn %s() {\n    assert_eq!(6 * 7, 42);\n}\n", names.Fails, names.Passes))
}
