package rules

import (
	"fmt"
	"strconv"

	"github.com/helm-triage/helm-triage/analyzer/internal/shell"
	"github.com/helm-triage/helm-triage/analyzer/report"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

var recordMismatch = &Rule{
	ID: "record-mismatch", Title: "A record's name or labels disagree with its payload",
	Explanation: "Helm finds records by their labels and believes their payloads. After a label was edited or a record copied by hand, " +
		"the two tell different stories, and Helm picks the wrong revision or none.",
	Remedy: "Put the labels back as the payload has them, then treat the state that the payload shows.",
	Proof:  ProvenEndToEnd, Needs: []Need{NeedPayloads},
	Run: func(c *Check) {
		var f *Finding
		for _, revision := range c.Release.Revisions {
			record := revision.Record
			// Some collectors give a payload without its Secret, so without labels.
			if revision.Payload != snapshot.PayloadDecoded || record.Content == nil || revision.Driver == snapshot.DriverChunked {
				continue
			}
			wrong := filtered(snapshot.Pairs{
				{Key: "owner", Value: "helm"}, {Key: "name", Value: revision.Name},
				{Key: "status", Value: revision.Status}, {Key: "version", Value: strconv.Itoa(revision.Number)},
			}, func(label snapshot.Pair) bool { return record.Labels.Get(label.Key) != label.Value })
			properName := fmt.Sprintf("sh.helm.release.v1.%s.v%d", revision.Name, revision.Number)
			if len(wrong) == 0 && record.Name == properName {
				continue
			}
			if f == nil {
				f = c.Report(report.Warning, "", "record edited by hand").verifyByHistory()
				f.Outlook = report.UpgradeAtRisk
				f.Say("A record of %s disagrees with its own payload, which is what Helm believes:", c.Release)
			}
			f.About(record)
			describeMismatch(f, revision, wrong, properName)
		}
	},
}

func describeMismatch(f *Finding, revision *snapshot.Revision, wrong snapshot.Pairs, properName string) {
	record, isFirst := revision.Record, len(f.Fix) == 0
	say := func(source snapshot.Source, text string) {
		if f.Cite(source, "%s", text); isFirst {
			f.Say("%s.", text)
		}
		isFirst = false
	}
	for _, label := range wrong {
		say(record.At("metadata", "labels", label.Key), fmt.Sprintf("%s is labelled %s=%q, but its payload calls for %s",
			record.Name, label.Key, record.Labels.Get(label.Key), label.Value))
	}
	if record.Name != properName {
		say(record.Source, fmt.Sprintf("%s holds revision %d of %s, which Helm looks for under %s", record.Name, revision.Number, revision.Name, properName))
		f.deleteRecords("If this record is a stray copy, delete it; if it is the only one, create it again under its proper name.", revision)
		return
	}
	f.Step("Put the labels back as the payload has them.",
		shell.On(record.Key, "label", "--overwrite %s", mapped(wrong, func(label snapshot.Pair) string { return label.Key + "=" + label.Value })))
}
