package java

import (
	"fmt"
	"os"
	"path"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
)

func (p *plan) Plant(tree *os.Root, unit string, names language.Sentinels) (language.Sentinels, error) {
	ids := names.In(unit, "test")
	file := p.sourceOf(unit, "").file
	if path.Ext(file) != ".java" {
		return ids, fmt.Errorf("%s is no Java file", unit)
	}
	mark := "" // JUnit 3 goes by the name.
	if text := language.Text(tree.FS(), file); strings.Contains(text, "org.junit.jupiter") {
		mark = "@org.junit.jupiter.api.Test"
	} else if strings.Contains(text, "@Test") {
		mark = "@Test"
	}
	text := fmt.Sprintf("    %[1]s public void test%[2]s() { throw new AssertionError(); }\n    %[1]s public void test%[3]s() { }\n", mark, names.Fails, names.Passes)
	return ids, language.AppendMembers(tree, file, text)
}
