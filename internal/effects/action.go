package effects

import (
	"slices"
	"strings"

	"intutic-gate/internal/argv"
)

// Actions is a set of the action tokens that policies name.
type Actions uint16

// The actions, in the order in which they are listed.
const (
	RunTests Actions = 1 << iota
	Deploy
	Publish
	Release
	SecretRead
	PIIExport
	HTTPPost
	DBWrite
	Migrate
	ProdWrite
	DestroyData
	ForcePush
	Payment
)

var actionNames = [...]string{
	"run_tests", "deploy", "publish", "release", "secret_read", "pii_export", "http_post", "db_write", "migrate",
	"prod_write", "destroy", "force_push", "payment",
}

// ActionNames lists every action without its "action:" prefix.
func ActionNames() []string { return slices.Clone(actionNames[:]) }

// ParseAction returns the action with this name, with or without its prefix.
func ParseAction(name string) (Actions, bool) {
	i := slices.Index(actionNames[:], strings.TrimPrefix(strings.ToLower(name), "action:"))
	if i < 0 {
		return 0, false
	}
	return 1 << i, true
}

// Tokens returns the actions as "action:" tokens.
func (a Actions) Tokens() []string {
	var tokens []string
	for i, name := range actionNames {
		if a&(1<<i) != 0 {
			tokens = append(tokens, "action:"+name)
		}
	}
	return tokens
}

func (h Harm) actions() Actions {
	switch {
	case h == GitForcePush:
		return ForcePush
	case h == DBUpdateAll:
		return DBWrite
	case strings.HasPrefix(string(h), "destructive.db."):
		return DBWrite | DestroyData
	case argv.OneOf("*.infra.*|*.cloud.*|*.container.*|*.disk.format", string(h)):
		return DestroyData
	}
	return 0
}

// noteProduction marks a program that is aimed at production.
func (r *Run) noteProduction() {
	const (
		flags     = "--prod,--context|--kube-context|--stage|--environment|--env|--namespace=prod*,-n=production"
		variables = "RAILS_ENV|NODE_ENV|RACK_ENV|MIX_ENV|APP_ENV"
		readOnly  = "get|describe|logs|top|diff|explain|list|ls|status|history|template|config|version,rollout status|history"
	)
	aimed := len(r.Args.Flags) > 0 && r.Args.Fits(flags)
	for name := range strings.SplitSeq(variables, "|") {
		value, _ := r.Getenv(name)
		aimed = aimed || strings.HasPrefix(value, "prod")
	}
	if aimed && !r.PrintsKnown && !r.Args.Fits(readOnly) && (r.tool == nil || r.tool.reads == nil) && r.Name() != "git" {
		r.Actions |= ProdWrite
	}
}

// notePersonal marks a program that reads or sends what is named like personal data.
func (r *Run) notePersonal(name string) {
	name = strings.ToLower(name)
	for _, word := range [...]string{"customer", "users.csv", "pii", "personal", "gdpr", "payroll"} {
		if strings.Contains(name, word) {
			r.Actions |= PIIExport
		}
	}
}
