package disk

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/wlynxg/chardet"
	"github.com/wlynxg/chardet/consts"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	blockSize = 32 << 10
	// lookahead is how much is searched for a sample, from the first byte that is not ASCII.
	lookahead  = 8 << 20
	sampleSize = 64 << 10
	// Below minConfidence, the detector's answers are more often wrong than right.
	minConfidence = 0.4
)

var errEncoding = errors.New("it is not in UTF-8, and its encoding cannot be told; save it as UTF-8")

// NewTextReader returns the text of source as UTF-8, with LF line ends and no byte
// order mark. UTF-8 is never taken for anything else. Text whose encoding cannot
// be told, or that starts in UTF-8 and goes on in another, makes a read fail.
func NewTextReader(source io.Reader) (io.Reader, error) {
	unmarked := bufio.NewReaderSize(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), blockSize)
	start, err := unmarked.Peek(blockSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	var text io.Reader = &decoder{source: unmarked}
	if bytes.IndexByte(start, 0) >= 0 { // UTF-16 without a mark can pass for ASCII.
		name := chardet.Detect(start).Charset
		if name == consts.UTF16Le || name == consts.UTF16Be {
			text, err = decode(unmarked, name)
			if err != nil {
				return nil, err
			}
		}
	}
	return &lines{source: text}, nil
}

// decoder passes ASCII on, and chooses the encoding where that ends, however late.
type decoder struct {
	source *bufio.Reader
	rest   io.Reader
}

func (d *decoder) Read(p []byte) (int, error) {
	if d.rest != nil {
		return d.rest.Read(p)
	}
	block, err := d.source.Peek(min(len(p), blockSize))
	if len(block) == 0 {
		return 0, err
	}
	if !slices.ContainsFunc(block, isHigh) {
		return d.source.Read(p[:len(block)])
	}
	d.rest, err = detect(d.source)
	if err != nil {
		return 0, err
	}
	return d.rest.Read(p)
}

func isHigh(b byte) bool { return b >= utf8.RuneSelf }

func detect(source io.Reader) (io.Reader, error) {
	window, err := io.ReadAll(io.LimitReader(source, lookahead))
	if err != nil {
		return nil, err
	}
	whole := io.MultiReader(bytes.NewReader(window), source)
	sample := sampleOf(window)
	if holdsUTF8(sample) {
		return transform.NewReader(whole, encoding.UTF8Validator), nil
	}
	for _, guess := range chardet.DetectAll(sample) {
		// The model of Turkish fits any text in Latin letters, and outbids Windows-1252 on German.
		if guess.Confidence < minConfidence || guess.Language == consts.Turkish {
			continue
		}
		if isMisreadLatin(sample, guess.Charset) {
			break
		}
		return decode(whole, guess.Charset)
	}
	return nil, errEncoding
}

// notWestern matches what Polish, Czech, Slovak, Romanian and Turkish letters become in Windows-1252.
var notWestern = regexp.MustCompile(`[ðþýÐÞÝ]|[a-z][³¹¿¾Ÿìº][a-z]`)

// isMisreadLatin is needed since the detector knows no other code page for Latin letters than the western one.
func isMisreadLatin(sample []byte, name string) bool {
	if name != consts.Windows1252 && name != consts.ISO88591 && name != consts.MacRoman {
		return false
	}
	western, err := charmap.Windows1252.NewDecoder().Bytes(sample)
	return err != nil || notWestern.Match(western)
}

// labels holds the standard names of the encodings that the detector calls otherwise.
var labels = map[string]string{consts.CP932: "windows-31j", consts.CP949: "windows-949"}

func decode(source io.Reader, name string) (io.Reader, error) {
	found, err := htmlindex.Get(cmp.Or(labels[name], name))
	if err != nil {
		return nil, errEncoding
	}
	return transform.NewReader(source, found.NewDecoder()), nil
}

// sampleOf leaves out the middle of long stretches of ASCII, which say nothing of the encoding.
func sampleOf(window []byte) (sample []byte) {
	const context = 32
	for len(window) > 0 && len(sample) < sampleSize {
		plain := slices.IndexFunc(window, isHigh)
		if plain < 0 {
			return append(sample, window[:min(len(window), context)]...)
		}
		if plain > 2*context {
			sample = append(sample, window[:context]...)
			window = window[plain-context:]
			plain = context
		}
		sample = append(sample, window[:plain+1]...)
		window = window[plain+1:]
	}
	return sample
}

// holdsUTF8 reports whether the sample is UTF-8, in whole or in good part. Other
// encodings form its sequences only by chance, and would garble that part.
func holdsUTF8(sample []byte) bool {
	var words, valid int
	for word := range bytes.FieldsFuncSeq(sample, func(r rune) bool { return r < utf8.RuneSelf }) {
		words++
		// A word as long as the sample may be cut in the middle of a character.
		cut := len(word) > sampleSize/2 && len(word)-len(bytes.ToValidUTF8(word, nil)) < utf8.UTFMax
		if cut || utf8.Valid(word) {
			valid++
		}
	}
	return 4*valid >= words
}

// lines turns CRLF and CR into LF, and says on which line the decoding failed.
type lines struct {
	source  io.Reader
	count   int
	afterCR bool
}

func (l *lines) Read(p []byte) (int, error) {
	n, err := l.source.Read(p)
	kept := p[:0]
	for _, b := range p[:n] {
		endsCRLF := l.afterCR && b == '\n'
		l.afterCR = b == '\r'
		switch {
		case endsCRLF:
		case b == '\r' || b == '\n':
			kept = append(kept, '\n')
			l.count++
		default:
			kept = append(kept, b)
		}
	}
	if errors.Is(err, encoding.ErrInvalidUTF8) {
		err = fmt.Errorf("line %d is not in UTF-8, as the rest is; mend it, or save all of the file as UTF-8", l.count+1)
	}
	return len(kept), err
}
