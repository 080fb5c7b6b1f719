package eval

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"intutic-gate/internal/atomicfile"
	"intutic-gate/internal/place"
)

// project returns the folder that the agent started in, so that it does not follow cd.
func (g *Gate) project(c *Call) string {
	switch {
	case g.config.RepoRoot != "":
		if c.Places.CanBeProject(g.config.RepoRoot) {
			return g.config.RepoRoot
		}
		return ""
	case c.StartDir != "":
		return c.Places.FindProject(c.StartDir)
	case c.SessionID != "":
		if project, pinned := g.sessions.project(g.config.StateDir, c.SessionID); pinned {
			return project
		}
		c.unpinned = true
	}
	return c.Places.FindProject(c.Dir)
}

// sessions remembers each session's project, in one small file a session.
type sessions struct {
	// last keeps a stream of calls from reading the same file again and again,
	// and holds the pin where the home is read-only.
	mutex sync.Mutex
	last  struct{ id, project string }
}

const (
	pinHeader   = "intutic-gate session 1\n"
	pinLifetime = 90 * 24 * time.Hour
)

func pinFile(stateDir, sessionID string) string {
	sum := sha256.Sum256([]byte(sessionID))
	return filepath.Join(stateDir, "sessions", hex.EncodeToString(sum[:16]))
}

func (s *sessions) project(stateDir, sessionID string) (string, bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.last.id != sessionID {
		const longestPin = 8 << 10
		text, _ := place.LocalDisk().ReadFile(pinFile(stateDir, sessionID), longestPin) // an unreadable pin is no pin
		project, valid := strings.CutPrefix(text, pinHeader)
		if project, whole := strings.CutSuffix(project, "\n"); valid && whole {
			s.last.id, s.last.project = sessionID, project
		}
	}
	return s.last.project, s.last.id == sessionID
}

func (s *sessions) pin(stateDir string, c *Call) error {
	if !c.unpinned {
		return nil
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.last.id, s.last.project = c.SessionID, c.Places.Project
	file := pinFile(stateDir, c.SessionID)
	// One new session in 256 clears out the old ones.
	if strings.HasPrefix(filepath.Base(file), "00") {
		removeOlder(filepath.Dir(file), c.gate.config.Now().Add(-pinLifetime))
	}
	return atomicfile.WriteCache(file, []byte(pinHeader+c.Places.Project+"\n"))
}

func removeOlder(dir string, than time.Time) {
	entries, _ := os.ReadDir(dir) // what is left is removed next time
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.ModTime().Before(than) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
