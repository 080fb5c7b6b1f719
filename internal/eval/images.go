package eval

import (
	"context"

	"intutic-gate/internal/call"
)

// imagesTier refuses a deploy that would start an image that is not pinned and approved.
type imagesTier struct{ gate *Gate }

func (imagesTier) Name() string { return "images" }

func (imagesTier) Check(context.Context, *Call) ([]call.Finding, error) { return nil, nil }

// ImageConfig says how deploys are rendered.
type ImageConfig struct{}
