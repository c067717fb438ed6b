package dataset

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/parquet-go/parquet-go"
)

func TestPagesHaveTheBytesOfTheLibrarysCodec(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var text []byte
	for len(text) < 20<<20 {
		text = fmt.Appendf(text, `"tests/test_%d.py::test_case[%d]", `, random.IntN(50), random.IntN(100_000))
	}
	// The sizes lie on both sides of a block and of the window, and the last follows a larger page.
	for _, size := range []int{0, 1, 1 << 10, 128 << 10, 300 << 10, 8 << 20, 9 << 20, 20 << 20, 200 << 10} {
		want, err := parquet.Zstd.Encode(nil, text[:size])
		if err != nil {
			t.Fatal(err)
		}
		got, err := pageCodec.Encode(nil, text[:size])
		if err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(got, want) {
			t.Errorf("a page of %d bytes differs: it has %d compressed bytes, and the library's has %d", size, len(got), len(want))
		}
	}
}
