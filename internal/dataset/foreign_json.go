package dataset

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/fixmine/fixmine/internal/disk"
	"github.com/fixmine/fixmine/task"
)

// checkUnpacked refuses a gzipped file that is past the limit before any work is done on its rows.
func checkUnpacked(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	size, err := io.Copy(io.Discard, io.LimitReader(unpacked, maxForeign+1))
	if size > maxForeign {
		return &disk.TooLargeError{Limit: maxForeign}
	}
	return err
}

func eachJSON(path string, use func(task.Task) error) error {
	file, err := disk.OpenText(path, maxForeign)
	if err != nil {
		return err
	}
	defer file.Close()
	text := bufio.NewReaderSize(file, 64<<10)
	start, err := text.Peek(text.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if bytes.HasPrefix(bytes.TrimSpace(start), []byte("[")) {
		return eachItem(text, use)
	}
	return eachLine(text, use)
}

func eachLine(text *bufio.Reader, use func(task.Task) error) error {
	var line []byte
	for number := 1; ; {
		part, readErr := text.ReadSlice('\n')
		line = append(line, bytes.TrimSuffix(part, []byte("\n"))...)
		switch {
		case len(line) > MaxRow:
			return fmt.Errorf("line %d: %w", number, errLongRow)
		case errors.Is(readErr, bufio.ErrBufferFull):
			continue
		case readErr != nil && !errors.Is(readErr, io.EOF):
			return readErr
		}
		if len(bytes.TrimSpace(line)) > 0 {
			if err := useObject(line, fmt.Sprint("line ", number), use); err != nil {
				return err
			}
		}
		if errors.Is(readErr, io.EOF) {
			return nil
		}
		line = line[:0]
		number++
	}
}

func eachItem(text io.Reader, use func(task.Task) error) error {
	// The decoder holds an item whole, so it may read only a little further than one can reach.
	const reach = MaxRow + 64<<10
	bounded := &io.LimitedReader{R: text, N: reach}
	items := json.NewDecoder(bounded)
	if _, err := items.Token(); err != nil {
		return err
	}
	for number := 1; items.More(); number++ {
		bounded.N = reach
		var item json.RawMessage
		err := items.Decode(&item)
		if len(item) > MaxRow || err != nil && bounded.N == 0 {
			err = errLongRow
		}
		if err != nil {
			return fmt.Errorf("item %d: %w", number, err)
		}
		if err := useObject(item, fmt.Sprint("item ", number), use); err != nil {
			return err
		}
		bounded.N = reach
	}
	if _, err := items.Token(); err != nil {
		return fmt.Errorf("its list does not end: %w", err)
	}
	if _, err := items.Token(); !errors.Is(err, io.EOF) {
		return errors.New("more follows its list; give one list, or one task a line")
	}
	return nil
}

func useObject(object []byte, place string, use func(task.Task) error) error {
	var values map[string]json.RawMessage
	if json.Unmarshal(object, &values) != nil {
		return fmt.Errorf("%s is no JSON object; each is one task", place)
	}
	texts := map[string][]string{}
	for _, column := range columns {
		var text string
		var list []string
		value, given := values[column.Name]
		switch {
		case !given || string(value) == "null":
		case value[0] == '"' && json.Unmarshal(value, &text) == nil:
			texts[column.Name] = []string{text}
		case json.Unmarshal(value, &list) == nil:
			texts[column.Name] = list
		}
	}
	t, err := foreignRow(texts)
	if err != nil {
		return fmt.Errorf("%s: %w", place, err)
	}
	return use(t)
}
