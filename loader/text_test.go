package loader_test

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"github.com/helm-triage/helm-triage/loader"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

var (
	configMap = item("ConfigMap", "shop", "settings", "data:", "  greeting: Grüße", "  nested: |", "    ---", "    apiVersion: v1", "    kind: Trap")
	parts     = []string{configMap, record("api", "deployed", 1), item("Service", "shop", "api")}
	clean     = list(parts...)
)

func utf16(text string, order unicode.Endianness, mark unicode.BOMPolicy) string {
	return must(unicode.UTF16(order, mark).NewEncoder().String(text))
}

func TestTextAsPeopleSaveIt(t *testing.T) {
	each := func(convert func(string) string, separator string) string {
		return convert(parts[0]) + separator + convert(parts[1]) + separator + convert(parts[2])
	}
	same := func(text string) string { return text }
	beforeItems, items, _ := strings.Cut(clean, "items:\n")
	items, afterItems, _ := strings.Cut(items, "kind: List\n")
	forms := map[string]string{
		"CRLF":                      strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                        strings.ReplaceAll(clean, "\n", "\r"),
		"doubled CR":                strings.ReplaceAll(clean, "\n", "\r\r\n"),
		"BOM":                       "\ufeff" + clean,
		"BOM before each output":    each(func(text string) string { return "\ufeff" + list(text) }, ""),
		"UTF-16LE":                  utf16(strings.ReplaceAll(clean, "\n", "\r\n"), unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE without BOM":      utf16(clean, unicode.BigEndian, unicode.IgnoreBOM),
		"no final line break":       strings.TrimSpace(clean),
		"documents":                 "---\n" + each(same, "--- # next\n") + "...\n",
		"appended objects":          each(same, ""),
		"appended lists":            each(func(text string) string { return list(text) }, ""),
		"items indented by yq":      beforeItems + "items:\n" + indent(items, "  ") + "kind: List\n" + afterItems,
		"kind before items":         "kind: List\napiVersion: v1\nitems:\n" + items,
		"only the items":            items,
		"prompts and warnings":      "me@host:~$ kubectl get all -o yaml\nWarning: v1 Endpoints is deprecated\n" + clean + "error: gone\nme@host:~$ exit\n",
		"stderr inside an item":     strings.Replace(clean, "  type: helm", "W0102 03:04:05.678 1 warnings.go:70] old\n  type: helm", 1),
		"colours":                   strings.ReplaceAll(clean, "name:", "\x1b[36mname\x1b[0m:"),
		"a fence in a ticket":       "Hi, here is the dump:\n\n```yaml\n" + clean + "```\n\nThanks: Kim\n",
		"Jira's code macro":         "{code:yaml}\n" + clean + "{code}\n",
		"quoted in a reply":         "On Monday you wrote:\n" + indent(clean, "> > ") + "Any news?\n",
		"indented":                  "The output was\n\n" + indent(clean, "    "),
		"indented by tabs":          indent(clean, "\t"),
		"a tab for each level":      regexp.MustCompile(`(?m)^(  )+`).ReplaceAllStringFunc(clean, func(s string) string { return strings.Repeat("\t", len(s)/2) }),
		"JSON with trailing commas": regexp.MustCompile(`(["}])(\n *[}\]])`).ReplaceAllString(prettyJSON(clean), "$1,$2"),
		"no-break spaces":           regexp.MustCompile(`(?m)^[- ]+`).ReplaceAllStringFunc(clean, func(s string) string { return strings.ReplaceAll(s, " ", "\u00a0") }),
		"base64 wrapped at 80":      regexp.MustCompile(`[A-Za-z0-9+/]{80}`).ReplaceAllString(clean, "$0\n"),
		"JSON":                      prettyJSON(clean),
		"JSON on one line":          compactJSON(clean),
		"JSON without indents":      regexp.MustCompile(`(?m)^ +`).ReplaceAllString(prettyJSON(clean), ""),
		"JSON Lines":                each(compactJSON, ""),
		"JSON objects":              each(prettyJSON, ""),
		"JSON array":                prettyJSON(items),
		"JSON quoted":               indent(prettyJSON(clean), "> "),
		"JSON objects quoted":       indent(each(prettyJSON, ""), "> "),
		"JSON in a fence":           "see\n```json\n" + prettyJSON(clean) + "```\n",
		"JSON after YAML":           list(parts[0]) + prettyJSON(list(parts[1:]...)),
		"JSON with stderr":          strings.Replace(prettyJSON(clean), "        },\n", "        },\nWarning: old\n", 1),
		"JSON between log lines":    "{\"level\":\"info\",\"msg\":\"a {\"}\n" + compactJSON(clean) + "[INFO] done\n",
		"KYAML":                     "---\n" + regexp.MustCompile(`"(\w+)":`).ReplaceAllString(prettyJSON(clean), "$1:"),
		"flow items":                "apiVersion: v1\nkind: List\nitems: " + compactJSON(items),
		"a list inside a list":      list(list(parts...)),
	}
	want := load(t, files{"dump.yaml": clean})
	for name, text := range forms {
		t.Run(name, func(t *testing.T) {
			got := load(t, files{"dump": text})
			wantObjects(t, got, objectNames(want)...)
			if len(got.Problems) > 0 || len(got.Revisions) != 1 || got.Revisions[0].Payload != snapshot.PayloadDecoded {
				t.Errorf("problems %v, revisions %v", got.Problems, got.Revisions)
			}
			if diff := cmp.Diff(want.Objects[0].Get(), got.Object(want.Objects[0].Key).Get()); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestItemsOfATypedListGetItsKind(t *testing.T) {
	kindless := func(text string) string {
		return regexp.MustCompile(`(?m)^(apiVersion|kind): .*\n`).ReplaceAllString(text, "")
	}
	s := load(t, files{
		"a.yaml": typedList("apps/v1", "DeploymentList", kindless(item("Deployment", "shop", "api"))),
		"b.json": compactJSON(typedList("v1", "SecretList", kindless(record("api", "failed", 2)))),
	})
	if s.Object(deployment.In("shop", "api")) == nil || len(s.Revisions) != 1 || s.Revisions[0].Status != "failed" || s.Revisions[0].Record.GroupKind != secret {
		t.Errorf("objects %v, revisions %v", s.Objects, s.Revisions)
	}
}

func TestFieldsKnowTheirLine(t *testing.T) {
	for name, text := range map[string]string{"yaml": "noise\n" + clean, "json": prettyJSON(clean), "object": "\n\n" + prettyJSON(configMap)} {
		object := load(t, files{"dump": text}).Objects[0]
		lines := strings.Split(text, "\n")
		if at := object.At("data", "greeting"); at.File != "in/dump" || !strings.Contains(lines[at.Line-1], "greeting") {
			t.Errorf("%s: %s is %q", name, at, lines[at.Line-1])
		}
	}
}

func TestABadItemSparesItsNeighbours(t *testing.T) {
	a, b, c := item("Service", "shop", "a"), item("Service", "shop", "b", "spec:", "  clusterIP: hunter2"), item("Service", "shop", "c")
	text := list(a, b, c)
	for name, test := range map[string]struct{ text, place string }{
		"open quote":          {strings.Replace(text, "hunter2", `"hunter2`, 1), "in/dump:17"},
		"junk at the margin":  {strings.Replace(text, "  spec:\n", "<snip>\n  spec:\n", 1), "in/dump:15"},
		"labels are a list":   {strings.Replace(text, "  spec:\n", "    labels: [hunter2]\n  spec:\n", 1), "in/dump:9"},
		"JSON lacks a quote":  {strings.Replace(prettyJSON(text), `"hunter2"`, `"hunter2`, 1), "in/dump:13"},
		"JSON lacks a brace":  {strings.Replace(prettyJSON(text), `"spec": {`, `"spec":`, 1), "in/dump:13"},
		"an item is a string": {list(a, "hunter2\n", c), "in/dump:9"},
	} {
		t.Run(name, func(t *testing.T) {
			s := load(t, files{"dump": test.text})
			wantObjects(t, s, "a", "c")
			wantPresence(t, s, service.In("shop", "b"), nil, snapshot.Unknown)
			if len(s.Problems) != 1 || s.Problems[0].Source.String() != test.place || strings.Contains(s.Problems[0].Message, "hunter2") {
				t.Errorf("problems: %v, want one at %s", s.Problems, test.place)
			}
		})
	}
}

func TestHalfAnObjectIsNeverTakenForAWholeOne(t *testing.T) {
	s := load(t, files{"a.yaml": item("Service", "shop", "a") + "Any idea why?\n", "b.yaml": item("Service", "shop", "b", "spec:", "<snip>", "  type: ClusterIP")})
	wantObjects(t, s, "a")
	wantProblem(t, s, "in/b.yaml:8", "left out")
}

func TestACutListProvesNothingAndDropsItsLastItem(t *testing.T) {
	text := list(item("Service", "shop", "a"), item("Service", "shop", "b", "spec:", "  type: ClusterIP"))
	for _, whole := range []string{text, prettyJSON(text), compactJSON(text)} {
		cut, _, _ := strings.Cut(whole, "spec")
		s := load(t, files{"dump": cut})
		wantObjects(t, s, "a")
		wantProblem(t, s, "in/dump:1", "cut short")
		wantPresence(t, s, service.In("shop", "c"), nil, snapshot.Unknown)
	}
}

func TestWhatCanBeMendedIs(t *testing.T) {
	s := load(t, files{
		"masked.yaml": item("ConfigMap", "shop", "masked", "data:", "  token: *******"),
		"latin1.yaml": item("ConfigMap", "shop", "latin1", "data:", "  greeting: Gr\xfc\xdfe"),
	})
	wantObjects(t, s, "latin1", "masked")
	wantProblem(t, s, "in/latin1.yaml:1", "not UTF-8")
}

func TestOtherTextSaysWhatItIs(t *testing.T) {
	for text, want := range map[string]string{
		"NAME   TYPE     DATA   AGE\napi    Opaque   1      3d\n":       "a table from `kubectl get`",
		"$ kubectl describe secret api\nName:         api\nLabels: a\n": "`kubectl describe`",
		"NAME\tNAMESPACE\tREVISION\napi\tshop\t1\n":                     "`helm list`",
		"replicaCount: 1\nextra:\n" + indent(configMap, "  "):           "holds no Kubernetes object",
		list():            "only an empty list",
		"":                "is empty",
		"\x89PNG\x00\x00": "not text",
	} {
		inFolder(t, files{"input": text})
		if _, err := loader.Load(t.Context(), []string{"in/input"}, loader.Options{}); err == nil || !strings.Contains(err.Error(), "in/input: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestAManifestDiffInALogIsNoObject(t *testing.T) {
	s := load(t, files{"dump.yaml": clean, "operator.log": `{"level":"info","msg":"Upgraded release"}` + "\n" + indent(item("Secret", "shop", "ghost"), " ")})
	wantObjects(t, s, "api", "settings", "sh.helm.release.v1.api.v1")
}

var awkwardStrings = []string{
	"", " ", "plain", "yes", "null", "1.0", "0123", "- a", "a: b", "# c", "it's", `"q"`, "{", "[1]", "*x", "&y", "---", "...", "é\u00a0ü", "\ttab",
	"line\nbreak\n", "\n\nleading", "  indented\nblock", "trailing \n", "---\napiVersion: v1\nkind: List\nitems:\n- a\n", "\x1b[0m", "a\r\nb", "Warning: x\n",
	strings.Repeat("many words ", 30), strings.Repeat("quoted: words ", 30), strings.Repeat("QUJD", 60), "> quote", "\u2028a\nb", "a\n\u2029b", "\u00a0first\n\u00a0second\n",
}

func randomValue(random *rand.Rand, depth int) any {
	switch pick := random.IntN(8); {
	case pick == 0:
		return []any{true, nil, int64(-3), 1.5}[random.IntN(4)]
	case pick == 1 && depth > 0:
		items := []any{}
		for range random.IntN(4) {
			items = append(items, randomValue(random, depth-1))
		}
		return items
	case pick <= 3 && depth > 0:
		fields := map[string]any{}
		for range random.IntN(4) {
			fields[awkwardStrings[random.IntN(len(awkwardStrings))]] = randomValue(random, depth-1)
		}
		return fields
	}
	return awkwardStrings[random.IntN(len(awkwardStrings))]
}

// The library writes what kubectl would; whatever it wrote must come back, item by item.
func TestScannerAgreesWithTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		var items []any
		for _, name := range []string{"a", "b", "c"}[:1+random.IntN(3)] {
			items = append(items, map[string]any{
				"apiVersion": "v1", "kind": "Thing", "metadata": map[string]any{"name": name}, "spec": randomValue(random, 4), "zed": randomValue(random, 2),
			})
		}
		text := string(must(yaml.Marshal(map[string]any{"apiVersion": "v1", "kind": "List", "items": items})))
		for _, form := range []string{text, prettyJSON(text), compactJSON(text)} {
			s := must(loader.Load(t.Context(), []string{"-"}, loader.Options{Stdin: strings.NewReader(form)}))
			var got []any
			for _, object := range s.Objects {
				got = append(got, object.Get().Any)
			}
			if diff := cmp.Diff(items, got); diff != "" {
				t.Fatalf("%s\n%s", form, diff)
			}
		}
	}
}

func FuzzLoad(f *testing.F) {
	for _, seed := range []string{
		clean, prettyJSON(clean), compactJSON(clean), indent(clean, "> "), configMap + configMap, gzipped(clean), tarred(files{"a": clean}), zipped(files{"a": clean}),
		"==== START logs for container c of pod n/p ====\n{\n==== END logs for container c of pod n/p ====\n" + prettyJSON(configMap),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := loader.Load(t.Context(), []string{"-"}, loader.Options{Stdin: strings.NewReader(text), MaxObjectBytes: 1 << 16, MaxTotalBytes: 1 << 22})
		if err != nil {
			return
		}
		for _, object := range s.Objects {
			if !object.Get("metadata", "name").Exists() || object.Kind == "" || object.At("metadata").Line < 1 {
				t.Errorf("%s was accepted, but its body does not parse", object.Key)
			}
		}
	})
}
