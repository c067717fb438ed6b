package dataset

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// maxPages bounds the memory for one page and the dictionary of every column, compressed and uncompressed.
const maxPages = 256 << 20

func eachForeignRow(path string, table *parquet.File, visit visitor) error {
	if err := guard(func() error { return checkPages(table) }); err != nil {
		return err
	}
	number := 0
	names := table.Schema().Columns()
	return eachRow(path, table, func(values parquet.Row) error {
		number++
		size := 0
		for _, value := range values {
			if value.Kind() == parquet.ByteArray {
				size += len(value.ByteArray())
			}
		}
		if size > MaxRow {
			return fmt.Errorf("row %d: %w", number, errLongRow)
		}
		return visitForeign(textsOf(values, names), fmt.Sprint("row ", number), visit)
	})
}

// checkPages refuses a file whose pages would not fit in memory, by their headers alone. Writers limit
// a page by its number of rows, so even a small compressed file can have huge pages.
func checkPages(table *parquet.File) error {
	for _, group := range table.Metadata().RowGroups {
		var total int64
		for _, chunk := range group.Columns {
			size, err := largestPages(table, chunk.MetaData)
			if err != nil {
				return fmt.Errorf("it is damaged: %w", err)
			}
			total += size
		}
		if total > maxPages {
			return fmt.Errorf("its pages take more than %d MiB at once, the limit; "+
				"save it with smaller row groups, as with row_group_size=100 in pyarrow", maxPages>>20)
		}
	}
	return nil
}

// largestPages adds up the memory that a column's dictionary and its largest other page take.
func largestPages(file io.ReaderAt, column format.ColumnMetaData) (int64, error) {
	if column.NumValues == 0 {
		return 0, nil
	}
	start := column.DataPageOffset
	if column.DictionaryPageOffset > 0 {
		start = min(start, column.DictionaryPageOffset)
	}
	pages := bufio.NewReader(io.NewSectionReader(file, start, column.TotalCompressedSize))
	headers := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(pages))
	var dictionary, largest int64
	for {
		if _, err := pages.Peek(1); errors.Is(err, io.EOF) {
			return dictionary + largest, nil
		}
		var header format.PageHeader
		if err := headers.Decode(&header); err != nil {
			return 0, err
		}
		size := int64(header.UncompressedPageSize) + int64(header.CompressedPageSize)
		if header.Type == format.DictionaryPage {
			dictionary += size
		} else {
			// A page is still held while the next is unpacked.
			largest = max(largest, size, 2*int64(header.UncompressedPageSize))
		}
		if _, err := pages.Discard(int(header.CompressedPageSize)); err != nil {
			return 0, err
		}
	}
}
