package main

import (
	"github.com/spf13/cobra"

	"github.com/helm-triage/helm-triage/analyzer/inspect"
)

func historyCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "history", Aliases: []string{"hist"}, Short: "List a release's revisions, as helm history does",
		Long:    "Lists a release's revisions. Those whose payload is corrupt or was not collected are shown by their labels.",
		Example: "  helm-triage history shop/api dump.yaml\n  helm-triage history HelmRelease/podinfo must-gather.tar.gz",
	}
	most := command.Flags().Int("max", 256, "show at most this many of the newest; 0 for all")
	return aboutRelease(command, helmFormats, func(in *inspect.Inspector, release string) (*inspect.Answer, error) {
		return in.History(release, *most)
	})
}
