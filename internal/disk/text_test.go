package disk

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/htmlindex"
	"pgregory.net/rapid"

	"github.com/fixmine/fixmine/internal/testutil"
)

func TestRead(t *testing.T) {
	for name, c := range map[string]struct{ saved, want string }{
		"plain":             {"a\né\n", "a\né\n"},
		"empty":             {"", ""},
		"CRLF":              {"a\r\né\r\n", "a\né\n"},
		"CR":                {"a\ré\r", "a\né\n"},
		"UTF-8 with a mark": {"\xef\xbb\xbfa\né", "a\né"},
		"UTF-16LE":          {"\xff\xfea\x00\r\x00\n\x00\xe9\x00", "a\né"},
		"UTF-16BE":          {"\xfe\xff\x00a\x00\n\x00\xe9", "a\né"},
	} {
		path := filepath.Join(t.TempDir(), "file")
		if err := os.WriteFile(path, []byte(c.saved), 0o644); err != nil {
			t.Fatal(err)
		}
		if got, err := ReadText(path); err != nil || string(got) != c.want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}

func TestReadMissing(t *testing.T) {
	if _, err := ReadText(filepath.Join(t.TempDir(), "none")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v, want fs.ErrNotExist", err)
	}
}

func through(source io.Reader) (string, error) {
	reader, err := NewTextReader(source)
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(reader)
	return string(text), err
}

func TestEncodings(t *testing.T) {
	for _, c := range []struct{ encoding, text string }{
		{"windows-1252", "The invoice for José is too low"},
		{"windows-1252", "It’s “wrong” – by 5 €…"},
		{"windows-1252", "Größe ist falsch, die Übersicht zeigt zu wenig"},
		{"windows-1252", "Le total est très bas, ça coûte 3 m³. ¿Por qué, señor? Così è."},
		{"windows-1251", "Счёт слишком мал. Когда я заказываю два товара, учитывается один."},
		{"shift_jis", "請求書の金額が低すぎます。商品を二つ注文しても、合計には一つ分しか表示されません。"},
		{"gbk", "总额错误,发票金额太低了。我订购两件商品时,只计算了一件。"},
		{"euc-kr", "합계가 틀립니다, 청구서 금액이 너무 낮습니다"},
		{"utf-16le", "The invoice for José is too low"},
		{"utf-16be", "The invoice for José is too low"},
	} {
		encoding, err := htmlindex.Get(c.encoding)
		if err != nil {
			t.Fatal(err)
		}
		for _, rowsBefore := range []int{0, 10_000} {
			want := "id,title,body\n" + strings.Repeat("1,Plain,Nothing but ASCII\n", rowsBefore) + "12,Total," + c.text + "\n"
			saved, err := encoding.NewEncoder().String(want)
			if err != nil {
				t.Fatal(err)
			}
			if got, err := through(strings.NewReader(saved)); err != nil || got != want {
				t.Errorf("%s after %d rows: got %q, %v", c.encoding, rowsBefore, got[max(0, len(got)-80):], err)
			}
		}
	}
}

func TestDoubtfulTextIsRefused(t *testing.T) {
	for name, c := range map[string]struct{ saved, want string }{
		"UTF-8, then Latin-1":   {"José\nJos\xe9\n", "line 2 is not in UTF-8"},
		"Latin-1, then UTF-8":   {"Jos\xe9\nJosé\n", "line 1 is not in UTF-8"},
		"Latin-1 much later":    {"José\n" + strings.Repeat("a", lookahead) + "\nJos\xe9\n", "line 3 is not in UTF-8"},
		"Polish":                {"Kwota jest za ma\xb3a, b\xb3\xb9d w sumie\n", "save it as UTF-8"},
		"Czech":                 {"Sou\xe8et je \x9apatn\xfd, chyb\xed polo\x9eka\n", "save it as UTF-8"},
		"Turkish":               {"Toplam yanl\xfd\xfe, fatura \xe7ok d\xfc\xfe\xfck\n", "save it as UTF-8"},
		"too little Shift-JIS":  {"id,title,body\n12,Total,\x8d\x87\x8cv\x82\xaa\x88\xe1\x82\xa4\n", "save it as UTF-8"},
		"half of a last letter": {"José, Jos\xc3", "line 1 is not in UTF-8"},
	} {
		if _, err := through(strings.NewReader(c.saved)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestUTF8IsNeverMisread(t *testing.T) {
	testutil.CheckProperty(t, 200, func(t *rapid.T) {
		want := "a" + strings.NewReplacer("\r", "", "\x00", "").Replace(rapid.String().Draw(t, "text"))
		saved := strings.ReplaceAll(want, "\n", rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "line end"))
		if got, err := through(iotest.OneByteReader(strings.NewReader(saved))); err != nil || got != want {
			t.Fatalf("got %q, %v", got, err)
		}
	})
	for _, want := range []string{strings.Repeat("語", sampleSize), "é " + strings.Repeat("語", sampleSize)} {
		if got, err := through(strings.NewReader(want)); err != nil || got != want {
			t.Errorf("a word that is longer than the sample was misread: %v", err)
		}
	}
}

func TestLimit(t *testing.T) {
	const limit = 1 << 20
	for _, size := range []int{limit, limit + 1} {
		plain := bytes.Repeat([]byte("a"), size)
		var packed bytes.Buffer
		writer := gzip.NewWriter(&packed)
		if _, err := writer.Write(plain); err != nil {
			t.Fatal(err)
		}
		if err := writer.Close(); err != nil {
			t.Fatal(err)
		}
		for _, saved := range [][]byte{plain, packed.Bytes()} {
			path := filepath.Join(t.TempDir(), "file")
			if err := os.WriteFile(path, saved, 0o644); err != nil {
				t.Fatal(err)
			}
			got, err := ReadLimitedText(path, limit)
			_, refused := errors.AsType[*TooLargeError](err)
			if refused != (size > limit) || !refused && len(got) != size {
				t.Errorf("%d bytes saved as %d: got %d, %v", size, len(saved), len(got), err)
			}
		}
	}
}

func TestFailedReadIsNoEnd(t *testing.T) {
	failure := errors.New("the disk is gone")
	for _, size := range []int{10, blockSize + 10} {
		source := io.MultiReader(strings.NewReader(strings.Repeat("a", size)), iotest.ErrReader(failure))
		if _, err := through(source); !errors.Is(err, failure) {
			t.Errorf("after %d bytes: got %v", size, err)
		}
	}
}
