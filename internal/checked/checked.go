// Package checked stores a value as JSON with a checksum, so that damage is
// noticed even where it leaves valid JSON.
package checked

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"github.com/fixmine/fixmine/internal/atomicfile"
)

type envelope struct {
	SHA256 string          `json:"sha256"`
	Value  json.RawMessage `json:"value"`
}

func sum(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// Write replaces the file at path as one step.
func Write[T any](path string, value T) error {
	data, err := json.Marshal(value)
	if err == nil {
		data, err = json.Marshal(envelope{sum(data), data})
	}
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(path, data)
}

// IsAbsent reports whether an error says that nothing is at a path, and not that it cannot be read.
func IsAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// Load reports false for a file that is missing or damaged. One that is there and cannot be read is an error.
func Load[T any](path string) (value T, found bool, err error) {
	data, err := os.ReadFile(path)
	if IsAbsent(err) {
		return value, false, nil
	}
	if err != nil {
		return value, false, err
	}
	value, found = decode[T](data)
	return value, found, nil
}

func decode[T any](data []byte) (value T, sound bool) {
	var e envelope
	if json.Unmarshal(data, &e) != nil || e.SHA256 != sum(e.Value) || json.Unmarshal(e.Value, &value) != nil {
		return *new(T), false
	}
	return value, true
}

// Read is [Load] for a value that is cheap to make again, so that a file which cannot be read counts as none.
func Read[T any](path string) (value T, ok bool) {
	value, ok, _ = Load[T](path)
	return value, ok
}
