package dataset

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"runtime"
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

// rowGroupSize is the bytes of text in a row group, and so about the memory that a writer or a reader needs.
const rowGroupSize = 32 << 20

// ParquetOptions make a file that is the same on every machine and that every reader can open.
// The long columns get no page bounds, which would repeat two whole values of each, uncompressed.
func ParquetOptions(longColumns ...string) []parquet.WriterOption {
	options := []parquet.WriterOption{
		// Zstandard gives the same bytes on every CPU; Snappy does not.
		parquet.Compression(pageCodec),
		// The oldest encoding and page layout are those that every reader has.
		parquet.DefaultEncodingFor(parquet.ByteArray, &parquet.Plain),
		parquet.DataPageVersion(1),
		// The default names the build of the library.
		parquet.CreatedBy(generator, strconv.Itoa(Format), "format"),
		parquet.DataPageStatistics(false),
	}
	for _, column := range longColumns {
		options = append(options, parquet.SkipPageBounds(column))
	}
	return options
}

// WriteParquet writes tasks as one Parquet file, and returns how many.
func WriteParquet(w io.Writer, role Role, tasks iter.Seq2[task.Task, error]) (int, error) {
	long := []string{"patch", "test_patch", "problem_statement", "hints_text", "environment", "interface", "change_description"}
	options := append(ParquetOptions(long...),
		parquet.KeyValueMetadata(formatKey, strconv.Itoa(Format)),
		parquet.KeyValueMetadata(roleKey, string(role)))
	writer := parquet.NewGenericWriter[row](w, append(options, columnTags()...)...)
	var count, buffered int
	for t, err := range tasks {
		if err != nil {
			return 0, err
		}
		t.Origin = t.From()
		if _, err := writer.Write([]row{row(t)}); err != nil {
			return 0, err
		}
		count++
		for _, text := range Texts(t) {
			buffered += len(text)
		}
		if buffered >= rowGroupSize {
			buffered = 0
			if err := writer.Flush(); err != nil {
				return 0, err
			}
		}
	}
	return count, writer.Close()
}

// eachOwnRow reads a file that [WriteParquet] wrote.
func eachOwnRow(source *os.File, visit visitor) error {
	table, err := openParquet(source)
	if err != nil {
		return err
	}
	version, _ := table.Lookup(formatKey)
	format, _ := strconv.Atoi(version) // A missing version gives zero, which is refused.
	if err := checkFormat(source.Name(), format); err != nil {
		return err
	}
	names := table.Schema().Columns()
	return eachRow(source.Name(), table, func(values parquet.Row) error { return visit(taskOf(textsOf(values, names))) })
}

func eachRow(path string, table *parquet.File, use func(parquet.Row) error) error {
	for i, group := range table.RowGroups() {
		if err := eachRowOfGroup(path, group, use); err != nil {
			return err
		}
		if table.Metadata().RowGroups[i].TotalByteSize > rowGroupSize {
			runtime.GC() // Otherwise the next group's pages are allocated before these are freed.
		}
	}
	return nil
}

func eachRowOfGroup(path string, group parquet.RowGroup, use func(parquet.Row) error) error {
	var rows parquet.Rows
	if err := guard(func() error { rows = group.Rows(); return nil }); err != nil {
		return damaged(path, err)
	}
	defer rows.Close()
	batch := make([]parquet.Row, 1)
	for {
		var n int
		err := guard(func() (err error) { n, err = rows.ReadRows(batch); return err })
		if n == 0 && errors.Is(err, io.EOF) {
			return nil
		}
		if n == 0 && err == nil {
			err = io.ErrNoProgress
		}
		if n == 0 {
			return damaged(path, err)
		}
		if err := use(batch[0]); err != nil {
			return err
		}
	}
}

// textsOf returns a row's strings by column.
func textsOf(values parquet.Row, names [][]string) map[string][]string {
	texts := map[string][]string{}
	for _, value := range values {
		if value.Kind() == parquet.ByteArray { // A null has no kind.
			name := names[value.Column()][0]
			texts[name] = append(texts[name], string(value.ByteArray()))
		}
	}
	return texts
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
	table, err := openParquet(source)
	if err != nil {
		return err
	}
	return use(table)
}

func openParquet(source *os.File) (*parquet.File, error) {
	info, err := source.Stat()
	if err != nil {
		return nil, err
	}
	var table *parquet.File
	err = guard(func() (err error) {
		table, err = parquet.OpenFile(source, info.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
		return err
	})
	if err != nil {
		return nil, damaged(source.Name(), err)
	}
	return table, nil
}

// guard returns a panic as an error. parquet-go panics on some malformed files.
func guard(read func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return read()
}
