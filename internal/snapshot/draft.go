package snapshot

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/call"
)

// writerMark is a comment that tells our files from those of Intutic's daemon.
const writerMark = "#writer intutic-gate"

const timeLayout = "2006-01-02T15:04:05.000Z"

// A Draft is a snapshot to be written.
type Draft struct {
	// Origin names the control plane, so that a refresh from another leaves the file alone.
	Origin    string
	Workspace string
	Generated time.Time
	Opaque    bool
	SSO       *SSO
	// Registry's AllowedServers are not written: those below are.
	Registry *MCPPolicy
	// AllowedServers is unrestricted if nil. ShadowAllowlist only reports the others.
	AllowedServers  []string
	ShadowAllowlist bool
	// Records are any others, each as its tag and at most four more columns.
	Records [][]string
	Lines   []Line
	// TeamPolicy is the control plane's policy.yaml, if it has one.
	TeamPolicy string
	// ForOthers are the lines that this gate skips, as it has their rules at first hand.
	ForOthers []Line
	// RecordsForOthers are the same for @rule records.
	RecordsForOthers [][]string
}

// A Line is a rule line.
type Line struct {
	ID string
	// Level is Shadow, Warn, Hold or Block.
	Level      call.Level
	IgnoreCase bool
	Subject    string
	Reason     string
	// Pattern should pass [CheckPortable]. ArgPattern may be any JavaScript expression.
	Pattern, ArgPattern string
}

// An SSO is the @sso_groups record.
type SSO struct {
	Policy SSOPolicy `json:"policy"`
	// Member is nil if the member is unknown.
	Member   *SSOMember `json:"member"`
	IssuedAt string     `json:"issuedAt"`
}

// An SSOPolicy limits tools to the members of some groups.
type SSOPolicy struct {
	HighRiskTools  []string `json:"highRiskTools"`
	RequiredGroups []string `json:"requiredGroups"`
	RequireOboFor  []string `json:"requireOboFor"`
}

// An SSOMember is the person whom a snapshot is for.
type SSOMember struct {
	MemberID  string   `json:"memberId"`
	SSOGroups []string `json:"ssoGroups"`
}

// Encode returns the file. No text in the draft can add a line or a column to it.
func (d Draft) Encode() ([]byte, error) {
	generated := d.Generated.UTC().Format(timeLayout)
	rows := [][]string{{"@format", strconv.Itoa(newestFormat)}}
	var ssoLines [][]string
	if d.Opaque {
		rows = append(rows, []string{"@intervention_mode", "OPAQUE"})
	}
	if d.SSO != nil {
		sso := *d.SSO
		sso.IssuedAt = cmp.Or(sso.IssuedAt, generated)
		rows, ssoLines = append(rows, sso.record()), sso.lines()
	}
	if d.Registry != nil {
		registry := *d.Registry
		registry.DefaultPolicy, registry.AllowedServers = cmp.Or(registry.DefaultPolicy, "allow"), nil
		rows = append(rows, []string{"@mcp_registry", encodeRecord(registry)})
	}
	if d.AllowedServers != nil {
		rows = append(rows, d.allowlist())
	}
	rows = append(append(rows, d.Records...), ssoLines...)
	for _, line := range d.Lines {
		rows = append(rows, line.columns())
	}
	if d.TeamPolicy != "" || len(d.ForOthers) > 0 {
		rows = append(rows, teamRecord(d.TeamPolicy))
	}
	rows = append(rows, d.RecordsForOthers...)
	for _, line := range d.ForOthers {
		rows = append(rows, line.columns())
	}
	return assemble(d.Origin, d.Workspace, generated, rows)
}

func (d Draft) allowlist() []string {
	var names []string
	for _, name := range d.AllowedServers {
		// The list has no escapes, and half of a name would admit another server.
		if !strings.ContainsAny(name, ",\t\r\n") {
			names = append(names, name)
		}
	}
	level := call.Block
	if d.ShadowAllowlist {
		level = call.Shadow
	}
	return []string{"@mcp_allowlist", level.String(), strings.Join(names, ",")}
}

func (l Line) columns() []string {
	flags := "-"
	if l.IgnoreCase {
		flags = "i"
	}
	// Such an id would make the line a comment or a record.
	columns := []string{strings.TrimLeft(l.ID, "#@"), l.Level.String(), flags, l.Subject, l.Reason, l.Pattern}
	if l.ArgPattern != "" {
		columns = append(columns, base64.StdEncoding.EncodeToString([]byte(l.ArgPattern)))
	}
	return columns
}

func (s SSO) record() []string { return []string{"@sso_groups", encodeRecord(s)} }

// lines repeats the record's refusals for the readers that know only rule lines.
func (s SSO) lines() (rows [][]string) {
	p := s.Policy.withMember(nil)
	if s.Member != nil {
		p.memberGroups = s.Member.SSOGroups
	}
	for _, entry := range append(append([]string{}, p.requireOboFor...), p.highRiskTools...) {
		names := regexp.QuoteMeta(entry)
		if !strings.HasPrefix(entry, mcpPrefix) {
			names += "|" + mcpPrefix + ".+" + mcpSeparator + names
		}
		if id, reason := p.refusal(entry, true); id != "" && entry != "" && CheckPortable(names) == nil {
			rows = append(rows, Line{ID: id, Level: call.Block, Subject: "tool", Reason: reason, Pattern: " (" + names + ") "}.columns())
		}
	}
	return rows
}

func encodeRecord(payload any) string {
	text, _ := json.Marshal(payload, json.Deterministic(true), jsontext.AllowInvalidUTF8(true)) // strings and lists of them always encode
	return base64.StdEncoding.EncodeToString(text)
}

func assemble(origin, workspace, generated string, rows [][]string) ([]byte, error) {
	oneColumn := strings.NewReplacer("\t", " ", "\r", " ", "\n", " ")
	var body []byte
	for _, row := range rows {
		for _, column := range row {
			body = append(append(body, oneColumn.Replace(strings.ToValidUTF8(column, "\uFFFD"))...), '\t')
		}
		body[len(body)-1] = '\n'
	}
	text := fmt.Appendf(nil, "# Written by `intutic-gate policy sync`. Any edit makes it unverified.\n%s\n#origin %s\n#digest %s\n#workspace %s\n#generated %s\n%s",
		writerMark, oneColumn.Replace(origin), parse("", body).actualDigest, oneColumn.Replace(workspace), generated, body)
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("the snapshot would be over the limit of %d MiB; the workspace needs fewer rules", maxFileBytes>>20)
	}
	return text, nil
}
