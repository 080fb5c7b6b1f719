package snapshot

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestAccessRulesDescribeTheRecordsAtTheirLevels(t *testing.T) {
	t.Parallel()
	for file, want := range map[string]string{
		"access.rules":  "block sso_group, block mcp_registry, block mcp_allowlist",
		"observe.rules": "block sso_group, block mcp_registry, shadow mcp_allowlist",
		"lines.rules":   "",
	} {
		var got []string
		for _, rule := range Load(Source{Path: filepath.Join(vectors, "snapshot", file)}).AccessRules() {
			got = append(got, rule.Level.String()+" "+rule.ID)
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s: got %q, want %q", file, got, want)
		}
	}
}
