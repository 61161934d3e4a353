package inspect

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/helm-triage/helm-triage/analyzer/internal/redact"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

const planted = "CANARY-s3cr3t-7f3a"

// forms returns a secret, and its base64 at each offset within a longer text.
func forms(secret string) []string {
	return []string{secret, base64Of(secret[:9]), base64Of(secret[1:10]), base64Of(secret[2:11])}
}

func TestNoCommandPrintsThePlantedPassword(t *testing.T) {
	for _, path := range glob(t, "*/expect.json") {
		name := filepath.Base(filepath.Dir(path))
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			loaded := loadCase(t, name)
			side := analysed(t, loaded)
			text := everything(t, New(loaded, Options{}))
			for _, format := range []string{"text", "markdown", "json"} {
				answer, _, err := Compare(saved(t, side), side, "", Options{})
				text += shown(t, format)(answer, err)
			}
			wantNotIn(t, text, append(forms(planted), "s3cr3t", "withheld")...)
		})
	}
}

// Each secret is in one place only, or is known from one place only, so that no other can cover for it.
func TestSecretsInEveryPlace(t *testing.T) {
	var secrets []string
	secret := func() string {
		secrets = append(secrets, fmt.Sprintf("%c%c-hush-hush!", 'a'+len(secrets)/26, 'a'+len(secrets)%26))
		return secrets[len(secrets)-1]
	}
	generated, byDefault, superseded, inHook, inCluster, liveEnv := secret(), secret(), secret(), secret(), secret(), secret()
	manifest := func(data string) string {
		return fmt.Sprintf(`---
# Source: api/templates/secret.yaml
apiVersion: v1
kind: Secret
metadata: {name: api-auth}
data:
  a: %s
  # old: %s
stringData:
  b: |
    %s
  c: %s
  c: again
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
  annotations:
    note: &shared %s # password: %s
spec:
  template:
    spec:
      containers:
        - name: app
          args: [--db-password, %s, "--token=%s"]
          env:
            - {name: DB_PASSWORD, value: %s}
            - {name: API_TOKEN, value: *shared}
            - name: URL
              value: postgres://app:%s@db/app
            - name: INNOCENT
              value: %s
`, base64Of(data), base64Of(secret()), secret(), secret(), secret(), secret(), secret(), secret(), secret(), secret(), byDefault)
	}
	hook := fields{"name": "seed", "kind": "Secret", "events": []string{"pre-install"}, "manifest": "apiVersion: v1\nkind: Secret\nmetadata: {name: seed}\nstringData: {x: " + inHook + "}"}
	known := strings.Join([]string{generated, byDefault, superseded, inHook, inCluster, liveEnv}, " and ")
	loaded := loadText(t, false,
		record{number: 1, status: "superseded", manifest: manifest(superseded), hooks: []fields{hook}, defaults: fields{"password": byDefault}, values: fields{"token": secret()}}.String(),
		record{
			number: 2, status: "deployed", manifest: manifest(generated), notes: "Log in with " + known, defaults: fields{"apiKey": secret()},
			values:   fields{"token": secret(), "greeting": known, "users": fields{generated: "admin"}, "url": "https://u:" + secret() + "@example.com"},
			metadata: fields{"name": "api", "version": "2", "dependencies": []fields{{"name": "db", "repository": "https://u:" + secret() + "@example.com"}}},
		}.String(),
		record{number: 3, status: "failed", description: "cannot patch: " + known, manifest: "kind: Secret\ndata: {a: " + secret()}.String(),
		"apiVersion: v1\nkind: Secret\nmetadata: {name: api-auth, namespace: shop}\ndata: {a: "+base64Of(inCluster)+"}",
		`{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "api", "namespace": "shop"}, "spec": {"template": {"spec": {"containers": [
			{"name": "app", "args": ["--db-password", "`+secret()+`"], "env": [{"name": "DB_PASSWORD", "value": "`+liveEnv+`"}, {"name": "INNOCENT", "value": "`+secret()+`"}]}]}}}}`,
		"apiVersion: v1\nkind: Event\ntype: Warning\nmetadata: {name: a, namespace: shop}\nlastTimestamp: '2026-03-01T10:05:00Z'\n"+
			"involvedObject: {apiVersion: apps/v1, kind: Deployment, name: api, namespace: shop}\nmessage: refused "+known,
		"apiVersion: v1\nkind: Event\ntype: Warning\nmetadata: {name: b, namespace: other}\nlastTimestamp: '2026-03-01T10:05:00Z'\n"+
			"involvedObject: {apiVersion: v1, kind: Pod, name: stranger, namespace: other}\nmessage: refused "+known,
	)
	withLog := loaded.Contents
	withLog.Logs = []snapshot.LogLine{{Source: snapshot.Source{File: "a.log", Line: 1}, Time: loaded.Now, IsError: true, Count: 1, Text: "the log has " + known}}
	loaded = snapshot.New(withLog)

	masked, plain := everything(t, New(loaded, Options{})), everything(t, New(loaded, Options{ShowSecrets: true}))
	wantIn(t, masked, "the log has [masked] and", "Pod other/stranger", "Log in with [masked] and", "withheld")
	for _, secret := range secrets {
		wantNotIn(t, masked, forms(secret)...)
		if !strings.Contains(plain, secret) && !strings.Contains(plain, base64Of(secret)) {
			t.Errorf("no command prints %s even with --show-secrets, so masking it was not tested", secret)
		}
	}
}

