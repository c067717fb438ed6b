package dataset

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/fixmine/fixmine/task"
)

// The keys of a Parquet file's metadata.
const (
	formatKey = "fixmine.format"
	roleKey   = "fixmine.role"
)

// Role says what a Parquet file was written as.
type Role string

// The roles.
const (
	RoleMonth  Role = "month"
	RoleExport Role = "export"
)

// rowGroupSize is the text in a row group, and so the memory that a writer or
// a reader needs.
const rowGroupSize = 32 << 20

// WriteParquet writes tasks as one Parquet file, and returns how many.
func WriteParquet(w io.Writer, role Role, tasks iter.Seq2[task.Task, error]) (count int, err error) {
	options := []parquet.WriterOption{
		// Zstandard gives the same bytes on every CPU; Snappy does not.
		parquet.Compression(&parquet.Zstd),
		// The oldest encoding and page layout are those that every reader has.
		parquet.DefaultEncodingFor(parquet.ByteArray, &parquet.Plain),
		parquet.DataPageVersion(1),
		// The default names the build of the library.
		parquet.CreatedBy(generator, strconv.Itoa(Format), "format"),
		parquet.KeyValueMetadata(formatKey, strconv.Itoa(Format)),
		parquet.KeyValueMetadata(roleKey, string(role)),
		parquet.DataPageStatistics(false),
	}
	// Bounds would repeat two whole values of each of these, uncompressed.
	for _, long := range []string{"patch", "test_patch", "problem_statement", "hints_text", "environment", "interface"} {
		options = append(options, parquet.SkipPageBounds(long))
	}
	writer := parquet.NewGenericWriter[row](w, options...)
	buffered := 0
	for t, err := range tasks {
		if err == nil {
			_, err = writer.Write([]row{row(t)})
		}
		for _, text := range Texts(t) {
			buffered += len(text)
		}
		if err == nil && buffered >= rowGroupSize {
			buffered = 0
			err = writer.Flush()
		}
		if err != nil {
			return 0, err
		}
		count++
	}
	return count, writer.Close()
}

// ReadParquet streams the tasks in the file at path. An error ends the sequence.
func ReadParquet(path string) iter.Seq2[task.Task, error] {
	return func(yield func(task.Task, error) bool) {
		source, err := os.Open(path)
		if err != nil {
			yield(task.Task{}, err)
			return
		}
		defer source.Close()
		readRows(source)(yield)
	}
}

func readRows(source *os.File) iter.Seq2[task.Task, error] {
	return func(yield func(task.Task, error) bool) {
		path := source.Name()
		err := withOpenParquet(source, func(file *parquet.File) error {
			version, _ := file.Lookup(formatKey)
			format, _ := strconv.Atoi(version) // Zero is refused.
			if err := checkFormat(path, format); err != nil {
				return err
			}
			return yieldRows(path, file, yield)
		})
		if err != nil {
			yield(task.Task{}, err)
		}
	}
}

func yieldRows(path string, file *parquet.File, yield func(task.Task, error) bool) error {
	var reader *parquet.GenericReader[row]
	if err := guard(func() error { reader = parquet.NewGenericReader[row](file); return nil }); err != nil {
		return damaged(path, err)
	}
	defer reader.Close()
	for {
		// The reader would reuse the lists of a row that it had filled before.
		var rows [1]row
		var n int
		err := guard(func() (err error) { n, err = reader.Read(rows[:]); return err })
		switch {
		case n > 0 && !yield(rows[0].task(), nil), errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return damaged(path, err)
		case n == 0:
			return damaged(path, io.ErrNoProgress)
		}
	}
}

// ParquetRole returns the role of the file at path, or "" if fixmine did not write it.
func ParquetRole(path string) Role {
	var role string
	_ = withParquet(path, func(file *parquet.File) error {
		if isOwn(file) { // Other programs carry the metadata over to a file that they save again.
			role, _ = file.Lookup(roleKey)
		}
		return nil
	})
	return Role(role)
}

func isOwn(file *parquet.File) bool {
	return strings.HasPrefix(file.Metadata().CreatedBy, generator+" ")
}

func withParquet(path string, use func(*parquet.File) error) error {
	source, err := os.Open(path)
	if err != nil {
		return err
	}
	defer source.Close()
	return withOpenParquet(source, use)
}

func withOpenParquet(source *os.File, use func(*parquet.File) error) error {
	info, err := source.Stat()
	if err != nil {
		return err
	}
	var file *parquet.File
	if err := guard(func() (err error) {
		file, err = parquet.OpenFile(source, info.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
		return err
	}); err != nil {
		return damaged(source.Name(), err)
	}
	return use(file)
}

// guard turns into errors the panics with which parquet-go meets some malformed files.
func guard(read func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return read()
}
