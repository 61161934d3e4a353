package loader_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/helm-triage/helm-triage/loader"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

type files = map[string]string

var (
	secret     = snapshot.GroupKind{Kind: "Secret"}
	service    = snapshot.GroupKind{Kind: "Service"}
	deployment = snapshot.GroupKind{Group: "apps", Kind: "Deployment"}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func encode(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// item is an object as kubectl prints it. extra goes below metadata, and may go on to top-level keys.
func item(kind, namespace, name string, extra ...string) string {
	apiVersion := "v1"
	if resource, _ := snapshot.Builtin(strings.ToLower(kind) + "s"); resource.Group != "" {
		apiVersion = resource.Group + "/v1"
	}
	text := fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata:\n  name: %s\n  uid: uid-%s\n", apiVersion, kind, name, name)
	if namespace != "" {
		text += "  namespace: " + namespace + "\n"
	}
	for _, line := range extra {
		text += line + "\n"
	}
	return text
}

func payload(name, status string, number int) string {
	return encode(gzipped(fmt.Sprintf(`{"name":%q,"namespace":"shop","version":%d,"info":{"status":%q,"last_deployed":"2026-01-01T00:00:00Z"},`+
		`"chart":{"metadata":{"name":"api","version":"1.0.0"}},"manifest":"kind: x\n"}`, name, number, status)))
}

func recordWith(name, status string, number int, data string) string {
	return item("Secret", "shop", fmt.Sprintf("sh.helm.release.v1.%s.v%d", name, number), `  resourceVersion: "7"`,
		fmt.Sprintf("  labels:\n    name: %s\n    owner: helm\n    status: %s\n    version: \"%d\"", name, status, number),
		"type: helm.sh/release.v1", "data:\n  release: "+data)
}

func record(name, status string, number int) string {
	return recordWith(name, status, number, encode(payload(name, status, number)))
}

func indent(text, margin string) string {
	return margin + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+margin) + "\n"
}

func typedList(apiVersion, kind string, items ...string) string {
	text := "apiVersion: " + apiVersion + "\nitems:\n"
	if len(items) == 0 {
		text = "apiVersion: " + apiVersion + "\nitems: []\n"
	}
	for _, item := range items {
		text += "-" + indent(item, "  ")[1:]
	}
	return text + "kind: " + kind + "\nmetadata:\n  resourceVersion: \"\"\n"
}

func list(items ...string) string { return typedList("v1", "List", items...) }

func compactJSON(text string) string { return string(must(yaml.YAMLToJSON([]byte(text)))) + "\n" }

func prettyJSON(text string) string {
	var out bytes.Buffer
	must(0, json.Indent(&out, []byte(compactJSON(text)), "", "    "))
	return out.String()
}

func gzipped(text string) string {
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	must(writer.Write([]byte(text)))
	must(0, writer.Close())
	return out.String()
}

func tarred(members files) string {
	var out bytes.Buffer
	writer := tar.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		must(0, writer.WriteHeader(&tar.Header{Name: name, Size: int64(len(members[name]))}))
		must(writer.Write([]byte(members[name])))
	}
	must(0, writer.Close())
	return out.String()
}

func zipped(members files) string {
	var out bytes.Buffer
	writer := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		must(must(writer.Create(name)).Write([]byte(members[name])))
	}
	must(0, writer.Close())
	return out.String()
}

// inFolder makes a folder named "in" in the test's working directory.
func inFolder(t *testing.T, content files) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range content {
		must(0, os.MkdirAll(filepath.Dir(filepath.Join("in", name)), 0o700))
		must(0, os.WriteFile(filepath.Join("in", name), []byte(text), 0o600))
	}
}

func loadWith(t *testing.T, options loader.Options, content files) *snapshot.Snapshot {
	t.Helper()
	inFolder(t, content)
	loaded, err := loader.Load(t.Context(), []string{"in"}, options)
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

func load(t *testing.T, content files) *snapshot.Snapshot {
	t.Helper()
	return loadWith(t, loader.Options{}, content)
}

func objectNames(s *snapshot.Snapshot) (names []string) {
	for _, object := range s.Objects {
		names = append(names, object.Name)
	}
	slices.Sort(names)
	return names
}

func wantObjects(t *testing.T, s *snapshot.Snapshot, names ...string) {
	t.Helper()
	if got := objectNames(s); !slices.Equal(got, names) {
		t.Errorf("objects are %v, want %v; problems: %v", got, names, s.Problems)
	}
}

// wantProblem checks that some problem reads like "FILE:LINE: ...words...".
func wantProblem(t *testing.T, s *snapshot.Snapshot, place, words string) {
	t.Helper()
	if !slices.ContainsFunc(s.Problems, func(p snapshot.Problem) bool { return p.Source.String() == place && strings.Contains(p.Message, words) }) {
		t.Errorf("no problem at %s says %q: %v", place, words, s.Problems)
	}
}

func wantPresence(t *testing.T, s *snapshot.Snapshot, key snapshot.Key, labels snapshot.Pairs, want snapshot.Presence) {
	t.Helper()
	if _, got := s.Lookup(key, labels); got != want {
		t.Errorf("%s: presence %d, want %d", key, got, want)
	}
}
