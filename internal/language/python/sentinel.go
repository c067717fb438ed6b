package python

import (
	"fmt"
	"os"
	"path"

	"github.com/fixmine/fixmine/internal/language"
)

func (*plan) Plant(tree *os.Root, unit string, names language.Sentinels) (language.Sentinels, error) {
	ids := names.In(unit, "test_")
	if path.Ext(unit) != ".py" {
		return ids, fmt.Errorf("%s is no Python file", unit)
	}
	const test = "\ndef test_%s():\n    assert 6 * 7 == %d\n"
	return ids, language.AppendText(tree, unit, fmt.Sprintf(test+"\n"+test, names.Fails, 24, names.Passes, 42))
}