func TestMaskPatternsApply(t *testing.T) {
	loaded := loadText(t, false, record{number: 1, status: "deployed", notes: "for acme-17", values: fields{"tenant": "acme-17"}, manifest: "a: acme-17 # acme-17"}.String())
	wantNotIn(t, everything(t, New(loaded, Options{MaskPatterns: []*regexp.Regexp{regexp.MustCompile(`acme-\d+`)}})), "acme-17")
}

func knowing(secrets ...string) masker {
	redactor := redact.New(nil, func(string) bool { return false })
	for _, secret := range secrets {
		redactor.Learn(secret)
	}
	return masker{redactor}
}

func TestMaskedManifestKeepsItsText(t *testing.T) {
	for _, c := range [][2]string{
		{"# top\nz:   1  # one\n\npassword:  hunter22 # why\na: [x,  y]\n", "# top\nz:   1  # one\n\npassword:  '[masked]' # why\na: [x,  y]\n"},
		{"é: {ü: ß, password: \"a\\\"b\", b: 'it''s'}", "é: {ü: ß, password: \"[masked]\", b: 'it''s'}"},
		{"a: 1\r\npassword: hunter22\r\nb: 2\r\n", "a: 1\r\npassword: '[masked]'\r\nb: 2\r\n"},
		{"password: two\n  lines\nb: 2\n", "password: '[masked]'\nb: 2\n"},
		{"password: !!str &p hunter22\nb: *p\n", "password: !!str &p '[masked]'\nb: *p\n"},
		{"password: >-\n    one\n    two\n\nb: 2\n", "password: |-\n    [masked]\n\nb: 2\n"},
		{"conf: | # ini\n  [db]\n    user=a\n\n  x Kn0wn-secret\nb: 2\n", "conf: | # ini\n  [db]\n    user=a\n\n  x [masked]\nb: 2\n"},
		{"conf: |-\n  \n  x Kn0wn-secret\nb: 2\n", "conf: |-\n\n  x [masked]\nb: 2\n"},
		{"kind: Secret\ndata:\n  pin: 12\n  empty:\n  none: \"\"\n", "kind: Secret\ndata:\n  pin: '[masked]'\n  empty:\n  none: \"\"\n"},
		{"app: x\napp: x\npassword: old\npassword: new\n", "app: x\napp: x\npassword: '[masked]'\npassword: '[masked]'\n"},
		{"a: &v {name: DB_PASSWORD}\nb: {<<: *v, value: abc}\n", "a: &v {name: DB_PASSWORD}\nb: {<<: *v, value: '[masked]'}\n"},
		{"code: 90817263\nport: 8080\n", "code: '[masked]'\nport: 8080\n"},
		{"---\n# only Kn0wn-secret\n---\n\n--- # next\na: 1\n", "---\n# only [masked]\n---\n\n--- # next\na: 1\n"},
		{"---\n# Source: a/b.yaml\npassword: [hunter22\n---\na: 1\n", "---\n# Source: a/b.yaml\n" + withheld + "---\na: 1\n"},
		{"a: &a [*a, hunter22]\n", "\n" + withheld},
	} {
		if difference := cmp.Diff(c[1], knowing("Kn0wn-secret", "90817263").manifest(c[0])); difference != "" {
			t.Errorf("%q:\n%s", c[0], difference)
		}
	}
}

func TestRecordedManifestsKeepEveryLineWithoutASecret(t *testing.T) {
	for _, path := range glob(t, "*/helm-says/*/*/*.yaml") {
		original := string(readFile(t, path))
		lines := strings.Split(original, "\n")
		for line := range strings.SplitSeq(knowing(planted).manifest(original), "\n") {
			for len(lines) > 0 && lines[0] != line && !strings.Contains(line, redact.Mask) {
				lines = lines[1:]
			}
			if len(lines) == 0 {
				t.Fatalf("%s: %q is new, or out of order", path, line)
			}
		}
	}
}

func TestNoSpellingOfYAMLHidesAKnownSecret(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 1))
	pieces := []string{"a: ", "b: ", "\n", "\n", "\n  ", "\n- ", "|", ">-", "|2", " # ", "'", `"`, "[", "]", "{", "}", ", ", "&x ", "*x", "!t ", "? ", "<<: ", "\n---\n", "\n...\n", "é", "\r\n", "\u2028", " "}
	m := knowing("Kn0wn-secret")
	for range 20000 {
		var text strings.Builder
		for range 1 + random.IntN(9) {
			if text.WriteString(pieces[random.IntN(len(pieces))]); random.IntN(3) == 0 {
				text.WriteString("Kn0wn-secret")
			}
		}
		if got := m.manifest(text.String()); strings.Contains(got, "Kn0wn") {
			t.Fatalf("%q became %q", text.String(), got)
		}
	}
}
