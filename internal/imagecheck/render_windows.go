package imagecheck

import "os/exec"

// stopWithChildren leaves the default, which ends the renderer alone.
func stopWithChildren(*exec.Cmd) {}
