// Command dist builds the release archives and their checksums. Run it at the top of the repository.
// One commit and one version of Go give the same bytes on any machine.
package main

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

const program = "./cmd/helm-triage"

func main() {
	folder := flag.String("o", "dist", "the `folder` to write to")
	platforms := flag.String("platforms", "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64,windows/arm64", "what to build for")
	flag.Parse()
	if err := run(*folder, strings.Split(*platforms, ",")); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func run(folder string, platforms []string) error {
	manifest, version, err := pluginManifest()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	var checksums bytes.Buffer
	for _, platform := range slices.Sorted(slices.Values(platforms)) {
		system, arch, ok := strings.Cut(platform, "/")
		if !ok {
			return fmt.Errorf("platform %q is not OS/ARCH", platform)
		}
		files, err := target{system, arch}.files(manifest)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		extension, pack := "tar.gz", packTar
		if system == "windows" {
			extension, pack = "zip", packZip
		}
		archive, err := pack(files)
		if err != nil {
			return err
		}
		name := fmt.Sprintf("helm-triage-%s-%s-%s.%s", version, system, arch, extension)
		if err := os.WriteFile(filepath.Join(folder, name), archive, 0o644); err != nil {
			return err
		}
		fmt.Fprintf(&checksums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join(folder, name))
	}
	return os.WriteFile(filepath.Join(folder, "SHA256SUMS"), checksums.Bytes(), 0o644)
}

// pluginManifest returns plugin.yaml without the hooks that build from source.
func pluginManifest() (manifest []byte, version string, err error) {
	if manifest, err = os.ReadFile("plugin.yaml"); err != nil {
		return nil, "", fmt.Errorf("%w; run this at the top of the repository", err)
	}
	var fields map[string]any
	if err := yaml.Unmarshal(manifest, &fields); err != nil {
		return nil, "", fmt.Errorf("plugin.yaml: %w", err)
	}
	delete(fields, "platformHooks")
	manifest, err = yaml.Marshal(fields)
	return manifest, fmt.Sprint(fields["version"]), err
}

type target struct{ system, arch string }

// files lays an archive out as a Helm plugin.
func (t target) files(manifest []byte) ([]file, error) {
	binary, err := t.build()
	if err != nil {
		return nil, err
	}
	notices, err := t.notices()
	if err != nil {
		return nil, err
	}
	name, copies := "bin/helm-triage.exe", []copied{{"LICENSE", "LICENSE", plain}}
	if t.system != "windows" {
		name, copies = "bin/helm-triage", append(copies,
			copied{"plugin.complete", "plugin.complete", executable},
			copied{"scripts/kubectl_complete-helm_triage", "bin/kubectl_complete-helm_triage", executable})
	}
	files := []file{{"plugin.yaml", plain, manifest}, {name, executable, binary}, {"THIRD-PARTY-LICENSES", plain, notices}}
	for _, c := range copies {
		content, err := os.ReadFile(c.from)
		if err != nil {
			return nil, err
		}
		files = append(files, file{c.to, c.mode, content})
	}
	return files, nil
}

type copied struct {
	from, to string
	mode     os.FileMode
}

func (t target) build() ([]byte, error) {
	folder, err := os.MkdirTemp("", "helm-triage-dist-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(folder) }() // a leftover in the temporary folder is no reason to fail
	path := filepath.Join(folder, "program")
	if _, err := t.goCommand("build", "-trimpath", "-ldflags=-s -w", "-o", path, program); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// notices gathers the licences of the modules in the program, which ask to travel with it.
func (t target) notices() ([]byte, error) {
	listed, err := t.goCommand("list", "-deps", "-f", `{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{else}}go {{.Root}}{{end}}`, program)
	if err != nil {
		return nil, err
	}
	var notices bytes.Buffer
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(listed))) {
		module, folder, _ := strings.Cut(strings.TrimSpace(line), " ")
		if folder == "" {
			continue
		}
		entries, err := os.ReadDir(folder)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if !entry.IsDir() && licenceFile.MatchString(entry.Name()) {
				text, err := os.ReadFile(filepath.Join(folder, entry.Name()))
				if err != nil {
					return nil, err
				}
				fmt.Fprintf(&notices, "==== %s: %s\n\n%s\n", module, entry.Name(), text)
			}
		}
	}
	return notices.Bytes(), nil
}

var licenceFile = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)([-.](txt|md|mit|apache.*))?$`)

// goCommand overrides the settings by which one machine's build would differ from another's.
func (t target) goCommand(args ...string) (string, error) {
	command := exec.Command("go", args...)
	command.Env = append(os.Environ(),
		"GOOS="+t.system, "GOARCH="+t.arch, "CGO_ENABLED=0", "GOAMD64=v1", "GOARM64=v8.0", "GOFLAGS=-mod=readonly", "GOEXPERIMENT=", "GOWORK=off")
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w", args[0], err)
	}
	return string(output), nil
}
