// Package limits holds the defaults of [task.Limits], and spells sizes.
package limits

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/fixmine/fixmine/task"
)

// Complete fills the defaults in, but for memory and processes, which the sandbox
// chooses by the machine.
func Complete(l task.Limits) task.Limits {
	l.PatchBytes, l.FileBytes, l.Files = cmp.Or(l.PatchBytes, 8<<20), cmp.Or(l.FileBytes, 32<<20), cmp.Or(l.Files, 2000)
	l.OutputBytes, l.LogBytes = cmp.Or(l.OutputBytes, 1<<30), cmp.Or(l.LogBytes, 8<<20)
	l.ReportBytes, l.ReportDepth = cmp.Or(l.ReportBytes, 256<<20), cmp.Or(l.ReportDepth, 100)
	l.DiskBytes = cmp.Or(l.DiskBytes, 32<<30)
	return l
}

// Remedy ends the message for a limit that was passed. key is its name in a config.
func Remedy(key string) string { return "`limits: {" + key + ": …}` in a config raises it" }

// ParseSize reads a size such as 500MB or 2 GiB. Only zero needs no unit.
func ParseSize(text string) (int64, error) {
	size, err := humanize.ParseBytes(text)
	bare := size > 0 && strings.Trim(text, "0123456789. ") == ""
	if err != nil || bare || size > math.MaxInt64/2 || strings.Contains(text, ",") {
		return 0, fmt.Errorf("%q is not a size; write a number and a unit, as in 500MiB or 2.5GiB", text)
	}
	return int64(size), nil
}

// Size spells a number of bytes for people.
func Size(bytes int64) string {
	return strings.Replace(humanize.IBytes(uint64(max(bytes, 0))), ".0 ", " ", 1)
}
