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

// findFix returns the name of a package's file that holds the fix, as a fork or a bundle of the
// project would. It returns no name for data that is not an archive.
func findFix(data []byte, fix leak.Fix) (string, error) {
	source := bytes.NewReader(data)
	switch {
	case bytes.HasPrefix(data, []byte("PK")):
		return findInZip(source, fix)
	case bytes.HasPrefix(data, []byte("BZh")):
		return findInTar(bzip2.NewReader(source), fix)
	case bytes.HasPrefix(data, []byte("\x1f\x8b")):
		unzipped, err := gzip.NewReader(source)
		if err != nil {
			return "", err
		}
		return findInTar(unzipped, fix)
	case bytes.HasPrefix(data, []byte("\xfd7zXZ")):
		return "", errors.New("it is packed with xz")
	}
	return "", nil
}

func findInZip(source *bytes.Reader, fix leak.Fix) (string, error) {
	archive, err := zip.NewReader(source, source.Size())
	if err != nil {
		return "", err
	}
	for _, file := range archive.File {
		r, err := file.Open()
		if err == nil && fix.MayBe(file.Name, file.FileInfo().Size()) && holdsFix(r, fix) {
			return file.Name, nil
		}
	}
	return "", nil
}

func findInTar(source io.Reader, fix leak.Fix) (string, error) {
	archive := tar.NewReader(io.LimitReader(source, 16*maxPackage))
	for {
		file, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return "", nil
		}
		if err != nil {
			return "", err
		}
		if fix.MayBe(file.Name, file.Size) && holdsFix(archive, fix) {
			return file.Name, nil
		}
	}
}

func holdsFix(r io.Reader, fix leak.Fix) bool {
	text, _ := io.ReadAll(io.LimitReader(r, maxBody)) // What cannot be read here, the agent cannot read either.
	return fix.In(string(text))
}
