package gateway

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"io"

	"github.com/fixmine/fixmine/internal/leak"
)

// findFix returns the file of a package that holds the fix, as one of a fork or a
// bundler does. What is no archive holds none.
func findFix(data []byte, fix leak.Fix) (string, error) {
	holds := func(r io.Reader) bool {
		text, _ := io.ReadAll(io.LimitReader(r, maxBody)) // What cannot be read here, the agent cannot read.
		return fix.In(string(text))
	}
	var unpacked io.Reader
	var err error
	switch source := bytes.NewReader(data); {
	case bytes.HasPrefix(data, []byte("PK")):
		archive, err := zip.NewReader(source, source.Size())
		if err != nil {
			return "", err
		}
		for _, file := range archive.File {
			if r, err := file.Open(); err == nil && fix.MayBe(file.Name, file.FileInfo().Size()) && holds(r) {
				return file.Name, nil
			}
		}
		return "", nil
	case bytes.HasPrefix(data, []byte("BZh")):
		unpacked = bzip2.NewReader(source)
	case bytes.HasPrefix(data, []byte("\x1f\x8b")):
		unpacked, err = gzip.NewReader(source)
	case bytes.HasPrefix(data, []byte("\xfd7zXZ")):
		return "", errors.New("it is packed with xz")
	default:
		return "", nil
	}
	for archive := tar.NewReader(io.LimitReader(unpacked, 16*maxPackage)); err == nil; {
		var file *tar.Header
		if file, err = archive.Next(); errors.Is(err, io.EOF) {
			return "", nil
		} else if err == nil && fix.MayBe(file.Name, file.Size) && holds(archive) {
			return file.Name, nil
		}
	}
	return "", err
}
