package rules

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/helm-triage/helm-triage/analyzer/internal/kube"
	"github.com/helm-triage/helm-triage/analyzer/internal/shell"
	"github.com/helm-triage/helm-triage/analyzer/report"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

var webhookUnavailable = &Rule{
	ID: "webhook-unavailable", Title: "An admission webhook has no backend",
	Explanation: "The release's failure names a webhook with failurePolicy: Fail whose Service has no ready endpoint, so the API server refuses " +
		"every object that the webhook must admit. A webhook that has an endpoint again, or that no failure names, is not reported.",
	Remedy: "Get the webhook's pods running. If that needs the very upgrade that it blocks, set failurePolicy to Ignore meanwhile.",
	Proof:  ProvenEndToEnd, Needs: []Need{needLiveObjects},
	Run: func(c *Check) {
		for _, failure := range errorsOf(c.Release) {
			if match := failedWebhook.FindStringSubmatch(failure.text); match != nil {
				checkWebhook(c, match[1], failure)
				return
			}
		}
	},
}

var (
	failedWebhook = regexp.MustCompile(`failed calling webhook "([^"]+)"`)
	noBackend     = regexp.MustCompile(`no endpoints available for service "[^"]+"|service "[^"]+" not found`)
)

func (c *Check) findWebhook(name string) (configuration *snapshot.Object, index int) {
	for _, configuration := range slices.Concat(c.OfKind(kube.ValidatingWebhooks), c.OfKind(kube.MutatingWebhooks)) {
		for i, webhook := range configuration.Get("webhooks").Items() {
			if webhook.Get("name").String() == name {
				return configuration, i
			}
		}
	}
	return nil, 0
}

func checkWebhook(c *Check, name string, failure failure) {
	configuration, index := c.findWebhook(name)
	start := func() *Finding {
		f := c.Report(report.Error, name, "webhook has no backend")
		f.Outlook, f.Group = report.UpgradeBlocked, digest(c.rule.ID, name)
		return f
	}
	if configuration == nil {
		if presence, _ := c.Covers(kube.ValidatingWebhooks, "", nil); !presence.Missing() {
			c.lacksKind(noObjects, kube.ValidatingWebhooks, kube.MutatingWebhooks, kube.EndpointSlice)
			if reason := noBackend.FindString(failure.text); reason != "" {
				f := start().likely()
				f.Say("The webhook %s had no backend when %s last needed it: %s.", f.Quote(name), c.Release, f.Quote(reason))
				f.Cite(failure.source, "the error names it").Step("Get the pods behind that Service running.", "")
			}
		}
		return
	}
	webhook := configuration.Get("webhooks").Items()[index]
	target := webhook.Get("clientConfig", "service")
	service := kube.Service.In(target.Get("namespace").String(), target.Get("name").String())
	hasBackend, presence, source := c.backendOf(service)
	if webhook.Get("failurePolicy").String() == "Ignore" || service.Name == "" || hasBackend || presence == snapshot.Unknown && !noBackend.MatchString(failure.text) {
		return
	}
	f := start().restsOn(presence).About(configuration)
	f.Say("The webhook %s must admit objects of %s, but its %s has no ready endpoint.", name, c.Release, service)
	f.Cite(configuration.At("webhooks", kube.Index(index), "failurePolicy"), "%s refuses requests when the webhook does not answer", configuration.Key)
	f.Cite(source, "%s has no ready endpoint", service).Cite(failure.source, "the error names this webhook")
	f.Verify = shell.Kubectl(service.Namespace, "get endpointslices -l %s", "kubernetes.io/service-name="+service.Name)
	f.avoid("Do not delete %s: that turns off every check in it, and nothing may put it back.", configuration.Key)
	live := c.Object(service)
	if live != nil {
		f.About(live)
		for _, owner := range c.Namesakes(live.Annotations.Get(kube.ReleaseNamespace), live.Annotations.Get(kube.ReleaseName)) {
			for _, workload := range c.Workloads(owner) {
				if workload.Get("spec", "template", "metadata", "labels").Pairs().Includes(live.Get("spec", "selector").Pairs()) {
					f.causedByOne("workload-unhealthy", owner, workload.String())
				}
			}
		}
	}
	if live != nil && !c.Release.Owns(live) {
		f.Step("Get the pods behind "+service.String()+" running.", "")
		return
	}
	pointer := "/webhooks/" + kube.Index(index)
	patch, _ := json.Marshal([]map[string]string{ // only strings
		{"op": "test", "path": pointer + "/name", "value": name}, {"op": "replace", "path": pointer + "/failurePolicy", "value": "Ignore"},
	})
	f.Step(strings.Join([]string{
		"If the webhook cannot be brought back without this upgrade, let requests pass while it is down. They go unchecked, so set Fail again afterwards.",
		"If the chart renders this field, set Ignore in its values too.",
	}, " "), shell.On(configuration.Key, "patch", "--type json -p %s", string(patch)))
}

// backendOf looks for a ready endpoint. Without one, presence says how sure that is.
func (c *Check) backendOf(service snapshot.Key) (ready bool, presence snapshot.Presence, source snapshot.Source) {
	label := snapshot.Pairs{{Key: "kubernetes.io/service-name", Value: service.Name}}
	presence, source = c.Covers(kube.EndpointSlice, service.Namespace, label)
	for _, slice := range c.In(kube.EndpointSlice, service.Namespace) {
		if slice.Labels.Includes(label) {
			presence, source = snapshot.Absent, slice.At("endpoints")
			ready = ready || slices.ContainsFunc(slice.Get("endpoints").Items(), func(endpoint snapshot.Value) bool {
				return endpoint.Get("conditions", "ready").Any != false
			})
		}
	}
	if endpoints := c.Object(kube.Endpoints.In(service.Namespace, service.Name)); endpoints != nil && presence != snapshot.Absent {
		presence, source = snapshot.Absent, endpoints.Source
		ready = slices.ContainsFunc(endpoints.Get("subsets").Items(), func(subset snapshot.Value) bool { return subset.Get("addresses").Exists() })
	}
	return ready, presence, source
}
