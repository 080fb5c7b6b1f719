package eval

import (
	"context"
	"slices"

	"intutic-gate/internal/call"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/imagecheck"
)

// imagesTier refuses a deploy that would start an image that is not pinned and
// approved, and flags a manifest that is written with one.
type imagesTier struct{ gate *Gate }

func (imagesTier) Name() string { return "images" }

func (imagesTier) Check(ctx context.Context, c *Call) ([]call.Finding, error) {
	if c.Analysis == nil {
		return nil, nil
	}
	deploys := imagecheck.Deploys(c.Analysis)
	if len(deploys) == 0 && !slices.ContainsFunc(c.Analysis.Effects, imagecheck.WritesManifest) {
		return nil, nil
	}
	checker := c.imageChecker()
	var found imageFindings
	for _, deploy := range deploys {
		// The level comes first, so that nothing is rendered for a check that is off.
		if f := c.imageFinding(deploy.Rule, deploy.Run); f.Level != call.Off {
			found.add(f, checker.Check(ctx, deploy))
		}
	}
	for _, e := range c.Analysis.Effects {
		if !imagecheck.WritesManifest(e) {
			continue
		}
		if f := c.imageFinding(imagecheck.RuleForFile(e.Path), e.Run); f.Level != call.Off {
			f.Level, f.Scope.Paths = min(f.Level, call.Warn), []string{e.Path}
			found.add(f, checker.CheckWritten(ctx, e))
		}
	}
	for i := range found.findings {
		found.findings[i].Code, found.findings[i].Reason = imagecheck.Reason(found.problems[i])
	}
	return found.findings, nil
}

func (c *Call) imageFinding(rule string, run *effects.Run) call.Finding {
	return c.adjust(call.Finding{Level: call.Block, RuleID: rule, Source: "built-in"}, run)
}

// imageFindings joins the problems of one level, so that one refusal lists them all.
type imageFindings struct {
	findings []call.Finding
	problems [][]imagecheck.Problem
}

func (all *imageFindings) add(f call.Finding, problems []imagecheck.Problem) {
	if len(problems) == 0 {
		return
	}
	at := slices.IndexFunc(all.findings, func(other call.Finding) bool { return other.Level == f.Level })
	if at < 0 {
		all.findings, all.problems = append(all.findings, f), append(all.problems, problems)
		return
	}
	all.findings[at].Scope.Paths = append(all.findings[at].Scope.Paths, f.Scope.Paths...)
	all.problems[at] = append(all.problems[at], problems...)
}

func (c *Call) imageChecker() *imagecheck.Checker {
	config := &c.gate.config
	return &imagecheck.Checker{
		Disk: c.deployDisk(), Places: c.Places, Dir: c.Dir, AllowlistPath: config.AllowlistPath, Analysis: c.Analysis,
		Getenv: c.machine().getenv, Environ: config.Environ, Sandboxed: config.Sandbox.exists(),
	}
}

// ImageChecker returns the image check as a call in dir would meet it.
func (g *Gate) ImageChecker(dir string) *imagecheck.Checker {
	checker := g.newCall(&call.Call{Dir: dir}, Explaining).imageChecker()
	checker.Disk = checker.Disk.Unrecorded()
	return checker
}
