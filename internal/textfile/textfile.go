// Package textfile reads text files that an editor, or git on Windows, may
// have saved again in another encoding or with other line ends.
package textfile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns the text of the file at path as UTF-8, with LF line ends and no
// byte order mark. Bytes that are not text in any Unicode encoding are left as
// they are, for the caller's parser to refuse.
func Read(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return decode(path, data)
}

// ReadData is [Read] for a data file, which may be gzipped. It refuses one whose
// text is larger than limit.
func ReadData(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	buffered := bufio.NewReader(file)
	var source io.Reader = buffered
	if start, _ := buffered.Peek(2); string(start) == "\x1f\x8b" {
		source, err = gzip.NewReader(buffered)
	}
	var data []byte
	info, _ := file.Stat()
	tooLarge := info != nil && info.Size() > limit
	if err == nil && !tooLarge {
		data, err = io.ReadAll(io.LimitReader(source, limit+1))
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	} else if tooLarge || int64(len(data)) > limit {
		return nil, fmt.Errorf("%s is larger than %d MiB, the limit; is it the right file?", path, limit>>20)
	}
	return decode(path, data)
}

func decode(path string, data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(unmarked(data)), data)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w; save it as UTF-8", path, err)
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(text, []byte("\r"), []byte("\n")), nil
}

// unmarked picks the decoder for data without a byte order mark. JSON and YAML
// start with an ASCII character, so a zero byte beside it means UTF-16.
func unmarked(data []byte) transform.Transformer {
	switch {
	case len(data) < 2 || (data[0] == 0) == (data[1] == 0):
		return transform.Nop
	case data[0] == 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder()
	default:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder()
	}
}

// FromWindows reads text that is not UTF-8 as Windows-1252, in which Excel and
// Notepad save it in the West.
func FromWindows(text []byte) []byte {
	if utf8.Valid(text) {
		return text
	}
	decoded, _ := charmap.Windows1252.NewDecoder().Bytes(text) // Every byte has a meaning there.
	return decoded
}
