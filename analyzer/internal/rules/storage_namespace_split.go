package rules

import "github.com/helm-triage/helm-triage/analyzer/report"

var storageNamespaceSplit = &Rule{
	ID: "storage-namespace-split", Title: "Records and objects are in different namespaces",
	Explanation: "The release's records are not in its target namespace, which is Flux's default with targetNamespace. Nothing is wrong, but " +
		"the Helm CLI knows only one namespace: `helm history` needs the storage namespace, a rollback creates a second copy of the objects " +
		"there, and an uninstall removes the records and leaves the workload running.",
	Remedy: "Change the release only through its controller.",
	Proof:  NoFix, Needs: []Need{NeedRecords},
	Run: func(c *Check) {
		release := c.Release
		if !release.IsSplit() {
			return
		}
		record := release.Revisions[len(release.Revisions)-1].Record
		c.Report(report.Info, "", "records are in "+release.StorageNamespace).avoidCLIIfSplit().verifyByHistory().
			Say("%s keeps its records in %s, so the Helm CLI can read it there but must not change it.", release, release.StorageNamespace).
			Cite(record.Source, "%s is a record of a release in %s", record.Key, release.Namespace)
	},
}
