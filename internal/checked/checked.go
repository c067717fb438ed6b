// Package checked stores a value as JSON with a checksum, so that damage is
// noticed even where it leaves valid JSON.
package checked

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"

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

// Read reports false for a file that is missing or damaged.
func Read[T any](path string) (value T, ok bool) {
	var e envelope
	data, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(data, &e) != nil || e.SHA256 != sum(e.Value) || json.Unmarshal(e.Value, &value) != nil {
		return *new(T), false
	}
	return value, true
}
