package dataset

import (
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
)

// smallZstd gives the same bytes as [parquet.Zstd] with one encoder of 8 MiB, where that keeps one of 16 MiB for each CPU.
// The bytes must not change, since a lost file is made again and then checked against its hash.
type smallZstd struct{ compress.Codec }

var pageCodec = smallZstd{&parquet.Zstd}

var pageEncoder = sync.OnceValues(func() (*zstd.Encoder, error) {
	return zstd.NewWriter(nil,
		zstd.WithEncoderConcurrency(1),
		zstd.WithLowerEncoderMem(true),
		zstd.WithZeroFrames(true),
		zstd.WithEncoderCRC(false))
})

func (smallZstd) Encode(dst, page []byte) ([]byte, error) {
	encoder, err := pageEncoder()
	if err != nil {
		return nil, err
	}
	return encoder.EncodeAll(page, dst[:0]), nil
}
