package main

import (
	"github.com/spf13/cobra"

	"github.com/helm-triage/helm-triage/analyzer/inspect"
)

func diffCommand() *cobra.Command {
	var options inspect.DiffOptions
	command := &cobra.Command{
		Use: "diff", Short: "Show what changed between two revisions, or in the cluster since one",
		Long: `Compares chart, values and objects of two revisions: by default the last good one and the newest,
or if the newest is good, the last two. A secret that changed reads "[masked, changed]".`,
		Example: `  helm-triage diff shop/api dump.yaml
  helm-triage diff shop/api dump.yaml --from 3 --to 4
  helm-triage diff shop/api dump.yaml --live`,
	}
	flags := command.Flags()
	flags.IntVar(&options.From, "from", 0, "the earlier revision")
	flags.IntVar(&options.To, "to", 0, "the later revision")
	flags.BoolVar(&options.Live, "live", false, "compare the deployed revision, or --from, with the objects in the input")
	return aboutRelease(command, documentFormats, func(in *inspect.Inspector, release string) (*inspect.Answer, error) {
		return in.Diff(release, options)
	})
}
