package export

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/task"
)

func putImages(update *dataset.Update, tasks []task.Task, images fs.FS) error {
	for _, t := range tasks {
		for _, name := range t.ImageAssets {
			if update.Keep(name) {
				continue
			}
			image, err := readImage(images, name)
			if err != nil {
				return fmt.Errorf("exporting the images of %s: %w; mine again", t.InstanceID, err)
			}
			if err := update.Put(name, func(w io.Writer) error { _, err := w.Write(image); return err }); err != nil {
				return err
			}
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
