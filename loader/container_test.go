package loader_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/helm-triage/helm-triage/loader"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

func compressed[W io.WriteCloser](text string, open func(io.Writer) (W, error)) string {
	var out bytes.Buffer
	writer := must(open(&out))
	must(io.WriteString(writer, text))
	must(0, writer.Close())
	return out.String()
}

func zstdOf(text string) string {
	return compressed(text, func(w io.Writer) (*zstd.Encoder, error) { return zstd.NewWriter(w) })
}

func noise(size int) string {
	data := make([]byte, size)
	must(rand.NewChaCha8([32]byte{}).Read(data))
	return string(data)
}

func TestContainersAreFoundByContentAndNest(t *testing.T) {
	named := func(name string) string { return item("Service", "shop", name) }
	s := load(t, files{
		"bzip2": string(must(os.ReadFile("testdata/service.yaml.bz2"))),
		"outer.yaml": zipped(files{
			`dir\inner`:          gzipped(tarred(files{"./a/b.txt": compressed(named("xz"), xz.NewWriter), "a/c": zstdOf(zipped(files{"d": named("zip")}))})),
			"__MACOSX/._x.yaml":  "\x00\x05\x16\x07",
			"dir/.DS_Store":      "\x00\x00",
			"dir/screenshot.png": "\x89PNG\x00",
		}),
		"joined": gzipped(named("first")) + gzipped(named("second")),
	})
	wantObjects(t, s, "bzip2", "first", "second", "xz", "zip")
	if source := s.Object(service.In("shop", "zip")).Source.String(); source != "in/outer.yaml/dir/inner/a/c/d:1" || len(s.Problems) > 0 {
		t.Errorf("source %s, problems %v", source, s.Problems)
	}
}

func TestACutArchiveGivesWhatItHolds(t *testing.T) {
	members := files{"a.yaml": list(item("Service", "shop", "a")), "b.yaml": list(item("Deployment", "shop", "b", "spec: "+encode(noise(400_000))))}
	for name, archive := range map[string]string{
		"tar": tarred(members), "tar.gz": gzipped(tarred(members)), "tar.zst": zstdOf(tarred(members)), "zip": zipped(members),
		"tar.xz": compressed(tarred(members), xz.NewWriter),
	} {
		t.Run(name, func(t *testing.T) {
			s := load(t, files{"cut": archive[:len(archive)*2/3]})
			wantObjects(t, s, "a")
			wantProblem(t, s, "in/cut", "cut short")
			wantPresence(t, s, service.In("shop", "x"), nil, snapshot.LikelyAbsent)
			wantPresence(t, s, deployment.In("shop", "b"), nil, snapshot.Unknown)
		})
	}
}

func TestEachLimitRefusesItsPartAndNamesItsFlag(t *testing.T) {
	good := item("Service", "shop", "good")
	for flag, test := range map[string]struct {
		options    loader.Options
		bad, place string
	}{
		"--max-object-size":   {loader.Options{MaxObjectBytes: 500}, list(item("Service", "shop", "big", "spec: "+strings.Repeat("x", 600))), "in/z:3"},
		"--max-nesting":       {loader.Options{MaxNesting: 4}, item("Service", "shop", "deep", "spec: [[[[[]]]]]"), "in/z:1"},
		"--max-archive-depth": {loader.Options{MaxArchiveDepth: 2}, tarred(files{"1": zipped(files{"2": tarred(files{"3": good})})}), "in/z/1/2"},
		"--max-expansion":     {loader.Options{MaxExpansion: 100}, strings.Repeat(gzipped(strings.Repeat("x", 1<<20)), 70), "in/z"},
		"--max-total-size":    {loader.Options{MaxTotalBytes: 100_000}, gzipped(strings.Repeat("text\n", 200_000)), "in/z"},
	} {
		t.Run(flag, func(t *testing.T) {
			s := loadWith(t, test.options, files{"a": good, "z": test.bad})
			wantObjects(t, s, "good")
			wantProblem(t, s, test.place, flag)
		})
	}
}

func TestALargeNestedZipLeavesNoFileBehind(t *testing.T) {
	scratch := t.TempDir()
	archive := tarred(files{"inner.zip": zipped(files{"big.bin": "\x00" + noise(33<<20), "z.yaml": item("Service", "shop", "a")})})
	t.Setenv("TMPDIR", scratch)
	var during []os.DirEntry
	s, err := loader.Load(t.Context(), []string{"-"}, loader.Options{Stdin: strings.NewReader(archive), Progress: func(done, _ int64) {
		if done > 33<<20 {
			during = must(os.ReadDir(scratch))
		}
	}})
	// Empty even while it is being written, so that an interrupt has nothing to clean up.
	if wantObjects(t, must(s, err), "a"); during == nil || len(during) > 0 {
		t.Errorf("temporary files while reading: %v", during)
	}
}

func TestLinksAreNotFollowedOutOfAFolder(t *testing.T) {
	inFolder(t, files{"a.yaml": item("Service", "shop", "a"), "../outside.yaml": item("Service", "shop", "outside")})
	if errors.Join(os.Symlink("../outside.yaml", "in/out.yaml"), os.Symlink("a.yaml", "in/same.yaml"), os.Symlink("loop", "in/loop")) != nil {
		t.Skip("no symbolic links here")
	}
	s := must(loader.Load(t.Context(), []string{"in", "missing.yaml"}, loader.Options{}))
	wantObjects(t, s, "a")
	wantProblem(t, s, "in/out.yaml", "not followed")
	wantProblem(t, s, "missing.yaml", "no such file")
}

func TestLoadStopsWhenTheContextEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	options := loader.Options{Stdin: strings.NewReader(strings.Repeat(configMap, 10_000)), Progress: func(int64, int64) { cancel() }}
	if _, err := loader.Load(ctx, []string{"-"}, options); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
