package imagecheck

import (
	"net/url"

	"intutic-gate/internal/call"
	"intutic-gate/internal/place"
)

// A SARIFLog is a report in SARIF 2.1.0, ready to be written as JSON.
type SARIFLog struct {
	Schema  string      `json:"$schema"`
	Version string      `json:"version"`
	Runs    [1]sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name    string      `json:"name"`
			Version string      `json:"version"`
			Rules   []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	Results []sarifResult `json:"results"`
}

type sarifRule struct {
	ID      call.Code `json:"id"`
	Summary sarifText `json:"shortDescription"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifResult struct {
	RuleID    call.Code       `json:"ruleId"`
	Level     string          `json:"level"`
	Message   sarifText       `json:"message"`
	Locations []sarifLocation `json:"locations,omitempty"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

// SARIF returns the report for a code scanning service.
func (r Report) SARIF(version string) SARIFLog {
	log := SARIFLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0"}
	run := &log.Runs[0]
	run.Tool.Driver.Name, run.Tool.Driver.Version = "intutic-gate", version
	run.Tool.Driver.Rules = []sarifRule{
		{CodeUnparseable, sarifText{"The images cannot be known"}},
		{CodeUnpinnedLatest, sarifText{"An image has no tag, or the tag latest"}},
		{CodeUnpinnedTag, sarifText{"An image is not pinned to a digest"}},
		{CodeUnknownRegistry, sarifText{"An image is outside the allowed registries"}},
		{CodeUnknownImage, sarifText{"An image is not in the allowlist"}},
		{CodeDigestMismatch, sarifText{"An image's digest is not approved"}},
	}
	for _, p := range r.Problems {
		result := sarifResult{RuleID: p.Code, Level: "error", Message: sarifText{p.Advice()}}
		if p.File != "" {
			address := url.URL{Path: p.File}
			if place.IsAbs(p.File) {
				address = url.URL{Scheme: "file", Path: place.Join("/", "./"+p.File)}
			}
			var at sarifLocation
			at.Physical.Artifact.URI, at.Physical.Region.StartLine = address.String(), max(1, p.Line)
			result.Locations = append(result.Locations, at)
		}
		run.Results = append(run.Results, result)
	}
	return log
}
