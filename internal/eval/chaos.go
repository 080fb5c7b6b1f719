package eval

import "context"

// ChaosConfig names a chaos run's files.
type ChaosConfig struct{}

type chaosState struct{}

// injectFaults may turn an allowed call into a refusal.
func (g *Gate) injectFaults(context.Context, *Decision) {}
