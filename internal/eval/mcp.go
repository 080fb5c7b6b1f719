package eval

import (
	"context"
	"slices"

	"intutic-gate/internal/call"
)

// mcpTier refuses the MCP servers and tools that the snapshot or a policy file does not admit.
type mcpTier struct{}

func (mcpTier) Name() string { return "mcp-servers" }

func (mcpTier) Check(_ context.Context, c *Call) ([]call.Finding, error) {
	// The readings are weighed together: by itself, a wrong one is a server that nobody approved.
	names := slices.DeleteFunc(c.Names(), func(name string) bool {
		return slices.ContainsFunc(c.Readings, func(r call.Reading) bool { return r.Name() == name })
	})
	findings := c.Snapshot().CheckMCPReadings(c.Readings)
	for _, name := range names {
		findings = append(findings, c.Snapshot().CheckMCP(name)...)
	}
	for _, local := range c.Policy.MCP() {
		own := local.CheckReadings(c.Readings)
		for _, name := range names {
			own = append(own, local.Check(name)...)
		}
		for _, f := range own {
			f.Source = local.Source
			findings = append(findings, f)
		}
	}
	return findings, nil
}
