package python

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// poetryTable maps packages to a constraint, a table, or a list of tables.
type poetryTable map[string]any

// variants lists the entries for a package, of which each has its own conditions.
func (t poetryTable) variants(name string) []any {
	if list, ok := t[name].([]any); ok {
		return list
	}
	return []any{t[name]}
}

func (t poetryTable) requirements() []string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(t)) {
		for _, value := range t.variants(name) {
			if name != "python" && field(value, "path") == "" && field(value, "optional") != "true" {
				extras := strings.ReplaceAll(field(value, "extras"), " ", ",") // A list is printed as "[a b]".
				lines = append(lines, name+extras+poetrySource(value)+poetryMarkers(value))
			}
		}
	}
	return lines
}

// poetrySource never turns a URL into a bare name, which a registry may have
// given to another package.
func poetrySource(value any) string {
	if url := field(value, "url"); url != "" {
		return " @ " + url
	}
	if url := field(value, "git"); url != "" {
		if !byURL(url) { // It is user@host:path.
			url = "ssh://" + strings.Replace(url, ":", "/", 1)
		}
		if revision := cmp.Or(field(value, "rev"), field(value, "tag"), field(value, "branch")); revision != "" {
			url += "@" + revision
		}
		if dir := field(value, "subdirectory"); dir != "" {
			url += "#subdirectory=" + dir
		}
		return " @ git+" + strings.TrimPrefix(url, "git+")
	}
	constraint, _ := value.(string)
	return fromPoetry(cmp.Or(constraint, field(value, "version")))
}

func poetryMarkers(value any) string {
	var markers, pythons []string
	for _, alternative := range alternatives(field(value, "python")) {
		var all []string
		for _, match := range clause.FindAllStringSubmatch(fromPoetry(alternative), -1) {
			variable := "python_version"
			if strings.Count(match[2], ".") > 1 {
				variable = "python_full_version"
			}
			all = append(all, fmt.Sprintf("%s %s %q", variable, match[1], match[2]+match[3]))
		}
		pythons = append(pythons, strings.Join(all, " and "))
	}
	for _, marker := range []string{field(value, "markers"), strings.Join(pythons, " or ")} {
		if marker != "" {
			markers = append(markers, "("+marker+")")
		}
	}
	if platform := field(value, "platform"); platform != "" {
		markers = append(markers, fmt.Sprintf("sys_platform == %q", platform))
	}
	if len(markers) == 0 {
		return ""
	}
	return " ; " + strings.Join(markers, " and ")
}

// local names the packages that come from the repository itself.
func (t poetryTable) local() []string {
	var names []string
	isLocal := func(value any) bool { return field(value, "path") != "" || field(value, "workspace") == "true" }
	for _, name := range slices.Sorted(maps.Keys(t)) {
		if slices.ContainsFunc(t.variants(name), isLocal) {
			names = append(names, normalize(name))
		}
	}
	return names
}
