package seal

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/hash"
	gitbinary "github.com/go-git/go-git/v5/utils/binary"
)

// encoder writes a git pack, one object at a time. go-git's own encoder has
// one level of compression, and picks delta bases by size with every candidate
// in memory; here the caller, who knows the paths, picks them.
type encoder struct {
	out     io.Writer
	sum     hash.Hash
	zip     *zlib.Writer
	entry   bytes.Buffer
	size    int64
	offsets map[plumbing.Hash]int64
	index   idxfile.Writer
}

func newEncoder(w io.Writer, objects, level int) (*encoder, error) {
	e := &encoder{sum: hash.New(hash.CryptoType), offsets: make(map[plumbing.Hash]int64, objects)}
	e.out = io.MultiWriter(w, e.sum)
	var err error
	if e.zip, err = zlib.NewWriterLevel(nil, level); err != nil {
		return nil, err
	}
	header := binary.BigEndian.AppendUint32([]byte("PACK"), packfile.VersionSupported)
	return e, e.write(binary.BigEndian.AppendUint32(header, uint32(objects)))
}

// whole adds an object.
func (e *encoder) whole(id plumbing.Hash, kind plumbing.ObjectType, data []byte) error {
	e.begin(kind, len(data))
	return e.end(id, data)
}

// delta adds an object as the difference from base, which is in the pack already.
func (e *encoder) delta(id, base plumbing.Hash, delta []byte) error {
	e.begin(plumbing.OFSDeltaObject, len(delta))
	if err := gitbinary.WriteVariableWidthInt(&e.entry, e.size-e.offsets[base]); err != nil {
		return err
	}
	return e.end(id, delta)
}

// begin starts an entry: three bits of type, then the size, low bits first.
func (e *encoder) begin(kind plumbing.ObjectType, size int) {
	e.entry.Reset()
	next := byte(kind)<<4 | byte(size&0x0f)
	for size >>= 4; size > 0; size >>= 7 {
		e.entry.WriteByte(next | 0x80)
		next = byte(size & 0x7f)
	}
	e.entry.WriteByte(next)
}

func (e *encoder) end(id plumbing.Hash, data []byte) error {
	e.zip.Reset(&e.entry)
	_, err := e.zip.Write(data)
	if err := errors.Join(err, e.zip.Close()); err != nil {
		return err
	}
	e.offsets[id] = e.size
	e.index.Add(id, uint64(e.size), crc32.ChecksumIEEE(e.entry.Bytes()))
	return e.write(e.entry.Bytes())
}

func (e *encoder) write(data []byte) error {
	n, err := e.out.Write(data)
	e.size += int64(n)
	return err
}

// finish ends the pack with its checksum, which it returns.
func (e *encoder) finish() (plumbing.Hash, error) {
	checksum := plumbing.Hash(e.sum.Sum(nil))
	return checksum, errors.Join(e.write(checksum[:]), e.index.OnFooter(checksum))
}

// encodeIndex gives the contents of the .idx file of a finished pack.
func encodeIndex(w *idxfile.Writer) (string, error) {
	index, err := w.Index()
	if err != nil {
		return "", err
	}
	var encoded bytes.Buffer
	_, err = idxfile.NewEncoder(&encoded).Encode(index)
	return encoded.String(), err
}
