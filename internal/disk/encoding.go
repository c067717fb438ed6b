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
	// lookahead is how many bytes are searched for a sample, starting where the ASCII ends.
	lookahead  = 8 << 20
	sampleSize = 64 << 10
	// Below minConfidence, the detector's answers are more often wrong than right.
	minConfidence = 0.4
)

var errEncoding = errors.New("it is not in UTF-8, and its encoding is unclear; save it as UTF-8")

// NewTextReader returns the text of source as UTF-8, with LF line ends and no byte order mark.
// Valid UTF-8 is never taken for another encoding. A read fails if the encoding is in doubt,
// or if the text starts in UTF-8 and continues in another encoding.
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

// decoder passes ASCII through, and detects the encoding at the first other byte, however late that comes.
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
		// The detector's model of Turkish fits any Latin text, and scores above Windows-1252 on German.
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

// isMisreadLatin reports whether the detector has taken Central European or Turkish text for Western text.
// It does that because it knows no other Latin code page.
func isMisreadLatin(sample []byte, name string) bool {
	if name != consts.Windows1252 && name != consts.ISO88591 && name != consts.MacRoman {
		return false
	}
	western, err := charmap.Windows1252.NewDecoder().Bytes(sample)
	return err != nil || notWestern.Match(western)
}

// labels maps the detector's names for encodings to the standard ones, where they differ.
var labels = map[string]string{consts.CP932: "windows-31j", consts.CP949: "windows-949"}

func decode(source io.Reader, name string) (io.Reader, error) {
	found, err := htmlindex.Get(cmp.Or(labels[name], name))
	if err != nil {
		return nil, errEncoding
	}
	return transform.NewReader(source, found.NewDecoder()), nil
}

// sampleOf leaves out the middle of long stretches of ASCII, which say nothing of the encoding.
func sampleOf(window []byte) []byte {
	const context = 32
	var sample []byte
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

// holdsUTF8 reports whether at least a quarter of the sample's non-ASCII words are UTF-8. Other
// encodings form valid UTF-8 only by chance, and decoding with one of them would garble those words.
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
		err = fmt.Errorf("line %d is not in UTF-8, as the rest is; fix it, or save all of the file as UTF-8", l.count+1)
	}
	return len(kept), err
}
