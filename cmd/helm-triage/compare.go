package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/helm-triage/helm-triage/analyzer"
	"github.com/helm-triage/helm-triage/analyzer/inspect"
	"github.com/helm-triage/helm-triage/analyzer/report"
)

func compareCommand() *cobra.Command {
	var (
		flags  analysis
		out    output
		failOn threshold
	)
	command := &cobra.Command{
		Use: "compare BEFORE AFTER", Short: "Say what is new, fixed or unchanged between two snapshots",
		Long: `Each side is a dump, folder or archive, or a report saved with -o json. A finding that AFTER could
not have shown is "not checked", never "fixed". --now is the time of AFTER.

Exit 0: no new finding at or above --fail-on. 1: at least one. 2: wrong usage, or nothing to compare.`,
		Example: `  helm-triage compare monday.tar.gz tuesday.tar.gz
  helm-triage compare report.json dump.yaml --fail-on warning`,
		Args: func(command *cobra.Command, args []string) error {
			switch {
			case len(args) != 2:
				return fmt.Errorf("name two sides, and put the files of one in a folder: %s", command.UseLine())
			case args[0] == "-" && args[1] == "-":
				return errors.New("only one side can be standard input")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			knowledge, err := flags.team.load()
			if err != nil {
				return err
			}
			// The comparison narrows, since a release may be on one side only.
			whole := flags
			whole.options.Release, whole.options.Namespace = "", ""
			after, err := whole.side(command, args[1])
			if err != nil {
				return err
			}
			whole.options.Now = time.Time{}
			before, err := whole.side(command, args[0])
			if err != nil {
				return err
			}
			answer, fresh, err := inspect.Compare(before, after, flags.options.Release,
				inspect.Options{ShowSecrets: flags.options.ShowSecrets, MaskPatterns: knowledge.MaskPatterns(), Namespace: flags.options.Namespace})
			if err != nil {
				return err
			}
			if err := out.answer(command, append(flags.team.paths(), args...), answer); err != nil {
				return err
			}
			return failOn.check(fresh)
		},
	}
	flags.addFlags(command)
	out.addFlags(command, documentFormats...)
	failOn.addFlag(command)
	offerNoFiles(command)
	return command
}

// side reads a saved report, or else loads and analyses a snapshot.
func (a analysis) side(command *cobra.Command, path string) (side inspect.Side, err error) {
	side.Name = path
	file := os.Stdin
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return side, err
		}
		defer file.Close()
	}
	stream := bufio.NewReader(file)
	if start, _ := stream.Peek(256); reportStart.Match(bytes.ReplaceAll(start, []byte{0}, nil)) { // a folder or a short file gives less
		side.Report, err = readReport(stream)
	} else {
		// What was peeked from a pipe cannot be read again.
		if info, err := file.Stat(); err == nil && !info.IsDir() && !info.Mode().IsRegular() || path == "-" {
			a.Stdin, path = stream, "-"
		}
		if side.Snapshot, err = a.load(command, []string{path}); err == nil {
			side.Report, err = analyzer.Analyze(command.Context(), side.Snapshot, a.options)
		}
	}
	if err != nil {
		return side, fmt.Errorf("%s: %w", side.Name, err)
	}
	// Loading a snapshot added the custom rules; a saved report is known to have run only the built-in ones.
	for _, rule := range a.options.Knowledge.Rules() {
		side.Rules = append(side.Rules, rule.ID)
	}
	return side, nil
}

// reportStart allows a byte order mark, and keys that a tool has sorted.
var reportStart = regexp.MustCompile(`^[^\x00-\x7f]{0,3}\s*\{\s*"(schemaVersion|findings|verdict)"`)

func readReport(stream io.Reader) (*report.Report, error) {
	// Windows PowerShell redirects to UTF-16.
	text, err := io.ReadAll(transform.NewReader(stream, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	}
	var header struct{ SchemaVersion int }
	if err := json.Unmarshal(text, &header); err != nil {
		return nil, errors.New("this report is cut short or is not valid JSON")
	}
	if header.SchemaVersion > report.SchemaVersion {
		return nil, fmt.Errorf("this report has schemaVersion %d, and this helm-triage reads up to %d; use a newer one", header.SchemaVersion, report.SchemaVersion)
	}
	var saved report.Report
	if json.Unmarshal(text, &saved) != nil || saved.SchemaVersion < 1 || saved.Verdict == "" || saved.Findings == nil || saved.Releases == nil || saved.Skipped == nil {
		return nil, errors.New("this is not a whole report as `helm-triage -o json` writes it")
	}
	return &saved, nil
}
