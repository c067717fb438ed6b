package export

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"iter"
	"os"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/disk"
	"github.com/fixmine/fixmine/task"
)

// singleFile is a format that holds every task, and no snapshot, in one file.
type singleFile struct {
	encode    func(io.Writer, iter.Seq2[task.Task, error]) (int, error)
	recognise func(path string) bool
}

func (f singleFile) write(ctx context.Context, _ *dataset.Dataset, tasks iter.Seq2[task.Task, error], opts ConvertOptions) (count int, err error) {
	if err := disk.Write(opts.To, func(w io.Writer) (err error) {
		count, err = f.encode(w, until(ctx, tasks))
		return err
	}); err != nil {
		return 0, err
	}
	return count, nil
}

// until ends tasks with the context's error once it has one.
func until(ctx context.Context, tasks iter.Seq2[task.Task, error]) iter.Seq2[task.Task, error] {
	return func(yield func(task.Task, error) bool) {
		for t, err := range tasks {
			if err == nil {
				err = ctx.Err()
			}
			if !yield(t, err) {
				return
			}
		}
	}
}

func (f singleFile) wrote(path string) bool {
	info, err := os.Lstat(path)
	// An empty file has nothing to lose, and is the JSON Lines of no task.
	return err == nil && info.Mode().IsRegular() && (info.Size() == 0 || f.recognise(path))
}

func encodeParquet(w io.Writer, tasks iter.Seq2[task.Task, error]) (int, error) {
	return dataset.WriteParquet(w, dataset.RoleExport, tasks)
}

func isParquet(path string) bool {
	return dataset.ParquetRole(path) == dataset.RoleExport
}

func encodeJSONL(w io.Writer, tasks iter.Seq2[task.Task, error]) (count int, err error) {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for t, err := range tasks {
		if err == nil {
			err = encoder.Encode(t)
		}
		if err != nil {
			return 0, err
		}
		count++
	}
	return count, nil
}

// isJSONL reports whether each line is a sealed task, to the byte as it is exported. A file that
// the user has added a column or a line to, or has saved again with another program, is theirs.
func isJSONL(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, dataset.MaxRow)
	var exported bytes.Buffer
	encoder := json.NewEncoder(&exported)
	encoder.SetEscapeHTML(false)
	for lines.Scan() {
		var t task.Task
		if json.Unmarshal(lines.Bytes(), &t) != nil || t.InstanceID == "" || t.SealedCommit == "" {
			return false
		}
		exported.Reset()
		if encoder.Encode(t) != nil || !bytes.Equal(bytes.TrimSpace(exported.Bytes()), lines.Bytes()) {
			return false
		}
	}
	return lines.Err() == nil
}
