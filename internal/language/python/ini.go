package python

import "strings"

// parseINI reads the files of Python's configparser, such as tox.ini and
// pip.conf, into values keyed by "section.key". A line that is indented further
// than its key continues the value.
func parseINI(text string) map[string]string {
	values := map[string]string{}
	var section, key string
	var keyIndent int
	for raw := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		line := strings.TrimSpace(raw)
		indent := len(raw) - len(strings.TrimLeft(raw, " \t"))
		switch at := strings.IndexAny(line, "=:"); {
		case line == "" || line[0] == '#' || line[0] == ';':
		case key != "" && indent > keyIndent:
			values[key] = strings.TrimSpace(values[key] + "\n" + line)
		case line[0] == '[':
			section, _, _ = strings.Cut(line[1:], "]")
			key = ""
		case at > 0:
			key = section + "." + normalize(line[:at])
			keyIndent = indent
			values[key] = strings.TrimSpace(line[at+1:])
		}
	}
	return values
}
