package unpack

import (
	"archive/tar"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
)

const tarBlock = 512

func isTar(head []byte) bool { return len(head) == tarBlock && string(head[257:262]) == "ustar" }

func (w *Walker) tar(name string, content io.Reader, depth int) {
	archive, last := tar.NewReader(content), name
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			if err = damage(err); errors.Is(err, errCut) {
				last = name
			}
			w.Problem(last, err)
			return
		}
		switch header.Typeflag {
		case tar.TypeReg:
			last = w.member(name, header.Name, explained(archive), depth)
		case tar.TypeChar, tar.TypeBlock, tar.TypeFifo:
			w.Problem(memberName(name, header.Name), errNotAFile)
		}
	}
}

func memberName(archive, member string) string {
	return archive + path.Clean("/"+strings.ReplaceAll(member, `\`, "/"))
}

// member reads one file of an archive and returns its name.
func (w *Walker) member(archive, member string, content io.Reader, depth int) string {
	name := memberName(archive, member)
	if path.IsAbs(member) || slices.Contains(strings.Split(member, "/"), "..") {
		w.Problem(name, errors.New("its path leads out of the archive, so do not unpack the archive by hand; it was read all the same"))
	}
	if !isLitter(name) {
		w.stream(name, content, nil, depth)
	}
	return name
}
