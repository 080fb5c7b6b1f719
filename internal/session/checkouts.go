package session

import (
	"sync"

	"intutic-gate/internal/place"
)

// Checkouts tells the gate where each session's repositories are mounted, so
// that it guards them as it does the project. The zero Checkouts is ready, and
// safe for concurrent use.
type Checkouts struct{ bySession sync.Map }

// Of returns the folders of a session's repositories.
func (c *Checkouts) Of(sessionID string) []string {
	found, _ := c.bySession.Load(sessionID)
	dirs, _ := found.([]string)
	return dirs
}

func (c *Checkouts) note(sessionID string, s *state) {
	var dirs []string
	for _, resource := range s.Resources {
		if resource.Type == "github_repository" && place.IsAbs(resource.MountPath) {
			dirs = append(dirs, place.Join("/", resource.MountPath))
		}
	}
	c.bySession.Store(sessionID, dirs)
}

func (c *Checkouts) forget(sessionID string) { c.bySession.Delete(sessionID) }
