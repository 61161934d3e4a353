# This is the format that both Helm 3 and Helm 4 read.
name: triage
version: 0.1.0
usage: diagnose Helm releases from a snapshot of a cluster
description: Says what is wrong with Helm releases, why, and how to fix it, from a kubectl dump, must-gather or support bundle.
platformCommand:
  - command: ${HELM_PLUGIN_DIR}/bin/helm-triage
  - os: windows
    command: ${HELM_PLUGIN_DIR}/bin/helm-triage.exe
# A clone is built with Go. An archive holds the program, and its copy of this file has no hooks.
platformHooks:
  install:
    - command: go
      args: [build, -C, "${HELM_PLUGIN_DIR}", -trimpath, -o, bin/, ./cmd/helm-triage]
  update:
    - command: go
      args: [build, -C, "${HELM_PLUGIN_DIR}", -trimpath, -o, bin/, ./cmd/helm-triage]
