package disk

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"io"
	"os"
)

// ReadText returns the text of the file at path, as [NewTextReader] gives it.
func ReadText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := NewTextReader(file)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	return readAll(path, text)
}

// ReadLimitedText reads the whole of a file that it opens with [OpenText].
func ReadLimitedText(path string, limit int64) ([]byte, error) {
	text, err := OpenText(path, limit)
	if err != nil {
		return nil, err
	}
	defer text.Close()
	return readAll(path, text)
}

func readAll(path string, text io.Reader) ([]byte, error) {
	data, err := io.ReadAll(text)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	return data, nil
}

// TooLargeError is the error for a file of more than Limit bytes.
type TooLargeError struct{ Limit int64 }

func (e *TooLargeError) Error() string {
	return fmt.Sprintf("it is larger than %d MiB, the limit; is it the right file?", e.Limit>>20)
}

// OpenText streams the text of a data file, which may be gzipped, as [NewTextReader]
// gives it. A file of more than limit bytes is refused with a [TooLargeError]:
// at once, or for a pipe by the read that passes the limit.
func OpenText(path string, limit int64) (io.ReadCloser, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	text, err := unpack(file, limit)
	if err != nil {
		file.Close()
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	return struct {
		io.Reader
		io.Closer
	}{text, file}, nil
}

func unpack(file *os.File, limit int64) (io.Reader, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > limit {
		return nil, &TooLargeError{limit}
	}
	buffered := bufio.NewReader(file)
	var source io.Reader = buffered
	if start, _ := buffered.Peek(2); string(start) == "\x1f\x8b" {
		if info.Mode().IsRegular() && unpacksPast(io.NewSectionReader(file, 0, info.Size()), limit) {
			return nil, &TooLargeError{limit}
		}
		source, err = gzip.NewReader(buffered)
		if err != nil {
			return nil, err
		}
	}
	return NewTextReader(&limited{source: source, limit: limit})
}

// unpacksPast reports whether gzipped data is larger than limit. Measuring it first is far quicker than
// parsing it up to the limit. Damaged data is reported later, when it is read.
func unpacksPast(packed io.Reader, limit int64) bool {
	unpacked, err := gzip.NewReader(packed)
	if err != nil {
		return false
	}
	size, _ := io.CopyN(io.Discard, unpacked, limit+1)
	return size > limit
}

// limited is like [io.LimitedReader], but fails at the limit instead of truncating the text.
type limited struct {
	source      io.Reader
	limit, read int64
}

func (l *limited) Read(p []byte) (int, error) {
	n, err := l.source.Read(p)
	l.read += int64(n)
	if l.read > l.limit {
		return 0, &TooLargeError{l.limit}
	}
	return n, err
}
