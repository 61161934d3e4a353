package rules

import (
	"slices"
	"strings"

	"github.com/helm-triage/helm-triage/analyzer/internal/facts"
	"github.com/helm-triage/helm-triage/analyzer/internal/kube"
	"github.com/helm-triage/helm-triage/analyzer/internal/shell"
	"github.com/helm-triage/helm-triage/analyzer/internal/words"
	"github.com/helm-triage/helm-triage/analyzer/report"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

var sharedResource = &Rule{
	ID: "shared-resource", Title: "Two releases render one object",
	Explanation: "The deployed revisions of several releases have the same object. Each upgrade overwrites the other's version, and whichever " +
		"drops it or is uninstalled first deletes it for all. An object that every one of them marks helm.sh/resource-policy: keep is not reported.",
	Remedy: "Name the object after its release, or render it in one release only. Protect it first, since the first upgrade deletes it.",
	Proof:  ProvenEndToEnd, Needs: []Need{NeedPayloads},
	Run: func(c *Check) {
		bySharers := map[string]*Finding{}
		for _, rendered := range c.Rendered(c.Release.Deployed()).Objects {
			sharers := c.sharersOf(rendered.Key)
			if len(sharers) < 2 || sharers[0] != c.Release {
				continue
			}
			all := mapped(sharers, (*facts.Release).String)
			subject := strings.Join(all, " ")
			f := bySharers[subject]
			if f == nil {
				f = c.Report(report.Warning, subject, "shares objects with "+words.Series(all[1:]))
				bySharers[subject], f.Others = f, sharers[1:]
				f.Say("%s all render %s. Whichever drops it or is uninstalled first deletes it for the rest.", words.Series(all), rendered.Key)
				f.Summary = strings.Replace(f.Summary, " all ", words.ByNumber(len(all)-1, " both ", " all "), 1)
				for _, sharer := range sharers {
					f.Cite(sharer.Deployed().Record.Source, "revision %d of %s renders it", sharer.Deployed().Number, sharer)
				}
				f.avoid("Do not uninstall any of them yet: an uninstall goes by the stored manifest, and deletes the object whatever it is annotated with.")
			}
			f.About(rendered)
			if live := c.Object(rendered.Key); live != nil {
				f.Cite(live.Source, "%s is annotated for release %s", live.Key, live.Annotations.Get(kube.ReleaseName))
				f.Step("Keep an upgrade from deleting "+live.String()+" while another release needs it.",
					shell.On(live.Key, "annotate", "--overwrite helm.sh/resource-policy=keep"))
			}
		}
		for _, f := range bySharers {
			f.Step("Name the object after its release, or render it in one of them only, and upgrade each.", "")
		}
	},
}

func (c *Check) sharersOf(key snapshot.Key) (sharers []*facts.Release) {
	if len(c.RenderedBy(key)) < 2 {
		return nil
	}
	allKeep := true
	for _, release := range c.RenderedBy(key) {
		rendered := c.Rendered(release.Deployed()).Get(key)
		// A release stored twice, or under an operator's old name, has a rule of its own.
		isTwin := slices.ContainsFunc(sharers, func(other *facts.Release) bool { return other.String() == release.String() })
		if rendered != nil && release.LegacyOf == nil && !isTwin {
			sharers, allKeep = append(sharers, release), allKeep && kube.IsKept(rendered)
		}
	}
	if allKeep {
		return nil
	}
	slices.SortFunc(sharers, func(a, b *facts.Release) int { return strings.Compare(a.String(), b.String()) })
	return sharers
}
