package extract

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/helm-triage/helm-triage/analyzer/internal/shell"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

const folder, noteName = "helm-triage-extract/", "helm-triage-note.yaml"

// Tally says what was written.
type Tally struct {
	Releases []string
	// Objects counts by kind, without the records. Bystanders are those that belong to none of the releases.
	Objects, Bystanders        map[string]int
	Records, LogLines, Secrets int
}

// Write writes the piece as a gzipped tar archive. The same piece always gives the same bytes.
func (p *Piece) Write(w io.Writer) (Tally, error) {
	kept := p.contents()
	m := newMasker(p, kept)
	n, files, counts := m.note(kept), map[string][]string{}, map[string]int{}
	tally := Tally{Objects: map[string]int{}, Bystanders: map[string]int{}, Records: len(kept.Revisions), LogLines: len(kept.Logs)}
	// Documents rather than Lists: without the note, they then prove nothing absent.
	add := func(kind, namespace string, body map[string]any) {
		name := kind + "/" + shell.FileName(cmp.Or(namespace, "_cluster"), ".yaml")
		files[name] = append(files[name], "---\n"+m.yaml(body))
		counts[name]++
	}
	isRecord := map[snapshot.Key]bool{}
	for _, revision := range kept.Revisions {
		isRecord[revision.Record.Key] = true
		if revision.Record.Content == nil {
			n.Revisions = append(n.Revisions, m.bareRevision(revision))
		} else {
			add("records", revision.Record.Namespace, m.record(revision))
		}
	}
	for _, object := range only(kept.Objects, func(object *snapshot.Object) bool { return !isRecord[object.Key] }) {
		add("objects", object.Namespace, m.object(object))
		if tally.Objects[object.Kind]++; p.bystanders[object.Key] {
			tally.Bystanders[object.Kind]++
		}
	}
	for _, line := range kept.Logs {
		files[logFile(line)] = append(files[logFile(line)], m.logLines(line))
	}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		n.Holds = append(n.Holds, heldFile{name, counts[name]})
	}
	files[noteName] = []string{m.yaml(n)}
	for _, release := range p.Releases {
		if slices.Contains(p.releases, release) || slices.ContainsFunc(release.Revisions, p.holds) {
			tally.Releases = append(tally.Releases, release.String())
		}
	}
	tally.Secrets = m.standIns.Count()
	if m.err != nil {
		return Tally{}, m.err
	}
	return tally, writeArchive(w, files, p.Now)
}

func writeArchive(w io.Writer, files map[string][]string, moment time.Time) error {
	if moment.Unix() < 0 {
		moment = time.Unix(0, 0)
	}
	compressor := gzip.NewWriter(w)
	archive := tar.NewWriter(compressor)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		text := strings.Join(files[name], "")
		if err := archive.WriteHeader(&tar.Header{Name: folder + name, Mode: 0o644, Size: int64(len(text)), ModTime: moment}); err != nil {
			return err
		}
		if _, err := io.WriteString(archive, text); err != nil {
			return err
		}
	}
	return cmp.Or(archive.Close(), compressor.Close())
}
