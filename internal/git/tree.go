package git

import (
	"bytes"
	"encoding/hex"
	"strings"
)

// ParseTree lists the entries of a tree object, directories included. Each is "MODE NAME", a NUL, and a raw SHA-1.
func ParseTree(tree []byte) []Entry {
	const idBytes = 20
	var entries []Entry
	for {
		head, rest, _ := bytes.Cut(tree, []byte{0})
		if len(rest) < idBytes {
			return entries
		}
		mode, name, _ := strings.Cut(string(head), " ")
		entries = append(entries, Entry{Mode: mode, ID: hex.EncodeToString(rest[:idBytes]), Path: name})
		tree = rest[idBytes:]
	}
}
