package rules

import (
	"fmt"

	"github.com/helm-triage/helm-triage/analyzer/report"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

const recordLimit = 1 << 20

var recordTooLarge = &Rule{
	ID: "record-too-large", Title: "A release record is close to the size limit",
	Explanation: "The newest record takes over 80% of the 1 MiB that Kubernetes allows a Secret. It holds every file of the chart, so a little " +
		"more makes the upgrade fail with \"Too long\", and leave no record of why.",
	Remedy: "Put files that the templates do not use in .helmignore, or move large CRDs to a chart of their own.",
	Proof:  ProvenEndToEnd, Needs: []Need{NeedRecords},
	Run: func(c *Check) {
		latest := c.Release.Latest()
		if len(c.Release.Current()) == 0 || latest.Size*5 <= recordLimit*4 || latest.Driver == snapshot.DriverChunked {
			return
		}
		percent := latest.Size * 100 / recordLimit
		f := c.Report(report.Warning, "", fmt.Sprintf("record at %d%% of its limit", percent)).About(latest.Record)
		f.Outlook = report.UpgradeAtRisk
		f.Say(`The record of %s takes %d%% of the 1 MiB that Kubernetes allows. Past that, upgrades fail with "Too long".`, c.Release, percent)
		f.Cite(latest.Record.At("data", "release"), "revision %d stores %d bytes", latest.Number, latest.Size)
		advice := "Put files that the templates do not use in the chart's .helmignore, or move large CRDs to a chart of their own."
		if chart := latest.Chart; chart != nil && chart.LargestFileBytes > recordLimit/10 {
			advice += fmt.Sprintf(" Its largest file is %s, of %d KiB.", chart.LargestFile, chart.LargestFileBytes>>10)
		}
		f.Step(advice, "").upgradeAgain("")
	},
}
