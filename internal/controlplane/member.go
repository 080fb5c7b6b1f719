package controlplane

import "context"

// A Member is the person behind a key.
type Member struct {
	MemberID    string `json:"memberId"`
	WorkspaceID string `json:"workspaceId"`
	Email       string `json:"email"`
	DisplayName string `json:"displayName"`
	// Role is OWNER, ADMIN, EM, DEVELOPER or VIEWER.
	Role        string `json:"role"`
	IsActive    bool   `json:"isActive"`
	LastLoginAt *Time  `json:"lastLoginAt"`
	CreatedAt   Time   `json:"createdAt,omitzero"`
	OrgID       string `json:"orgId"`
}

// WhoAmI returns the member behind the key.
func (c *Client) WhoAmI(ctx context.Context) (Member, error) {
	var member Member
	err := c.do(ctx, request{route: RouteWhoAmI}, &member)
	if err == nil && member.MemberID == "" {
		err = c.garbled()
	}
	return member, err
}
