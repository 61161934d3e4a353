package inspect

import (
	"bytes"
	"testing"

	"github.com/helm-triage/helm-triage/analyzer/report"
)

func TestDiffChoosesItsSides(t *testing.T) {
	for want, statuses := range map[string][]string{
		"revision 2 (superseded, api-1.0.0) → revision 3 (deployed":         {"superseded", "superseded", "deployed"},
		"revision 1 (deployed, api-1.0.0) → revision 3 (failed":             {"deployed", "failed", "failed"},
		"revision 1 (deployed, api-1.0.0) → revision 3 (pending-upgrade":    {"deployed", "failed", "pending-upgrade"},
		"revision 2 (failed, api-1.0.0) → revision 3 (deployed":             {"superseded", "failed", "deployed"},
		"revision 1 (failed, api-1.0.0) → revision 2 (failed, api-1.0.0)\n": {"failed", "failed"},
	} {
		var records []string
		for i, status := range statuses {
			records = append(records, record{number: i + 1, status: status}.String())
		}
		wantIn(t, shown(t, "text")(New(loadText(t, false, records...), Options{}).Diff("api", DiffOptions{})), want)
	}
}

func TestDiffShowsThatASecretChanged(t *testing.T) {
	values := func(password, inFile, token string, args ...string) fields {
		return fields{
			"password": password, "sameToken": "st4ys-the-same", "seed": token, "args": args,
			"file": "level=" + password[:1] + "\na=postgres://u:k3pt-secret@a\nb=postgres://u:" + inFile + "@b\n",
		}
	}
	in := New(loadText(t, false,
		record{number: 1, status: "superseded", values: values("old-pa55", "old-1nner", "aB3dE6gH9jK2mN5pQ8", "--token=t0ken-one")}.String(),
		record{number: 2, status: "deployed", values: values("new-pa55", "new-1nner", "plainword", "-v", "--token=t0ken-one")}.String(),
	), Options{})
	text := shown(t, "text")(in.Diff("api", DiffOptions{}))
	wantIn(t, text, "-password: '[masked]'\n", "+password: '[masked, changed]'\n", "\n sameToken: '[masked]'\n", "+seed: '[masked, changed]'\n",
		"\n   a=postgres://u:[masked]@a\n", "+  b=postgres://u:[masked, changed]@b\n", "\n   - --token=[masked]\n")
	wantNotIn(t, text, "pa55", "1nner", "plainword")
}

func TestDiffGoesObjectByObject(t *testing.T) {
	object := func(name, chart, value string) string {
		return "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + ", labels: {helm.sh/chart: " + chart + "}}\ndata: {a: " + value + "}\n"
	}
	answer, err := New(loadText(t, false,
		record{number: 1, status: "superseded", manifest: object("gone", "a", "x") + object("same", "a", "x") + object("edited", "a", "x") + object("relabelled", "a", "x")}.String(),
		record{number: 2, status: "deployed", manifest: object("relabelled", "b", "x") + object("edited", "a", "z") + "# moved\n" + object("same", "a", "'x'") + object("new", "a", "x")}.String(),
	), Options{}).Diff("api", DiffOptions{})
	text := shown(t, "text")(answer, err)
	wantIn(t, text, "shop/gone: removed\n", "shop/new: added\n", "shop/edited: changed\n@@", "-  a: x\n+  a: z\n", "shop/relabelled: changed, only in its version labels\n", "1 other object is the same.")
	wantNotIn(t, text, "shop/same", "\x1b")
	wantIn(t, shown(t, "markdown")(answer, err), "**ConfigMap shop/edited**: changed\n\n```diff\n@@")
	var coloured bytes.Buffer
	if err := answer.Write(&coloured, "text", report.Style{Colour: true}); err != nil {
		t.Fatal(err)
	}
	wantIn(t, coloured.String(), "\x1b[31;1m-  a: x", "\x1b[32;1m+  a: z")
}

func TestLiveDiff(t *testing.T) {
	const deployment = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: api, namespace: shop}\nspec: {template: {spec: {containers: [{name: app, "
	documents := []string{
		record{number: 1, status: "deployed", manifest: deployment + "env: [{name: A, value: a}, {name: B, value: b}], resources: {limits: {cpu: 1000m}}}]}}}\n" +
			"---\napiVersion: v1\nkind: Service\nmetadata: {name: api}\n---\napiVersion: v1\nkind: Secret\nmetadata: {name: auth}\nstringData: {a: b}"}.String(),
		deployment + "env: [{name: B, value: edited}], imagePullPolicy: Always, resources: {limits: {cpu: '1'}}}]}}}",
		"apiVersion: v1\nkind: Secret\nmetadata: {name: auth, namespace: shop}",
	}
	text := shown(t, "text")(New(loadText(t, false, documents...), Options{}).Diff("api", DiffOptions{Live: true}))
	wantIn(t, text, "-            - name: A\n-              value: a\n", "+              value: edited\n",
		"Service shop/api: not checked, it was not collected", "Secret shop/auth: not checked, its data was not collected")
	wantNotIn(t, text, "cpu", "imagePullPolicy", "missing")
	wantIn(t, shown(t, "text")(New(loadText(t, true, documents...), Options{}).Diff("api", DiffOptions{Live: true})), "Service shop/api: missing\n")
}
