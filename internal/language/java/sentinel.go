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
	annotation := "" // JUnit 3 finds tests by their names.
	if text := language.Text(tree.FS(), file); strings.Contains(text, "org.junit.jupiter") {
		annotation = "@org.junit.jupiter.api.Test"
	} else if strings.Contains(text, "@Test") {
		annotation = "@Test"
	}
	const methods = "    %[1]s public void test%[2]s() { throw new AssertionError(); }\n    %[1]s public void test%[3]s() { }\n"
	text := fmt.Sprintf(methods, annotation, names.Fails, names.Passes)
	return ids, language.AppendMembers(tree, file, text)
}
