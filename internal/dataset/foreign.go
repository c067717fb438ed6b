package dataset

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"os"
	"reflect"
	"strings"

	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

// The limits on anyone's file of tasks.
const (
	// maxForeign bounds the file, and its text if it is gzipped.
	maxForeign = 2 << 30
	// MaxRow bounds one task, which is all that a reader holds in memory.
	MaxRow = 32 << 20
	// MaxRows bounds the tasks, for a command that keeps a little of each.
	MaxRows = 500_000
)

var errLongRow = fmt.Errorf("it is larger than %d MiB, the limit for one task; leave it out", MaxRow>>20)

// errStopped ends the reading when the caller has had enough.
var errStopped = errors.New("stopped")

// Foreign streams a task's columns from anyone's file: Parquet, JSON Lines or a JSON list, maybe
// gzipped. Test lists are lists, or JSON in a string. An error ends the sequence, and is a usage error.
func Foreign(path string) iter.Seq2[task.Task, error] {
	return func(yield func(task.Task, error) bool) {
		empty := true
		err := eachForeign(path, func(t task.Task) error {
			empty = false
			if !yield(t, nil) {
				return errStopped
			}
			return nil
		})
		if err == nil && empty {
			err = errors.New("it has no task")
		}
		if err != nil && !errors.Is(err, errStopped) {
			yield(task.Task{}, usage.Errorf("%s: %w", path, err))
		}
	}
}

func eachForeign(path string, use func(task.Task) error) error {
	info, err := os.Stat(path)
	if err != nil {
		return fmt.Errorf("reading the tasks: %w", err)
	}
	if !info.Mode().IsRegular() { // A pipe can be read only once.
		return eachJSON(path, use)
	}
	switch {
	case info.Size() > maxForeign:
		return fmt.Errorf("it is larger than %d MiB, the limit; split it", maxForeign>>20)
	case startsWith(path, "PAR1"):
		return eachParquet(path, use)
	case startsWith(path, "\x1f\x8b"):
		if err := checkUnpacked(path); err != nil {
			return err
		}
	}
	return eachJSON(path, use)
}

func foreignRow(values map[string][]string) (t task.Task, _ error) {
	fields := reflect.ValueOf(&t).Elem()
	for i, column := range columns {
		texts := values[column.Name]
		if !column.List {
			fields.Field(i).SetString(strings.Join(texts, ""))
			continue
		}
		var inner []string
		if len(texts) == 1 && json.Unmarshal([]byte(texts[0]), &inner) == nil { // What is no list is a test's name.
			texts = inner
		}
		fields.Field(i).Set(reflect.ValueOf(append([]string{}, texts...)))
	}
	if t.InstanceID == "" {
		return t, errors.New("it has no instance_id; the columns are SWE-bench's")
	}
	return t, nil
}
