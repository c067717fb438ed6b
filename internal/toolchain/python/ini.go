package python

import "strings"

// parseINI reads the files of Python's configparser, such as tox.ini and
// pip.conf, into values keyed by "section.key". An indented line continues a value.
func parseINI(text string) map[string]string {
	values := map[string]string{}
	var section, key string
	for raw := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		line := strings.TrimSpace(raw)
		switch at := strings.IndexAny(line, "=:"); {
		case line == "" || line[0] == '#' || line[0] == ';':
		case key != "" && (raw[0] == ' ' || raw[0] == '\t'):
			values[key] = strings.TrimSpace(values[key] + "\n" + line)
		case line[0] == '[':
			section, key = strings.Trim(line, "[]"), ""
		case at > 0:
			key = section + "." + normalize(line[:at])
			values[key] = strings.TrimSpace(line[at+1:])
		}
	}
	return values
}
