package unpack

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/klauspost/compress/flate"
)

const (
	zipEntryMark = "PK\x03\x04"
	zipEncrypted = 1 << 0
	// zipSizesFollow marks an entry whose sizes come after its data.
	zipSizesFollow = 1 << 3
	maxZipInMemory = 32 << 20
)

func isZip(head []byte) bool { return bytes.HasPrefix(head, []byte(zipEntryMark)) }

func (w *Walker) zip(name string, content io.Reader, file *os.File, depth int) {
	whole, release, err := randomAccess(content, file)
	defer release()
	if err != nil {
		w.Problem(name, err)
	}
	archive, err := zip.NewReader(whole, whole.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		w.Problem(name, errCut)
		w.salvageZip(name, bufio.NewReader(whole), depth)
		return
	}
	for _, entry := range archive.File {
		if err := w.stopped(); err != nil {
			w.Problem(name, err)
			return
		}
		if !entry.Mode().IsRegular() || strings.HasSuffix(entry.Name, `\`) {
			continue
		}
		if err := w.zipEntry(name, entry, depth); err != nil {
			w.Problem(memberName(name, entry.Name), err)
		}
	}
}

func (w *Walker) zipEntry(archive string, entry *zip.File, depth int) error {
	switch size := entry.UncompressedSize64; {
	case entry.Flags&zipEncrypted != 0:
		return errors.New("protected by a password; unpack the archive and name the folder")
	case size > expansionWindow && size/uint64(w.Limits.Expansion) > entry.CompressedSize64:
		return w.Limits.TooCompressed()
	}
	content, err := entry.Open()
	if errors.Is(err, zip.ErrAlgorithm) {
		return errors.New("compressed by a method other than deflate; unpack the archive and name the folder")
	}
	if err != nil {
		return errDamaged
	}
	defer content.Close()
	w.member(archive, entry.Name, w.metered(explained(content), false), depth)
	return nil
}

// salvageZip reads a zip from the front, which is all that is left when its index at the end is lost.
func (w *Walker) salvageZip(archive string, source *bufio.Reader, depth int) {
	for w.stopped() == nil {
		var header struct {
			Mark                                       [4]byte
			Version, Flags, Method, Time, Date         uint16
			Checksum, CompressedSize, UncompressedSize uint32
			NameBytes, ExtraBytes                      uint16
		}
		if binary.Read(source, binary.LittleEndian, &header) != nil || string(header.Mark[:]) != zipEntryMark {
			return
		}
		name := make([]byte, int(header.NameBytes)+int(header.ExtraBytes))
		if _, err := io.ReadFull(source, name); err != nil || header.Flags&zipEncrypted != 0 {
			return
		}
		content := storedEntry(source, int64(header.CompressedSize))
		if header.Method == zip.Deflate {
			// Deflate ends by itself, and takes no more from a bufio.Reader than it needs.
			content = explained(flate.NewReader(source))
		}
		content = w.metered(content, false)
		if member := string(name[:header.NameBytes]); !strings.HasSuffix(member, "/") {
			w.member(archive, member, content, depth)
		}
		if _, err := io.Copy(io.Discard, content); err != nil {
			return
		}
		if header.Flags&zipSizesFollow != 0 {
			next, _ := source.Peek(32)
			_, _ = source.Discard(max(bytes.Index(next, []byte(zipEntryMark)), 0))
		}
	}
}

func storedEntry(source io.Reader, size int64) io.Reader {
	rest := &io.LimitedReader{R: source, N: size}
	return readerFunc(func(buffer []byte) (int, error) {
		n, err := rest.Read(buffer)
		if err != nil && rest.N > 0 {
			err = errCut
		}
		return n, err
	})
}

// randomAccess makes content seekable, since a zip's index is at its end. On an error it still returns what it got.
func randomAccess(content io.Reader, file *os.File) (whole *io.SectionReader, release func(), err error) {
	release = func() {}
	if file != nil {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return io.NewSectionReader(file, 0, info.Size()), release, nil
		}
	}
	start, err := io.ReadAll(io.LimitReader(content, maxZipInMemory))
	whole = io.NewSectionReader(bytes.NewReader(start), 0, int64(len(start)))
	if err != nil || len(start) < maxZipInMemory {
		return whole, release, err
	}
	spool, remove, err := privateFile()
	if err != nil {
		return whole, release, errors.New("too large for memory, and no temporary file can be made: " + cause(err).Error())
	}
	size, err := io.Copy(spool, io.MultiReader(bytes.NewReader(start), content))
	return io.NewSectionReader(spool, 0, size), remove, cause(err)
}

// privateFile opens a file that the system deletes when the process ends, however it ends.
func privateFile() (file *os.File, release func(), err error) {
	folder, err := os.MkdirTemp("", "helm-triage-")
	if err != nil {
		return nil, nil, err
	}
	flags := os.O_RDWR | os.O_CREATE | os.O_EXCL
	if runtime.GOOS == "windows" {
		const deleteOnClose = 0x04000000
		flags |= deleteOnClose
	}
	file, err = os.OpenFile(filepath.Join(folder, "nested.zip"), flags, 0o600)
	_ = os.RemoveAll(folder)
	return file, func() {
		_ = file.Close()
		_ = os.RemoveAll(folder)
	}, err
}
