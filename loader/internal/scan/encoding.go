package scan

import (
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrBinary says that a file is not text.
var ErrBinary = errors.New("not text, and not an archive of a known kind (tar, zip, gzip, zstd, xz, bzip2)")

const sniffBytes = 256

// decode sets the window up to deliver UTF-8 with plain line ends, however the text was saved.
func (w *window) decode(source io.Reader) error {
	head := make([]byte, 0, sniffBytes)
	for len(head) < sniffBytes {
		n, err := source.Read(head[len(head):sniffBytes])
		if head = head[:len(head)+n]; err != nil {
			source = failing{err}
			break
		}
	}
	source = io.MultiReader(bytes.NewReader(head), source)
	if order, isUTF16 := utf16Order(head); isUTF16 {
		source = transform.NewReader(source, unicode.UTF16(order, unicode.UseBOM).NewDecoder())
	} else if bytes.IndexByte(head, 0) >= 0 {
		return ErrBinary
	}
	*w = window{source: &terminalFilter{source: source}, buffer: w.buffer[:0], line: 1}
	return nil
}

type failing struct{ err error }

func (f failing) Read([]byte) (int, error) { return 0, f.err }

func utf16Order(head []byte) (unicode.Endianness, bool) {
	ascii := func(at int) bool { return head[at] >= '\t' && head[at] < 0x7f }
	switch {
	case len(head) < 4:
	case head[0] == 0xff && head[1] == 0xfe, ascii(0) && head[1] == 0 && ascii(2) && head[3] == 0:
		return unicode.LittleEndian, true
	case head[0] == 0xfe && head[1] == 0xff, head[0] == 0 && ascii(1) && head[2] == 0 && ascii(3):
		return unicode.BigEndian, true
	}
	return unicode.LittleEndian, false
}

// terminalFilter turns every kind of line end into "\n" and drops colour codes. Neither can stand
// unescaped in a JSON string or in what kubectl prints, so no data is lost.
type terminalFilter struct {
	source io.Reader
	state  filterState
}

type filterState int

const (
	inText filterState = iota
	afterReturn
	afterEscape
	inControlSequence
	inTitle
)

const escape, bell = 0x1b, 0x07

func (f *terminalFilter) Read(buffer []byte) (int, error) {
	n, err := f.source.Read(buffer)
	chunk := buffer[:n]
	if f.state == inText && bytes.IndexByte(chunk, '\r') < 0 && bytes.IndexByte(chunk, escape) < 0 {
		return n, err
	}
	kept := chunk[:0]
	for _, c := range chunk {
		if c, keep := f.step(c); keep {
			kept = append(kept, c)
		}
	}
	return len(kept), err
}

func (f *terminalFilter) step(c byte) (byte, bool) {
	previous := f.state
	f.state = inText
	switch {
	case c == '\r':
		f.state = afterReturn
		return '\n', previous != afterReturn
	case c == '\n':
		return c, previous != afterReturn
	case c == escape:
		f.state = afterEscape
	case previous == afterEscape && c == '[', previous == inControlSequence && c < '@':
		f.state = inControlSequence
	case previous == afterEscape && c == ']', previous == inTitle && c != bell:
		f.state = inTitle
	}
	return c, previous <= afterReturn && c != escape
}
