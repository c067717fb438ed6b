package php

import (
	"fmt"
	"os"

	"github.com/fixmine/fixmine/internal/language"
)

func (*plan) Plant(tree *os.Root, unit string, names language.Sentinels) (language.Sentinels, error) {
	const method = "    public function test_%s(): void\n    {\n        self::assertSame(%d, 6 * 7);\n    }\n"
	text := fmt.Sprintf(method+method, names.Fails, 24, names.Passes, 42)
	return names.In(unit, "test_"), language.AppendMembers(tree, unit, text)
}
