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

// WriteRecord atomically stores value as JSON with a checksum, which shows even damage that leaves valid JSON.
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

// IsAbsent reports whether err means that a path does not exist, as opposed to being unreadable.
func IsAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// ReadRecord reads what [WriteRecord] wrote. A file that is missing or damaged is not found.
// A file that exists but cannot be read is an error, which a caller may ignore if the value is cheap to make again.
func ReadRecord[T any](path string) (value T, found bool, err error) {
	data, err := os.ReadFile(path)
	if IsAbsent(err) {
		return value, false, nil
	}
	if err != nil {
		return value, false, err
	}
	var stored envelope
	var decoded T
	intact := json.Unmarshal(data, &stored) == nil && stored.SHA256 == sum(stored.Value)
	if intact && json.Unmarshal(stored.Value, &decoded) == nil {
		return decoded, true, nil
	}
	return value, false, nil
}
