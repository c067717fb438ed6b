package diff

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fixmine/fixmine/internal/git"
)

// asText returns one file's patch as valid UTF-8 without NUL, turning its hunks
// into a binary one where they are not. git cannot be asked to: it looks only
// for NUL, only in the first 8000 bytes, and ignores attributes on links.
func asText(objects *git.Objects, section []byte, before, after Side) (string, error) {
	if utf8.Valid(section) && !slices.Contains(section, 0) {
		return string(section), nil
	}
	// The header is ASCII, since git quotes other bytes in paths.
	header, _, _ := bytes.Cut(section, []byte("\n--- "))
	var patch strings.Builder
	fmt.Fprintf(&patch, "%s\nGIT binary patch\n", header)
	for _, side := range []Side{after, before} {
		var data []byte
		if side.isBlob() {
			var err error
			if _, data, err = objects.Read(side.ID); err != nil {
				return "", err
			}
		}
		writeLiteral(&patch, data)
	}
	return patch.String(), nil
}

const (
	base85 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"
	// lengths spells how many bytes, from 1, a line holds.
	lengths = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
)

// writeLiteral writes a hunk that holds all of data: deflated, in git's base 85.
func writeLiteral(patch *strings.Builder, data []byte) {
	var deflated bytes.Buffer
	w := zlib.NewWriter(&deflated)
	_, _ = w.Write(data) // A buffer takes all.
	_ = w.Close()
	fmt.Fprintf(patch, "literal %d\n", len(data))
	for line := range slices.Chunk(deflated.Bytes(), len(lengths)) {
		patch.WriteByte(lengths[len(line)-1])
		for group := range slices.Chunk(line, 4) {
			var padded [4]byte
			copy(padded[:], group)
			n := binary.BigEndian.Uint32(padded[:])
			for place := uint32(85 * 85 * 85 * 85); place > 0; place /= 85 {
				patch.WriteByte(base85[n/place%85])
			}
		}
		patch.WriteByte('\n')
	}
	patch.WriteByte('\n')
}
