package analyzer_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/helm-triage/helm-triage/analyzer"
)

func TestReportMasksWhatAnErrorQuotes(t *testing.T) {
	failedWith := func(description string) string {
		payload := fmt.Sprintf(`{"name":"api","namespace":"shop","version":2,"info":{"status":"failed","description":%q},"chart":{"metadata":{}}}`, description)
		return release{name: "api", status: "failed", revision: 2}.recordWith(base64Of(payload))
	}
	// Enough Secrets for each core to learn some.
	var secrets, passwords strings.Builder
	for i := range 20 {
		fmt.Fprintf(&secrets, "---\napiVersion: v1\nkind: Secret\nmetadata: {name: s%d, namespace: other}\nstringData: {a: My-s3cr3t-%[1]dx, user: shop}\n", i)
		fmt.Fprintf(&passwords, " My-s3cr3t-%dx", i)
	}
	const start = "shop refused"
	for name, input := range map[string]string{
		"the cluster's Secrets":   secrets.String() + failedWith(start+passwords.String()),
		"earlier values":          release{name: "api", values: "token: " + canary}.record() + failedWith(start+" "+canary),
		"a rendered Secret":       release{name: "api", manifest: object("api", "v1", "Secret", "a", "stringData: {a: "+canary+"}")}.record() + failedWith(start+" "+canary),
		"where a long one is cut": release{name: "api", values: "token: " + canary}.record() + failedWith(start+strings.Repeat(".", 673)+canary),
	} {
		s := loadText(t, false, input)
		if masked := string(must(json.Marshal(analyze(t, s, analyzer.Options{})))); strings.Contains(masked, "s3cr3t") || !strings.Contains(masked, start) {
			t.Errorf("%s: %s", name, masked)
		}
		if shown := string(must(json.Marshal(analyze(t, s, analyzer.Options{ShowSecrets: true})))); !strings.Contains(shown, "s3cr3t") {
			t.Errorf("%s: the report does not quote the error", name)
		}
	}
}
