package git

import (
	"fmt"
	"strings"
)

// QuotePath writes a path as git reads it in a patch.
func QuotePath(name string) string {
	var quoted strings.Builder
	for _, b := range []byte(name) {
		if b <= ' ' || b > '~' || b == '"' || b == '\\' {
			fmt.Fprintf(&quoted, `\%03o`, b)
		} else {
			quoted.WriteByte(b)
		}
	}
	if quoted.Len() == len(name) {
		return name
	}
	return `"` + quoted.String() + `"`
}
