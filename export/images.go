package export

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/task"
)

func (w *writer) putImages(t task.Task) error {
	for _, name := range t.ImageAssets {
		if slices.ContainsFunc(w.sealer.donors, func(donor *dataset.Dataset) bool { return w.update.Copy(donor, name) == nil }) {
			continue
		}
		image, err := readImage(w.Images, name)
		if err != nil {
			return fmt.Errorf("exporting the images of %s: %w; mine again", t.InstanceID, err)
		}
		if err := w.update.Put(name, func(file io.Writer) error { _, err := file.Write(image); return err }); err != nil {
			return err
		}
	}
	return nil
}

func readImage(images fs.FS, name string) ([]byte, error) {
	if images == nil {
		return nil, errors.New("none was given")
	}
	image, err := fs.ReadFile(images, name)
	if err == nil && !strings.HasPrefix(name, fmt.Sprintf("images/%x.", sha256.Sum256(image))) {
		err = fmt.Errorf("%s is damaged", name)
	}
	return image, err
}
