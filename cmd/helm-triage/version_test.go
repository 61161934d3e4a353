package main

import (
	"os"
	"runtime/debug"
	"strings"
	"testing"
)

func TestThePluginHasTheProgramsVersion(t *testing.T) {
	manifest, err := os.ReadFile("../../plugin.yaml")
	if err != nil || !strings.Contains(strings.ReplaceAll(string(manifest), "\r", ""), "\nversion: "+version+"\n") {
		t.Errorf("plugin.yaml does not say version %s: %v", version, err)
	}
}

func TestTheRootCommandIntroducesItself(t *testing.T) {
	t.Setenv("HELM_PLUGIN_NAME", "triage")
	for flag, want := range map[string]string{"--version": versionLine() + "\n", "--help": "\n  helm triage INPUT..."} {
		var output strings.Builder
		root := analyzeCommand("helm-triage")
		introduce(root)
		root.SetOut(&output)
		root.SetArgs([]string{flag})
		if err := root.Execute(); err != nil || !strings.Contains(output.String(), want) {
			t.Errorf("%s: %v, want %q in:\n%s", flag, err, want, &output)
		}
	}
	if name := calledAs("/bin/kubectl-helm_triage", ""); name != "kubectl helm-triage" {
		t.Errorf("under kubectl it is called %q", name)
	}
}

func TestABuildNamesItsCommit(t *testing.T) {
	settings := []debug.BuildSetting{{Key: "vcs.modified", Value: "true"}, {Key: "vcs.revision", Value: "0123456789abcdef"}}
	if got := commitOf(settings); got != "commit 0123456789ab with changes, " {
		t.Errorf("got %q", got)
	}
}
