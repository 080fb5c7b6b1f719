package eval

import (
	"context"

	"intutic-gate/internal/call"
)

// mcpTier refuses the MCP servers and tools that the snapshot or a policy file does not admit.
type mcpTier struct{}

func (mcpTier) Name() string { return "mcp-servers" }

func (mcpTier) Check(_ context.Context, c *Call) ([]call.Finding, error) {
	var findings []call.Finding
	for _, name := range c.Names() {
		findings = append(findings, c.Snapshot().CheckMCP(name)...)
		for _, local := range c.Policy.MCP() {
			for _, f := range local.Check(name) {
				f.Source = local.Source
				findings = append(findings, f)
			}
		}
	}
	return findings, nil
}
