package eval

import (
	"context"

	"intutic-gate/internal/call"
)

// sizeTier reads the call's arguments, and refuses those past the limits.
type sizeTier struct{}

func (sizeTier) Name() string { return "size" }

func (sizeTier) Check(_ context.Context, c *Call) ([]call.Finding, error) {
	if !c.InputFits() {
		return nil, call.Fail(call.CodeTooLarge, "the call's arguments are over %d bytes; split the work into smaller calls", call.MaxInput)
	}
	if err := c.read(); err != nil {
		return nil, err
	}
	for _, command := range c.Request.Commands {
		if len(command.Line) > call.MaxCommand {
			return nil, call.Fail(call.CodeTooLarge, "the command is over %d bytes; write long content to a file with a file tool", call.MaxCommand)
		}
	}
	return nil, nil
}
