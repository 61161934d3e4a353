package inspect

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestEveryRecordedHelmOutputIsMatched(t *testing.T) {
	inspectors := map[string]*Inspector{}
	for _, path := range glob(t, "*/helm-says/*/*/*") {
		steps := strings.Split(filepath.ToSlash(path), "/")
		steps = steps[len(steps)-5:]
		if inspectors[steps[0]] == nil {
			inspectors[steps[0]] = New(loadCase(t, steps[0]), Options{ShowSecrets: true})
		}
		in, name, got := inspectors[steps[0]], steps[2]+"/"+steps[3], ""
		switch steps[4] {
		case "history.json":
			got = shown(t, "json")(in.History(name, 256))
		case "values.json":
			got = shown(t, "json")(in.Values(name, 0, false))
		case "values-all.json":
			got = shown(t, "json")(in.Values(name, 0, true))
		case "metadata.json":
			got = shown(t, "json")(in.Metadata(name, 0))
		case "manifest.yaml":
			got = shown(t, "text")(in.Manifest(name, 0))
		case "hooks.yaml":
			got = shown(t, "text")(in.Hooks(name, 0))
		case "notes.txt":
			got = shown(t, "text")(in.Notes(name, 0))
		default:
			t.Errorf("no command is known to print %s", path)
		}
		if difference := cmp.Diff(string(readFile(t, path)), got); difference != "" {
			t.Errorf("%s (-Helm +ours):\n%s", path, difference)
		}
	}
}

func TestEveryRecordedListIsMatched(t *testing.T) {
	// Helm leaves the order of namesakes to chance.
	rows := func(text []byte) (rows []string) {
		var raw []json.RawMessage
		if err := json.Unmarshal(text, &raw); err != nil {
			t.Fatal(err)
		}
		for _, row := range raw {
			rows = append(rows, string(row))
		}
		for start, end := 0, 0; start < len(rows); start = end {
			name, _, _ := strings.Cut(rows[start], ",")
			for end < len(rows) && strings.HasPrefix(rows[end], name+",") {
				end++
			}
			slices.Sort(rows[start:end])
		}
		return rows
	}
	for _, path := range glob(t, "*/helm-list.json") {
		in := New(loadCase(t, filepath.Base(filepath.Dir(path))), Options{Driver: "secret"})
		if difference := cmp.Diff(rows(readFile(t, path)), rows([]byte(shown(t, "json")(in.List(ListOptions{All: true}))))); difference != "" {
			t.Errorf("%s (-Helm +ours):\n%s", path, difference)
		}
	}
}

func TestComputedValues(t *testing.T) {
	in := New(loadText(t, false, record{
		number: 1, status: "deployed",
		defaults: fields{"gone": 1, "image": fields{"tag": "1", "pull": "Always", "repo": "r"}, "list": []int{1, 2}, "flat": fields{"a": 1}},
		values:   fields{"gone": nil, "image": fields{"tag": "2", "pull": nil}, "list": []int{3}, "flat": "text", "extra": nil},
	}.String()), Options{})
	const want = `{"extra":null,"flat":"text","image":{"repo":"r","tag":"2"},"list":[3]}` + "\n"
	if got := shown(t, "json")(in.Values("api", 0, true)); got != want {
		t.Errorf("got %s", got)
	}
}

func TestTimesDoNotDependOnTheLocalZone(t *testing.T) {
	moment := time.Date(2026, 7, 1, 12, 0, 0, 0, time.FixedZone("CEST", 2*60*60))
	if got := storedZone(moment).String(); got != "2026-07-01 12:00:00 +0200 +0200" {
		t.Error(got)
	}
}

func TestNothingDrivesTheTerminal(t *testing.T) {
	const hostile = "\x1b[2J\u009b\u202e\r"
	manifest := func(value string) string {
		text, _ := json.Marshal(fields{"apiVersion": "v1", "kind": "ConfigMap", "metadata": fields{"name": "a"}, "data": fields{"a": value}})
		return string(text)
	}
	loaded := loadText(t, false, record{number: 1, status: "superseded", manifest: manifest("a")}.String(), record{
		number: 2, status: "failed", description: hostile + "x", notes: hostile + "x", values: fields{"a": "\x1b\u202e"}, manifest: manifest(hostile),
		metadata: fields{"name": "api" + hostile, "version": "1"},
	}.String())
	for _, showSecrets := range []bool{false, true} {
		text := everything(t, New(loaded, Options{ShowSecrets: showSecrets}))
		wantNotIn(t, strings.ReplaceAll(text, "\r\n", "\n"), "\x1b", "\u009b", "\u202e", "\r")
	}
}
