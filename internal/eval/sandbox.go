package eval

import "intutic-gate/internal/place"

// A Sandbox is another machine that the calls run on. The zero Sandbox is this machine.
type Sandbox struct{}

// deployDisk is where a deploy's manifests and allowlist are read.
func (c *Call) deployDisk() place.Disk { return c.Places.Disk }
