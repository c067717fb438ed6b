package pipeline

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/disk"
	"github.com/fixmine/fixmine/internal/usage"
)

// maxStatement bounds a statement from a file or a writer.
const maxStatement = 1 << 20

// readStatements reads DIR/statements/ID.md, by id.
func readStatements(folder string, known func(id string) bool, warn func(string, ...any)) (map[string]string, error) {
	dir := filepath.Join(folder, dataset.StatementDir)
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	texts := map[string]string{}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		id, isMarkdown := strings.CutSuffix(entry.Name(), ".md")
		if strings.HasPrefix(id, ".") {
			continue
		} else if !isMarkdown || !known(id) {
			warn("%s is not used: a statement's file is named ID.md, with an id from `fixmine list`", path)
			continue
		}
		if texts[id], err = readStatement(path, entry); err != nil {
			return nil, usage.Errorf("%s: %w", path, err)
		}
	}
	return texts, nil
}

// readStatement follows no link: the directory may be a stranger's, and the text is published.
func readStatement(path string, entry fs.DirEntry) (string, error) {
	if info, err := entry.Info(); err != nil || !info.Mode().IsRegular() || info.Size() > maxStatement {
		return "", fmt.Errorf("a statement is a plain file of at most %d MiB; replace it", maxStatement>>20)
	}
	data, err := disk.ReadText(path)
	text := strings.TrimSpace(string(data))
	if err == nil && (text == "" || strings.ContainsRune(text, 0)) {
		err = errors.New("it holds no text; write the statement in it, or remove it")
	}
	return text, err
}
