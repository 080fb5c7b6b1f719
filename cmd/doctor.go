package cmd

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"intutic-gate/internal/call"
	"intutic-gate/internal/doctor"
	"intutic-gate/internal/install"
)

func newDoctorCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "doctor [HARNESS…]",
		Short: "Check that the gate protects this machine",
		Long: "Check the coding agents named, or all those found, and then the gate's own set-up.\n" +
			"Each problem comes with its fix. Exits 1 if calls go unjudged, or are refused for a fault.",
		ValidArgsFunction: completeHarnesses,
	}
	asJSON := addJSONFlag(command)
	command.RunE = func(command *cobra.Command, names []string) error { return a.doctor(command.Context(), names, *asJSON) }
	return command
}

func (a *app) doctor(ctx context.Context, names []string, asJSON bool) error {
	s, settingsErr := a.setUp()
	if s.config.Home == "" {
		return settingsErr
	}
	m := s.machine()
	harnesses, err := hookOptions{}.choose(m, names, func(h install.Harness) bool { return h.Present(m) })
	if err != nil {
		return err
	}
	dir, _ := workingDir()
	setup := doctor.Setup{Machine: m, Harnesses: harnesses, Config: s.config, SettingsErr: settingsErr, Dir: cmp.Or(dir, m.Home)}
	if s.config.Remote.Client != nil {
		setup.ControlPlane, _ = s.controlPlane() // its one error is that there is none
	}
	report := setup.Examine(ctx)
	if asJSON {
		err = printJSON(report)
	} else {
		printCheckUp(report)
	}
	if err == nil && !report.Healthy {
		return exitStatus(exitFailure)
	}
	return err
}

func printCheckUp(report doctor.Report) {
	for _, c := range report.Checks {
		status := fmt.Sprintf("%-6s", c.Status)
		switch c.Status {
		case doctor.OK:
			status = paint(call.Off, status)
		case doctor.Unused:
			status = faint(status)
		case doctor.Warn:
			status = paint(call.Warn, status)
		case doctor.Fail:
			status = paint(call.Block, status)
		}
		fmt.Printf("%s  %-13s  %s\n", status, c.Name, call.Printable(c.Detail))
		if c.Fix != "" {
			fmt.Printf("%23s%s %s\n", "", bold("Fix:"), call.Printable(c.Fix))
		}
	}
	switch {
	case !report.Healthy:
		fmt.Println("\nThe gate is not working as it should.")
	case slices.ContainsFunc(report.Checks, func(c doctor.Check) bool { return c.Status == doctor.Warn }):
		fmt.Println("\nThe gate is working, with warnings.")
	default:
		fmt.Println("\nThe gate is working.")
	}
}
