// Package apis knows which Kubernetes release removed which API.
package apis

import (
	_ "embed"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

//go:generate go run ./generate

//go:embed removed.tsv
var table string

// Version is the minor number of a Kubernetes 1.x release; 0 is unknown.
type Version int

func (v Version) String() string { return "1." + strconv.Itoa(int(v)) }

var versionText = regexp.MustCompile(`^v?1\.([1-9]\d{0,2})(\.\d+)?([-+].*)?$`)

// ParseVersion reads "1.34", "v1.34.3" or "1.34.3-gke.1".
func ParseVersion(text string) (Version, error) {
	match := versionText.FindStringSubmatch(text)
	if match == nil {
		return 0, fmt.Errorf("%q is not a Kubernetes version such as 1.34", text)
	}
	minor, err := strconv.Atoi(match[1])
	return Version(minor), err
}

type removal struct {
	in          Version
	replacement string
}

// Newest is the latest release that the table was made from.
var Newest, removals = func() (newest Version, removals map[[2]string]removal) {
	removals = map[[2]string]removal{}
	for line := range strings.Lines(table) {
		switch columns := strings.Split(strings.TrimRight(line, "\r\n"), "\t"); len(columns) {
		case 2:
			newest, _ = ParseVersion("1." + columns[1])
		case 4:
			in, _ := ParseVersion("1." + columns[2])
			removals[[2]string{columns[0], columns[1]}] = removal{in, columns[3]}
		}
	}
	return newest, removals
}()

// RemovedIn returns the release that stops serving an API, or 0 if none is known to.
func RemovedIn(apiVersion, kind string) Version { return removals[[2]string{apiVersion, kind}].in }

// Replacement returns the API version that a release serves instead, or "" if the kind is gone altogether.
func Replacement(apiVersion, kind string, on Version) string {
	for {
		found, removed := removals[[2]string{apiVersion, kind}]
		if !removed || found.in > on {
			return apiVersion
		}
		apiVersion = found.replacement // which may have been removed in its turn
	}
}
