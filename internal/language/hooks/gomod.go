package hooks

import (
	"fmt"

	"golang.org/x/mod/modfile"
)

// goMod is a go.mod, in which a `replace` could swap the assertions that tests use.
type goMod struct{}

func (goMod) Part(text string) Part {
	file, err := modfile.Parse("go.mod", []byte(text), nil)
	if err != nil {
		return Part{Runner: text}
	}
	var part Part
	for _, replace := range file.Replace {
		part.Runner += fmt.Sprintln(replace.Old, "=>", replace.New)
	}
	return part
}

func (goMod) Merge(text, version string) (string, bool) {
	file, err := modfile.Parse("go.mod", []byte(text), nil)
	if err != nil || text == "" {
		return "", false
	}
	other, err := modfile.Parse("go.mod", []byte(version), nil)
	if err != nil {
		return "", false
	}
	for _, r := range file.Replace {
		if file.DropReplace(r.Old.Path, r.Old.Version) != nil {
			return "", false
		}
	}
	file.Cleanup()
	for _, r := range other.Replace {
		if file.AddReplace(r.Old.Path, r.Old.Version, r.New.Path, r.New.Version) != nil {
			return "", false
		}
	}
	merged, err := file.Format()
	return string(merged), err == nil
}
