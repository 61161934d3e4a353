package unpack

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"context"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/helm-triage/helm-triage/loader/internal/limit"
)

type codec func(io.Reader) (io.ReadCloser, error)

// maxZstdWindow is what the zstd command accepts without --long.
const maxZstdWindow = 128 << 20

func codecFor(head []byte) codec {
	switch {
	case bytes.HasPrefix(head, []byte("\x1f\x8b\x08")):
		return func(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) }
	case bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")), bytes.HasPrefix(head, []byte("\x50\x2a\x4d\x18")):
		return func(r io.Reader) (io.ReadCloser, error) {
			decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxZstdWindow))
			if err != nil {
				return nil, err
			}
			return decoder.IOReadCloser(), nil
		}
	case bytes.HasPrefix(head, []byte("\xfd7zXZ\x00")):
		return func(r io.Reader) (io.ReadCloser, error) {
			decoder, err := xz.NewReader(bufio.NewReader(r))
			return io.NopCloser(decoder), err
		}
	case len(head) > 10 && bytes.HasPrefix(head, []byte("BZh")) && bytes.HasPrefix(head[4:], []byte("1AY&SY")):
		return func(r io.Reader) (io.ReadCloser, error) { return io.NopCloser(bzip2.NewReader(r)), nil }
	}
	return nil
}

// expansionWindow is the stretch of output over which expansion is measured. Measuring each stretch
// by itself keeps a bomb from hiding behind the ordinary data before it.
const expansionWindow = 64 << 20

func (w *Walker) decompress(open codec, source io.Reader) (content io.Reader, release func(), err error) {
	var in, out int64
	decoder, err := open(readerFunc(func(buffer []byte) (int, error) {
		n, err := source.Read(buffer)
		in += int64(n)
		return n, err
	}))
	if err != nil {
		return nil, nil, damage(err)
	}
	return w.metered(readerFunc(func(buffer []byte) (int, error) {
		if out > expansionWindow {
			if out/w.Limits.Expansion > in {
				return 0, w.Limits.TooCompressed()
			}
			in, out = 0, 0
		}
		n, err := decoder.Read(buffer)
		out += int64(n)
		return n, damage(err)
	}), false), func() { _ = decoder.Close() }, nil
}

var (
	errCut     = errors.New("cut short, as by an interrupted download; what came before the cut was read")
	errDamaged = errors.New("the compressed data is damaged; what came before the damage was read")
)

// explained passes a decoder's errors through damage.
func explained(decoder io.Reader) io.Reader {
	return readerFunc(func(buffer []byte) (int, error) {
		n, err := decoder.Read(buffer)
		return n, damage(err)
	})
}

// damage puts a decoder's error in words that a user can act on.
func damage(err error) error {
	_, isRefusal := errors.AsType[*limit.Error](err)
	switch {
	case err == nil || err == io.EOF || isRefusal || errors.Is(err, context.Canceled): //nolint:errorlint // readers return io.EOF itself
		return err
	case errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, errCut):
		return errCut
	}
	return errDamaged
}
