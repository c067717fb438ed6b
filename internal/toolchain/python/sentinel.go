package python

import (
	"fmt"
	"os"
	"path"

	"github.com/fixmine/fixmine/internal/toolchain"
)

func (*plan) Plant(tree *os.Root, unit string, names toolchain.Sentinels) (toolchain.Sentinels, error) {
	ids := names.In(unit, "test_")
	if path.Ext(unit) != ".py" {
		return ids, fmt.Errorf("%s is no Python file", unit)
	}
	return ids, toolchain.AppendText(tree, unit, fmt.Sprintf("\ndef test_%s():\n    assert 6 * 7 == 24\n\n\ndef test_%s():\n    assert 6 * 7 == 42\n", names.Fails, names.Passes))
}
