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

// A PasswordLogin asks for a token in place of a key.
type PasswordLogin struct {
	Email    string `json:"email"`
	Password string `json:"password"`
}

// A Token answers a [PasswordLogin], and serves as a key until it expires.
type Token struct {
	AccessToken string `json:"accessToken"`
	// ExpiresIn is in seconds.
	ExpiresIn int `json:"expiresIn"`
}

// LogIn trades a password for a token. The client needs no key.
func (c *Client) LogIn(ctx context.Context, login PasswordLogin) (Token, error) {
	var token Token
	err := c.do(ctx, request{route: RouteLogin, body: login}, &token)
	if err == nil && token.AccessToken == "" {
		err = c.garbled()
	}
	return token, err
}
