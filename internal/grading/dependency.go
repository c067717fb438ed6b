package grading

import (
	"io/fs"
	"path"
	"strings"

	"github.com/fixmine/fixmine/internal/language/all"
)

// missingDependency returns the package whose absence the output of the tests complains of, if it is
// the patch that asks for it. A module of the project's own that the patch has failed to make is none.
func missingDependency(output, patch string, base fs.FS) string {
	var added strings.Builder
	made := map[string]bool{}
	for line := range strings.Lines(patch) {
		if name, isHeader := strings.CutPrefix(strings.TrimSpace(line), "+++ b/"); isHeader {
			made[stem(name)] = true
			made[path.Base(path.Dir(name))] = true
		} else if strings.HasPrefix(line, "+") {
			added.WriteString(line)
		}
	}
	for _, match := range all.MissingPackage.FindAllStringSubmatch(output, 100) {
		name := strings.Join(match[1:], "")
		if strings.Contains(added.String(), name) && !made[name] && !all.OwnsPackage(base, name) {
			return name
		}
	}
	return ""
}
