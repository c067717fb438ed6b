package formats

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/task"
)

func encodeJSONL(w io.Writer, tasks taskSeq) (int, error) {
	count := 0
	for t, err := range tasks {
		if err != nil {
			return 0, err
		}
		if _, err := fmt.Fprintln(w, asJSON(t, "")); err != nil {
			return 0, err
		}
		count++
	}
	return count, nil
}

// isJSONL reports whether each line is a sealed task, byte for byte as it is exported. A file that
// the user has added a column or a line to, or has saved again with another program, is theirs.
func isJSONL(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, dataset.MaxRow)
	for lines.Scan() {
		var t task.Task
		err := json.Unmarshal(lines.Bytes(), &t)
		if err != nil || t.InstanceID == "" || t.SealedCommit == "" || asJSON(t, "") != lines.Text() {
			return false
		}
	}
	return lines.Err() == nil
}

// asJSON encodes a value that is made of strings, which cannot fail.
func asJSON(value any, indent string) string {
	text, _ := dataset.EncodeJSON(value, indent)
	return strings.TrimSpace(string(text))
}
