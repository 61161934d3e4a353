package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/helm-triage/helm-triage/analyzer/report"
)

// output is the flags that say where a result goes, and in what form.
type output struct {
	format, file string
}

// addFlags defines --output-file and, if there are formats, -o. The first is the default.
func (out *output) addFlags(command *cobra.Command, formats ...string) {
	if len(formats) > 0 {
		addChoice(command, &out.format, "output", "o", "the format", formats...)
	}
	command.Flags().StringVar(&out.file, "output-file", "", "write to this file instead of standard output")
}

// write runs a writer. A file is written only once the result is whole, and only its owner can read it.
func (out *output) write(command *cobra.Command, inputs []string, write func(io.Writer, report.Style) error) error {
	if out.file == "" {
		return write(command.OutOrStdout(), terminalStyle())
	}
	if target, err := os.Stat(out.file); err == nil {
		for _, input := range inputs {
			if source, err := os.Stat(input); err == nil && os.SameFile(source, target) {
				return fmt.Errorf("--output-file %s is one of the inputs, which are never changed", out.file)
			}
		}
	}
	var result bytes.Buffer
	if err := write(&result, report.Style{}); err != nil {
		return err
	}
	return os.WriteFile(out.file, result.Bytes(), 0o600)
}

func terminalStyle() report.Style {
	stdout := int(os.Stdout.Fd())
	if !term.IsTerminal(stdout) {
		width, _ := strconv.Atoi(os.Getenv("COLUMNS"))
		return report.Style{Width: width}
	}
	width, _, _ := term.GetSize(stdout)
	return report.Style{Width: width, Colour: os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}
