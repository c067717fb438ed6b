package python

import (
	"path"
	"regexp"
	"strings"

	"github.com/fixmine/fixmine/internal/toolchain"
)

var (
	requirementHead = regexp.MustCompile(`^([A-Za-z0-9][A-Za-z0-9._-]*)\s*(?:\[([^\]]*)\])?\s*(?:$|[<>=!~;@(])`)
	separators      = regexp.MustCompile(`[-_.]+`)
)

// normalize gives the one spelling of a package's or an extra's name.
func normalize(name string) string {
	return separators.ReplaceAllString(strings.ToLower(strings.TrimSpace(name)), "-")
}

// parseRequirement returns the package that a requirement names and the extras
// that it asks for. The name is empty for a path or a bare URL.
func parseRequirement(line string) (name string, extras []string) {
	match := requirementHead.FindStringSubmatch(strings.TrimSpace(line))
	if match == nil {
		return "", nil
	}
	return normalize(match[1]), splitExtras(match[2])
}

func splitExtras(list string) (extras []string) {
	for _, extra := range strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' }) {
		extras = append(extras, normalize(extra))
	}
	return extras
}

// needs is what an environment must hold.
type needs struct {
	requirements, constraints []string
	// extras are those of the project itself that a list asks for, as in ".[test]".
	extras []string
}

func (n *needs) add(more needs) {
	n.requirements = append(n.requirements, more.requirements...)
	n.constraints = append(n.constraints, more.constraints...)
	n.extras = append(n.extras, more.extras...)
}

// command spells the install for people to read.
func (n needs) command() string {
	text := "pip install"
	for _, line := range n.requirements {
		text += " '" + strings.ReplaceAll(toolchain.Redact(line), "'", `"`) + "'"
	}
	return text
}

var (
	comment      = regexp.MustCompile(`(^|\s)#.*`)
	lineOptions  = regexp.MustCompile(`\s+--(hash|config-settings|global-option|install-option)\b.*`)
	fileOption   = regexp.MustCompile(`^(-r|-c|--requirement|--constraint)[=\s]*(\S.*)$`)
	editable     = regexp.MustCompile(`^(-e|--editable)[=\s]*`)
	projectsOwn  = regexp.MustCompile(`^(?:file:)?\./?(?:\[([^\]]*)\])?$`)
	localPackage = regexp.MustCompile(`@\s*(file:|\.|\{)`)
	remote       = regexp.MustCompile(`^[a-z+]*(https?|ssh)://`)
)

// parseRequirements reads the text of a requirements file that lies in dir. It
// leaves out local paths, which are the project's own code, and options such as
// --index-url, since the mined tree configures nothing.
func parseRequirements(manifests *toolchain.Manifests, dir, text string, seen map[string]bool) (found needs) {
	text = strings.NewReplacer("\ufeff", "", "\\\r\n", " ", "\\\n", " ").Replace(text)
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(lineOptions.ReplaceAllString(comment.ReplaceAllString(line, ""), ""))
		line = editable.ReplaceAllString(line, "")
		if match := fileOption.FindStringSubmatch(line); match != nil {
			included := readRequirements(manifests, path.Join(dir, match[2]), seen)
			if strings.Contains(match[1], "-c") {
				included = needs{constraints: append(included.constraints, included.requirements...)}
			}
			found.add(included)
		} else if match := projectsOwn.FindStringSubmatch(line); match != nil {
			found.extras = append(found.extras, splitExtras(match[1])...)
		} else if name, _ := parseRequirement(line); name != "" || remote.MatchString(line) {
			found.requirements = append(found.requirements, line)
		}
	}
	return found
}

// readRequirements follows includes, and seen holds the files that it is inside of.
func readRequirements(manifests *toolchain.Manifests, name string, seen map[string]bool) needs {
	const maxDepth = 5
	if seen[name] || len(seen) > maxDepth {
		return needs{}
	}
	text, _ := manifests.Read(name)
	seen[name] = true
	defer delete(seen, name)
	return parseRequirements(manifests, path.Dir(name), text, seen)
}
