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
	return ids, language.AppendText(tree, unit, fmt.Sprintf("\ndef test_%s():\n    assert 6 * 7 == 24\n\n\ndef test_%s():\n    assert 6 * 7 == 42\n", names.Fails, names.Passes))
}
