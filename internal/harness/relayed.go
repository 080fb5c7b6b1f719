package harness

import "intutic-gate/internal/call"

// ReadRelayed reads a call that another gate passes on as [Decode] would: it unpacks
// arguments that came as JSON text, and adds the tool's other names. The call is usable even with an error.
func ReadRelayed(c *call.Call) (err error) {
	d := draft{Call: *c}
	if d.Input.IsString() {
		err = d.readInput()
	}
	d.addAliases()
	*c = d.Call
	return err
}
