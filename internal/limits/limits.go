// Package limits holds the defaults of [task.Limits], and parses and formats sizes.
package limits

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/fixmine/fixmine/task"
)

// Complete fills in the defaults, except for memory and processes, which the sandbox chooses to suit the machine.
func Complete(l task.Limits) task.Limits {
	l.PatchBytes = cmp.Or(l.PatchBytes, 8<<20)
	l.FileBytes = cmp.Or(l.FileBytes, 32<<20)
	l.Files = cmp.Or(l.Files, 2000)
	l.OutputBytes = cmp.Or(l.OutputBytes, 1<<30)
	l.LogBytes = cmp.Or(l.LogBytes, 8<<20)
	l.ReportBytes = cmp.Or(l.ReportBytes, 256<<20)
	l.ReportDepth = cmp.Or(l.ReportDepth, 100)
	l.DiskBytes = cmp.Or(l.DiskBytes, 32<<30)
	return l
}

// Remedy says how to raise a limit, for the end of an error message. key is the limit's name in a config.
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

// Size formats a number of bytes, as in "2.5 GiB".
func Size(bytes int64) string {
	return strings.Replace(humanize.IBytes(uint64(max(bytes, 0))), ".0 ", " ", 1)
}
