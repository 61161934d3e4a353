package main

import (
	"github.com/spf13/cobra"

	"github.com/helm-triage/helm-triage/analyzer/inspect"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

func listCommand() *cobra.Command {
	var (
		common   inspection
		options  inspect.ListOptions
		statuses = []string{"deployed", "failed", "pending", "superseded", "uninstalled", "uninstalling"}
		wanted   = make([]bool, len(statuses))
	)
	command := &cobra.Command{
		Use: "list INPUT...", Aliases: []string{"ls"}, Short: "List the releases, as helm list does",
		Long: `Lists the releases of every namespace and storage driver, Helm 2's too. As in Helm 3, only those
that are deployed or failed are shown, unless --all or a status is asked for.`,
		Example: `  helm-triage list --all dump.yaml
  helm-triage list --pending --failed -o json must-gather.tar.gz`,
		RunE: func(command *cobra.Command, inputs []string) error {
			for i, status := range statuses {
				if wanted[i] {
					options.Statuses = append(options.Statuses, status)
				}
			}
			return common.run(command, inputs, func(in *inspect.Inspector, _ *snapshot.Snapshot) (*inspect.Answer, error) { return in.List(options) })
		},
	}
	flags := command.Flags()
	for i, status := range statuses {
		flags.BoolVar(&wanted[i], status, false, "show "+status+" releases")
	}
	flags.BoolVarP(&options.All, "all", "a", false, "show releases of every status")
	flags.BoolP("all-namespaces", "A", false, "accepted as in Helm; it is the default")
	flags.StringVarP(&options.Filter, "filter", "f", "", "only names that match this regular expression")
	flags.StringVarP(&options.Selector, "selector", "l", "", "only records whose labels match this query, such as team=shop")
	flags.BoolVarP(&options.ByDate, "date", "d", false, "sort by date instead of name")
	flags.BoolVarP(&options.Reverse, "reverse", "r", false, "reverse the order")
	flags.IntVarP(&options.Max, "max", "m", 256, "show at most this many; 0 for all")
	flags.IntVar(&options.Offset, "offset", 0, "leave out this many at the start")
	flags.BoolVarP(&options.Short, "short", "q", false, "print only names")
	flags.BoolVar(&options.NoHeaders, "no-headers", false, "leave the table's header out")
	flags.StringVar(&options.TimeFormat, "time-format", "", `a Go time layout, such as "2006-01-02 15:04"`)
	common.addFlags(command, helmFormats...)
	return command
}
