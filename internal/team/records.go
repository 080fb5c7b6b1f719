package team

import (
	"fmt"
	"path"
	"strings"

	"intutic-gate/internal/call"
	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/place"
	"intutic-gate/internal/workflow"
)

// sopID stands for the policy file, where a record must name the SOP that it is from.
const sopID = "team-policy"

// addWorkflow turns a workflow rule into a rule record.
func (t *translation) addWorkflow(rule workflow.Rule) {
	if rule.Kind == workflow.ScopePaths {
		// Leaving out one path would refuse the work that belongs there.
		prefixes, ok := prefixesOf(rule.Paths)
		if rule.Paths = prefixes; !ok {
			t.gap(rule.Line, "do not get scope_paths: they take up to 64 plain paths inside the project, and no globs")
			return
		}
	}
	number := len(t.records) + 1
	record := controlplane.GateRecord{SOPID: sopID, Kind: rule.Kind.RecordKind(), Rollout: "shadow"}
	record.Payload = rule.Payload(fmt.Sprintf("%s#%s:%d", sopID, record.Kind, number))
	if rule.Level != call.Shadow {
		record.Rollout, record.FallbackID = "enforce", record.UsualFallbackID(fmt.Sprint(number))
	}
	t.records = append(t.records, record)
}

func prefixesOf(globs []string) (prefixes []string, ok bool) {
	const mostPaths, longestPath = 64, 512
	for _, glob := range globs {
		prefix := path.Clean(strings.TrimSuffix(glob, "/**"))
		if place.IsAbs(glob) || strings.HasPrefix(prefix, "~") || strings.HasPrefix(prefix, "..") || strings.ContainsAny(prefix, "*?{\t\r\n") || len(prefix) > longestPath {
			return nil, false
		}
		if prefix == "." {
			prefix = "/" // as they spell the whole project
		}
		prefixes = append(prefixes, prefix)
	}
	return prefixes, len(prefixes) <= mostPaths
}
