// Command generate writes removed.tsv from the lifecycle markers of k8s.io/api.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	module      = "k8s.io/api@v0.37.2"
	newestMinor = 37
)

// deleted lists what k8s.io/api no longer has, or never had: API version, kind, minor version, replacement.
var deleted = []string{
	"apiextensions.k8s.io/v1beta1\tCustomResourceDefinition\t22\tapiextensions.k8s.io/v1",
	"apiregistration.k8s.io/v1beta1\tAPIService\t22\tapiregistration.k8s.io/v1",
	"autoscaling/v2beta1\tHorizontalPodAutoscaler\t25\tautoscaling/v2",
	"autoscaling/v2beta2\tHorizontalPodAutoscaler\t26\tautoscaling/v2",
	"batch/v2alpha1\tCronJob\t21\tbatch/v1",
	"extensions/v1beta1\tPodSecurityPolicy\t16\tpolicy/v1beta1",
	"node.k8s.io/v1beta1\tRuntimeClass\t25\tnode.k8s.io/v1",
	"policy/v1beta1\tPodSecurityPolicy\t25\t",
	"rbac.authorization.k8s.io/v1alpha1\tClusterRole\t22\trbac.authorization.k8s.io/v1",
	"rbac.authorization.k8s.io/v1alpha1\tClusterRoleBinding\t22\trbac.authorization.k8s.io/v1",
	"rbac.authorization.k8s.io/v1alpha1\tRole\t22\trbac.authorization.k8s.io/v1",
	"rbac.authorization.k8s.io/v1alpha1\tRoleBinding\t22\trbac.authorization.k8s.io/v1",
	"scheduling.k8s.io/v1alpha1\tPriorityClass\t22\tscheduling.k8s.io/v1",
}

var (
	groupName   = regexp.MustCompile(`const GroupName = "([^"]*)"`)
	removed     = regexp.MustCompile(`func \(in \*(\w+)\) APILifecycleRemoved\(\).*\s+return 1, (\d+)`)
	replacement = `func \(in \*%s\) APILifecycleReplacement\(\).*\s+return schema.GroupVersionKind\{Group: "([^"]*)", Version: "([^"]*)"`
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	var downloaded struct{ Dir string }
	must(0, json.Unmarshal(must(exec.Command("go", "mod", "download", "-json", module).Output()), &downloaded))
	rows := map[string]string{}
	for _, file := range must(filepath.Glob(filepath.Join(downloaded.Dir, "*", "*", "zz_generated.prerelease-lifecycle.go"))) {
		folder, source := filepath.Dir(file), string(must(os.ReadFile(file)))
		group := groupName.FindSubmatch(must(os.ReadFile(filepath.Join(folder, "register.go"))))[1]
		for _, match := range removed.FindAllStringSubmatch(source, -1) {
			kind, successor := match[1], ""
			if found := regexp.MustCompile(fmt.Sprintf(replacement, kind)).FindStringSubmatch(source); found != nil {
				successor = found[1] + "/" + found[2]
			} else if stable, err := os.ReadFile(filepath.Join(folder, "..", "v1", "types.go")); err == nil && strings.Contains(string(stable), "type "+kind+" struct") {
				successor = string(group) + "/v1"
			}
			if !strings.HasSuffix(kind, "List") {
				rows[fmt.Sprintf("%s/%s\t%s", group, filepath.Base(folder), kind)] = match[2] + "\t" + successor
			}
		}
	}
	for _, row := range deleted {
		columns := strings.SplitN(row, "\t", 3)
		rows[columns[0]+"\t"+columns[1]] = columns[2]
	}
	lines := []string{fmt.Sprintf("# Generated from %s by `go generate`: API version, kind, the 1.x that removes it, replacement.\n# newest\t%d", module, newestMinor)}
	for api, removal := range rows {
		lines = append(lines, api+"\t"+removal)
	}
	slices.Sort(lines)
	must(0, os.WriteFile("removed.tsv", []byte(strings.Join(lines, "\n")+"\n"), 0o600))
}
