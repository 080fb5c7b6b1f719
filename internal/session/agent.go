package session

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"intutic-gate/internal/call"
)

// A state is a session as the API describes it.
type state struct {
	ID         string    `json:"id"`
	Status     string    `json:"status"`
	ArchivedAt string    `json:"archived_at"`
	UpdatedAt  time.Time `json:"updated_at"`
	Agent      agent     `json:"agent"`
	Resources  []struct {
		Type      string `json:"type"`
		MountPath string `json:"mount_path"`
	} `json:"resources"`
}

// ended is the only sign of archiving, which adds no event.
func (s *state) ended() bool { return s.Status == "terminated" || s.ArchivedAt != "" }

type agent struct {
	Name       string    `json:"name"`
	Tools      []toolset `json:"tools"`
	Multiagent struct {
		Agents    []agent `json:"agents"`
		Subagents roster  `json:"subagents"`
		Workflows roster  `json:"workflows"`
	} `json:"multiagent"`
}

type roster struct {
	Agents []agent `json:"predefined_agents"`
}

type toolset struct {
	Type    string       `json:"type"`
	Server  string       `json:"mcp_server_name"`
	Default toolConfig   `json:"default_config"`
	Configs []toolConfig `json:"configs"`
}

type toolConfig struct {
	Name    string `json:"name"`
	Enabled *bool  `json:"enabled"`
	Policy  struct {
		Type string `json:"type"`
	} `json:"permission_policy"`
}

const (
	alwaysAsk   = "always_ask"
	alwaysAllow = "always_allow"
	shellTool   = "bash"
)

var builtInTools = [...]string{shellTool, "read", "write", "edit", "glob", "grep", "web_fetch", "web_search"}

// policy returns a tool's permission policy, or "" if the tool is switched off.
func (t *toolset) policy(tool, fallback string) string {
	var own toolConfig
	if at := slices.IndexFunc(t.Configs, func(c toolConfig) bool { return c.Name == tool }); at >= 0 {
		own = t.Configs[at]
	}
	if enabled := cmp.Or(own.Enabled, t.Default.Enabled); enabled != nil && !*enabled {
		return ""
	}
	return cmp.Or(own.Policy.Type, t.Default.Policy.Type, fallback)
}

// A gap is the tools of one agent whose policy lets calls run without a pause.
type gap struct {
	agent, policy string
	tools         []string
}

// gaps returns those of the agent, and of the agents that it can start.
func (a *agent) gaps() []gap {
	var gaps []gap
	note := func(tool, policy string) {
		if policy == "" || policy == alwaysAsk {
			return
		}
		at := slices.IndexFunc(gaps, func(g gap) bool { return g.policy == policy })
		if at < 0 {
			at, gaps = len(gaps), append(gaps, gap{agent: a.Name, policy: policy})
		}
		gaps[at].tools = append(gaps[at].tools, tool)
	}
	for _, set := range a.Tools {
		switch {
		case strings.HasPrefix(set.Type, "agent_toolset"):
			for _, tool := range builtInTools {
				note(tool, set.policy(tool, alwaysAllow))
			}
		case set.Type == "mcp_toolset":
			note(call.Reading{Server: set.Server, Tool: "*"}.Name(), set.policy("*", alwaysAsk))
			for _, c := range set.Configs {
				note(call.Reading{Server: set.Server, Tool: c.Name}.Name(), set.policy(c.Name, alwaysAsk))
			}
		}
	}
	for _, other := range slices.Concat(a.Multiagent.Agents, a.Multiagent.Subagents.Agents, a.Multiagent.Workflows.Agents) {
		gaps = append(gaps, other.gaps()...)
	}
	return gaps
}

func (g gap) opensShell() bool { return g.policy == alwaysAllow && slices.Contains(g.tools, shellTool) }

func (g gap) String() string {
	effect := "their calls never reach the gate"
	if g.policy != alwaysAllow {
		effect = "the gate sees only the calls that the server asks about"
	}
	return fmt.Sprintf("agent %q has these tools on %s, so %s: %s", g.agent, g.policy, effect, strings.Join(g.tools, ", "))
}

// An ungatedError refuses to watch a session whose shell does not pause.
type ungatedError struct{ gap }

func (e ungatedError) Error() string {
	return fmt.Sprintf(`agent %q has bash on always_allow, so its commands never reach the gate.
Give the toolset this policy in the agent's "tools", and drop any other from its "configs":
  {"type": "agent_toolset_20260401", "default_config": {"permission_policy": {"type": "always_ask"}}}
A session keeps the tools it started with, so update it or start another. To watch it as it is, pass --allow-ungated`, e.agent)
}
