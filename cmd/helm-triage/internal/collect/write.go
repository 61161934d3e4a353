package collect

import (
	"embed"
	"errors"
	"io"
	"slices"
	"strings"
	"text/template"
)

const troubleshoot = "troubleshoot"

// Formats lists what Write can write. The first is the default.
func Formats() []string { return []string{"sh", "powershell", troubleshoot} }

var (
	//go:embed templates/*.tmpl
	templateFiles embed.FS
	templates     = template.Must(template.ParseFS(templateFiles, "templates/*.tmpl"))

	// secretsPrinter is a template for kubectl, not for this program.
	//
	//go:embed templates/secrets.kubectl
	secretsPrinter string
)

// Both patterns are read by grep -E and by .NET.
const (
	// leftOut matches the kinds that hold login tokens, repeat another kind, are large and never part of a
	// chart, or (projects) list only what the caller may see, which would make the rest look absent.
	leftOut = `^(componentstatuses|events\.events\.k8s\.io|.*\.metrics\.k8s\.io|.*tokens\.oauth\.openshift\.io|tokens\.(management|ext)\.cattle\.io|` +
		`projects\.project\.openshift\.io|(images|imagetags|imagestreamtags)\.image\.openshift\.io|packagemanifests\.packages\.operators\.coreos\.com|` +
		`.*reports\.(wgpolicyk8s\.io|aquasecurity\.github\.io))$`
	// controllerPods matches the name or image of a pod that may run Helm.
	controllerPods = `helm-controller|provider-helm|klipper-helm|fleet-agent|operator|-controller-manager-[a-z0-9]+-[a-z0-9]{5} `
)

// controllerLabels finds those pods for a collector that can only select by label.
var controllerLabels = map[string]string{
	"flux": "app=helm-controller", "crossplane": "pkg.crossplane.io/provider=provider-helm", "operators": "control-plane=controller-manager",
}

// Write writes the plan in one of Formats.
func (p Plan) Write(w io.Writer, format string) error {
	namespaces, logNamespaces := p.namespaces, p.namespaces
	if format == troubleshoot && !p.confined {
		namespaces, logNamespaces = p.seen, []string{""} // to its logs collector, no namespace is all
	}
	if format == troubleshoot && p.everything && len(namespaces) == 0 {
		return errors.New("a Troubleshoot spec must name the namespaces whose release records it takes; give --in-namespace, or an input that shows them")
	}
	return templates.ExecuteTemplate(w, format+".tmpl", map[string]any{
		"Why": p.why, "Everything": p.everything, "Kinds": p.kinds, "Logs": p.logs, "Confined": p.confined, "Namespaces": namespaces,
		"Secrets": p.everything || slices.Contains(p.kinds, "secrets"), "SecretsPrinter": strings.TrimSpace(secretsPrinter),
		"LeftOut": leftOut, "ControllerPods": controllerPods, "LogLines": 5000,
		"ControllerLabels": controllerLabels, "LogNamespaces": logNamespaces,
	})
}
