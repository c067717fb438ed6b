package language

import (
	"crypto/rand"
	"fmt"
	"os"
	"strings"
)

// Sentinels are two tests with random names, planted among a unit's own. A report
// that lacks one, or has both pass, was not made by running the tests.
type Sentinels struct {
	// Passes and Fails are names before they are planted, and ids after.
	Passes, Fails string
}

// NewSentinels makes two names of lower-case letters, which sort after most others.
func NewSentinels() Sentinels {
	name := func() string {
		return "zz" + strings.Map(func(r rune) rune { return 'a' + r%26 }, rand.Text()[:12])
	}
	return Sentinels{name(), name()}
}

// In gives the ids of the names in a unit, with a prefix before each name.
func (s Sentinels) In(unit, prefix string) Sentinels {
	return Sentinels{unit + "::" + prefix + s.Passes, unit + "::" + prefix + s.Fails}
}

// Hold reports whether both have their right result.
func (s Sentinels) Hold(report *Report) bool {
	return report.Results[s.Passes].Outcome == Passed && report.Results[s.Fails].Outcome == Failed
}

// AppendText adds text to the end of a file.
func AppendText(tree *os.Root, name, text string) error {
	old, err := tree.ReadFile(name)
	if err != nil {
		return err
	}
	return tree.WriteFile(name, append(old, "\n"+text...), 0o644)
}

// AppendMembers adds text before a file's last closing brace.
func AppendMembers(tree *os.Root, name, text string) error {
	old, err := tree.ReadFile(name)
	end := strings.LastIndexByte(string(old), '}')
	if err != nil || end < 0 {
		return fmt.Errorf("%s has no class to add to", name)
	}
	return tree.WriteFile(name, []byte(string(old[:end])+"\n"+text+string(old[end:])), 0o644)
}
