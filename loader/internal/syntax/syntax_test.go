package syntax

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/helm-triage/helm-triage/loader/internal/limit"
)

func newTree() *Tree { return &Tree{Limits: limit.Set{}.OrDefault()} }

var fastDocuments = []string{
	"a: 1\nb:\n- x\n- w: 2\n  z: [1, 'two', \"3\", {k: v}]\nc: {}\n",
	"# comment\n  a:   b c  # trailing\n\n  d:\n    - - 1\n      - 2\n    -\n    - e\n",
	"a: one\n  two\n\n  three\nb: 'it''s\n\n  long'\nc: \"x\\\n  \\ y\\n\\u00e9\\x41\"\n",
	"a: |\n  x\n\n    y\n  # kept\n\nb: |-\n  z\nc: |+\n  z\n\nd: >\n  p\n  q\n\n  r\n   s\ne: |2\n    t\nf: |\n",
	"yes_: yes\nnum: 0x1F\noct: 017\nf: 1.5e3\nv: 1.2.3\nt: 2026-01-02T03:04:05Z\nnil: ~\nurl: http://a/#b\n\"q\": -1\n",
	"f:metadata:\n  .: {}\n  k:{\"name\":\"a\"}: {}\ngreeting: Grüße\n",
	"listen: :8080\ncommand: [\n  \"sh\", -c,\n  x\n  ]\n",
}

// viaJSON gives numbers one type, so that values from different parsers compare.
func viaJSON(t testing.TB, value any) (normal any) {
	t.Helper()
	text, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(text, &normal)
	}
	if err != nil {
		t.Fatal(err)
	}
	return normal
}

func agreesWithLibrary(t testing.TB, text string) (tookFastPath bool) {
	t.Helper()
	tree := newTree()
	if !tree.parseFastYAML([]byte(text)) {
		return false
	}
	var want any
	converted, err := yaml.YAMLToJSON([]byte(text))
	if err != nil || json.Unmarshal(converted, &want) != nil {
		t.Fatalf("accepted %q, which the library refuses: %v", text, err)
	}
	if diff := cmp.Diff(want, viaJSON(t, tree.Root().Value())); diff != "" {
		t.Fatalf("%q (-library +fast):\n%s", text, diff)
	}
	return true
}

func TestCommonYAMLTakesTheFastPath(t *testing.T) {
	for _, text := range fastDocuments {
		if !agreesWithLibrary(t, text) {
			t.Errorf("fell back on %q", text)
		}
	}
}

var fragments = []string{
	"\n", "\n", "\n  ", "\n  ", "\n    ", "\n ", " ", "a: ", "b:", "c: ", "- ", "-", "x", "y z", "1", "0.5", "1e3", "_", "null", "no",
	"'", "\"", "\\", "#", " #", "|", "|-", "|+", ">", "|1", "[", "]", "{", "}", ", ", ":", "?", "&", "*", "<<", "---", ".", "é",
}

func TestFastPathAgreesWithLibraryOnRandomText(t *testing.T) {
	random, accepted := rand.New(rand.NewPCG(1, 2)), 0
	for range 60_000 {
		text := "k: "
		for range 1 + random.IntN(9) {
			text += fragments[random.IntN(len(fragments))]
		}
		if agreesWithLibrary(t, text+"\n") {
			accepted++
		}
	}
	if accepted < 10_000 {
		t.Errorf("only %d documents took the fast path", accepted)
	}
}

func FuzzYAML(f *testing.F) {
	for _, text := range fastDocuments {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { agreesWithLibrary(t, text) })
}

func FuzzJSON(f *testing.F) {
	for _, text := range []string{
		`{"a":[1,-2.5e3,true,null,"x\n\u00e9\ud83d\ude00\ud83d"],"b":{}}`, `[1,]`, `{"a" 1}`, `01`, "\"a long string with a\ttab\"", `"!!!!!!!!  ####"`,
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		tree := newTree()
		err := tree.ParseJSON([]byte(text))
		if errors.As(err, new(*limit.Error)) {
			return
		}
		if (err == nil) != json.Valid([]byte(text)) {
			t.Fatalf("%q: got %v, but encoding/json disagrees", text, err)
		}
		var want any
		if utf8.ValidString(text) && json.Unmarshal([]byte(text), &want) == nil {
			if diff := cmp.Diff(want, viaJSON(t, tree.Root().Value())); diff != "" {
				t.Fatalf("%q:\n%s", text, diff)
			}
		}
	})
}

func TestEveryByteIsJudgedAtEveryPlaceOfALongLine(t *testing.T) {
	for c := range 256 {
		for at := range 40 {
			text := []byte(strings.Repeat("x", 70))
			text[at] = byte(c)
			if got, want := isOrdinaryText(text), c >= ' ' && c < 0x7f || c == '\n'; got != want {
				t.Fatalf("byte %#x at %d: ordinary is %t", c, at, got)
			}
			if got, want := nextStringStop(text, 0) == at, c < ' ' || c == '"' || c == '\\'; got != want {
				t.Fatalf("byte %#x at %d: stop is %t", c, at, got)
			}
		}
	}
}

func TestOtherYAMLGoesThroughTheLibrary(t *testing.T) {
	tree := newTree()
	if err := tree.ParseYAML([]byte("a: &x {b: [1,\n  2]}\nc: *x\n")); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]any{int64(1), int64(2)}, tree.Root().Get("c", "b").Value()); diff != "" {
		t.Error(diff)
	}
}

func TestRefusalsNameTheCauseAndNeverQuoteTheInput(t *testing.T) {
	laughs := "a0: &a0 hunter2\n"
	for level := 'a'; level < 'l'; level++ {
		previous := "*" + string(level) + "0, "
		laughs += string(level+1) + ": &" + string(level+1) + "0 [" + strings.Repeat(previous, 10) + "]\n"
	}
	for text, want := range map[string]string{
		laughs: "--max-object-size",
		"a: " + strings.Repeat("[", 2000) + strings.Repeat("]", 2000) + "\n": "--max-nesting",
		"a: " + strings.Repeat("[", 20000) + "\n":                            "--max-nesting",
		"a: *hunter2\n": "not valid YAML",
	} {
		err := newTree().ParseYAML([]byte(text))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.30q: got %v, want %q", text, err, want)
		}
	}
}

func TestLineOf(t *testing.T) {
	tree := newTree()
	if err := tree.ParseYAML([]byte("a: 1\nb:\n- c: 1\n- d: 1\n  e: 2\n")); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]int{"a": 0, "b": 1, "b.1": 3, "b.1.e": 4, "b.1.absent": 3} {
		if got := tree.LineOf(strings.Split(path, ".")); got != want {
			t.Errorf("%s: line %d, want %d", path, got, want)
		}
	}
}
