package dataset

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/fixmine/fixmine/internal/textfile"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

const maxForeign = 2 << 30

// ReadForeign reads a task's columns from anyone's file: Parquet, JSON Lines or a
// JSON list, maybe gzipped. Test lists are lists, or JSON in a string. Its errors are usage errors.
func ReadForeign(path string) ([]task.Task, error) {
	rows, err := readForeign(path)
	if err == nil && len(rows) == 0 {
		err = usage.Errorf("%s: it has no task", path)
	}
	return rows, err
}

func readForeign(path string) (rows []task.Task, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, usage.Errorf("reading the tasks: %w", err)
	}
	defer file.Close()
	start := make([]byte, 4)
	if _, _ = file.ReadAt(start, 0); string(start) == "PAR1" {
		err = withOpenParquet(file, func(table *parquet.File) (err error) { rows, err = foreignParquet(table); return err })
	} else {
		rows, err = foreignJSON(path)
	}
	if err != nil {
		return nil, usage.Errorf("%s: %w", path, err)
	}
	return rows, nil
}

func foreignJSON(path string) (rows []task.Task, err error) {
	text, err := textfile.ReadData(path, maxForeign)
	if err != nil {
		return nil, err
	}
	var items []json.RawMessage
	unit := "item"
	if text = textfile.FromWindows(text); json.Unmarshal(text, &items) != nil {
		for line := range bytes.Lines(text) {
			items, unit = append(items, line), "line"
		}
	}
	for i, item := range items {
		var values map[string]json.RawMessage
		if len(bytes.TrimSpace(item)) == 0 {
			continue
		} else if json.Unmarshal(item, &values) != nil {
			return nil, fmt.Errorf("%s %d is no JSON object; each is one task", unit, i+1)
		}
		columns := map[string][]string{}
		for name, value := range values {
			var text string
			var list []string
			if json.Unmarshal(value, &text) == nil {
				columns[name] = []string{text}
			} else if json.Unmarshal(value, &list) == nil {
				columns[name] = list
			}
		}
		t, err := foreignRow(columns)
		if err != nil {
			return nil, fmt.Errorf("%s %d: %w", unit, i+1, err)
		}
		rows = append(rows, t)
	}
	return rows, nil
}

func foreignParquet(table *parquet.File) (rows []task.Task, _ error) {
	reader, names, batch := parquet.NewReader(table), table.Schema().Columns(), make([]parquet.Row, 1)
	defer reader.Close()
	for {
		if n, err := reader.ReadRows(batch); n == 0 && errors.Is(err, io.EOF) {
			return rows, nil
		} else if n == 0 {
			return nil, err
		}
		columns := map[string][]string{}
		for _, value := range batch[0] {
			if name := names[value.Column()][0]; !value.IsNull() && value.Kind() == parquet.ByteArray {
				columns[name] = append(columns[name], string(value.ByteArray()))
			}
		}
		t, err := foreignRow(columns)
		if err != nil {
			return nil, fmt.Errorf("row %d: %w", len(rows)+1, err)
		}
		rows = append(rows, t)
	}
}

func foreignRow(values map[string][]string) (t task.Task, _ error) {
	fields := reflect.ValueOf(&t).Elem()
	for i, column := range columns {
		if texts := values[column.Name]; !column.List {
			fields.Field(i).SetString(strings.Join(texts, ""))
		} else {
			var inner []string
			if len(texts) == 1 && json.Unmarshal([]byte(texts[0]), &inner) == nil { // What is no list is a test's name.
				texts = inner
			}
			fields.Field(i).Set(reflect.ValueOf(append([]string{}, texts...)))
		}
	}
	if t.InstanceID == "" {
		return t, errors.New("it has no instance_id; the columns are SWE-bench's")
	}
	return t, nil
}
