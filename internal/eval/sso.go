package eval

import (
	"context"

	"intutic-gate/internal/call"
)

// ssoTier refuses the tools that the member's SSO groups do not clear.
type ssoTier struct{}

func (ssoTier) Name() string { return "sso-groups" }

func (ssoTier) Check(_ context.Context, c *Call) ([]call.Finding, error) {
	var findings []call.Finding
	for _, name := range c.Names() {
		findings = append(findings, c.Snapshot().CheckSSO(name)...)
	}
	return findings, nil
}
