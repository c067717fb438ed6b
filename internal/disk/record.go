// Package checked stores a value as JSON with a checksum, so that damage is
// noticed even where it leaves valid JSON.
package disk

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
)

type envelope struct {
	SHA256 string          `json:"sha256"`
	Value  json.RawMessage `json:"value"`
}

func sum(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// WriteRecord replaces the file at path as one step.
func WriteRecord[T any](path string, value T) error {
	data, err := json.Marshal(value)
	if err == nil {
		data, err = json.Marshal(envelope{sum(data), data})
	}
	if err != nil {
		return err
	}
	return WriteBytes(path, data)
}

// IsAbsent reports whether an error says that nothing is at a path, and not that it cannot be read.
func IsAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// LoadRecord reports false for a file that is missing or damaged. One that is there and cannot be read is an error.
func LoadRecord[T any](path string) (value T, found bool, err error) {
	data, err := os.ReadFile(path)
	if IsAbsent(err) {
		return value, false, nil
	}
	if err != nil {
		return value, false, err
	}
	value, found = decodeRecord[T](data)
	return value, found, nil
}

func decodeRecord[T any](data []byte) (value T, sound bool) {
	var e envelope
	if json.Unmarshal(data, &e) != nil || e.SHA256 != sum(e.Value) || json.Unmarshal(e.Value, &value) != nil {
		return *new(T), false
	}
	return value, true
}

// ReadRecord is [LoadRecord] for a value that is cheap to make again, so that a file which cannot be read counts as none.
func ReadRecord[T any](path string) (value T, ok bool) {
	value, ok, _ = LoadRecord[T](path)
	return value, ok
}
