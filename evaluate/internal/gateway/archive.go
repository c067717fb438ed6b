package gateway

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"io"
	"slices"

	"github.com/fixmine/fixmine/internal/leak"
)

// packageHolds reports whether a file of a package has the fix, as one of a fork or a bundle
// of the project would. Data that is not an archive has none.
func packageHolds(data []byte, fix leak.Fix) (bool, error) {
	source := bytes.NewReader(data)
	switch {
	case bytes.HasPrefix(data, []byte("PK")):
		archive, err := zip.NewReader(source, source.Size())
		if err != nil {
			return false, err
		}
		return slices.ContainsFunc(archive.File, func(file *zip.File) bool {
			r, err := file.Open()
			return err == nil && fix.MayBe(file.Name, file.FileInfo().Size()) && holdsFix(r, fix)
		}), nil
	case bytes.HasPrefix(data, []byte("BZh")):
		return tarHolds(bzip2.NewReader(source), fix)
	case bytes.HasPrefix(data, []byte("\x1f\x8b")):
		unzipped, err := gzip.NewReader(source)
		if err != nil {
			return false, err
		}
		return tarHolds(unzipped, fix)
	case bytes.HasPrefix(data, []byte("\xfd7zXZ")):
		return false, errors.New("it is packed with xz")
	}
	return false, nil
}

func tarHolds(source io.Reader, fix leak.Fix) (bool, error) {
	archive := tar.NewReader(io.LimitReader(source, 16*maxPackage))
	for {
		file, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return false, nil
		}
		if err != nil {
			return false, err
		}
		if fix.MayBe(file.Name, file.Size) && holdsFix(archive, fix) {
			return true, nil
		}
	}
}

func holdsFix(r io.Reader, fix leak.Fix) bool {
	text, _ := io.ReadAll(io.LimitReader(r, maxBody)) // What cannot be read here, the agent cannot read either.
	return fix.In(string(text))
}
