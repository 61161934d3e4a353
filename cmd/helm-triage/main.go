// Command helm-triage diagnoses Helm releases from a snapshot of a cluster.
package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
)

// The exit codes.
const (
	exitFindings = 1
	exitUnusable = 2
)

// errFindings ends a command that did its work and found something.
var errFindings = errors.New("findings at or above --fail-on")

// commands lists the subcommands. To add one, write one file and name it here.
func commands() []*cobra.Command {
	all := []*cobra.Command{
		analyzeCommand("analyze"),
		rulesCommand(),
		explainCommand(),
	}
	for _, build := range further {
		all = append(all, build())
	}
	return all
}

var further []func() *cobra.Command

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	root := analyzeCommand("helm-triage")
	root.Short = "Diagnose Helm releases from a snapshot of a cluster"
	root.SilenceErrors, root.SilenceUsage = true, true
	root.AddCommand(commands()...)
	root.SetArgs(args)
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, command.CommandPath())
	})
	switch err := root.Execute(); {
	case err == nil:
		return 0
	case errors.Is(err, errFindings):
		return exitFindings
	default:
		fmt.Fprintln(os.Stderr, "helm-triage: "+harmless(err.Error()))
		return exitUnusable
	}
}

// harmless keeps a name from the input that stands in an error from driving the terminal.
func harmless(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && !unicode.IsGraphic(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
