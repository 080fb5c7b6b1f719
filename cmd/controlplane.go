package cmd

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/viper"

	"intutic-gate/internal/call"
	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/eval"
)

const (
	defaultReadOnlyTools = "read_file,list_files,read,cat,view"
	// patientTimeout is for a request that a person waits for, and no tool call does.
	patientTimeout = 10 * time.Second
)

func (s *setup) credentialsFile() string { return s.config.Home + "/.intutic/credentials.json" }

// givenAccount is as much of an account as the settings hold.
func (s *setup) givenAccount() controlplane.Account {
	return controlplane.Account{URL: s.settings.GetString("control-plane-url"), Key: s.settings.GetString("api-key"), WorkspaceID: s.settings.GetString("workspace-id")}
}

// addControlPlane fills in the control plane from the settings and the stored login.
func (s *setup) addControlPlane() error {
	account, err := controlplane.Resolve(s.givenAccount(), s.credentialsFile())
	if errors.Is(err, controlplane.ErrNoKey) {
		// Anything but a plain "false" requires one, so that a typo cannot switch it off.
		if required, bad := strconv.ParseBool(cmp.Or(os.Getenv("INTUTIC_REQUIRE_CONTROL_PLANE"), "false")); !required && bad == nil {
			return nil
		}
		err = fmt.Errorf("%w, and one is required here; the user must run `intutic-gate login`, or set INTUTIC_API_KEY", err)
	}
	if err == nil {
		err = s.checkKeyBinding(account.URL)
	}
	if err != nil {
		return call.Fail(call.CodeMisconfigured, "%v", err)
	}
	s.config.WorkspaceID = account.WorkspaceID
	s.config.Remote = eval.Remote{
		Client:      controlplane.NewClient(account, time.Duration(s.settings.GetInt("timeout-ms"))*time.Millisecond),
		UseSOPRules: s.settings.GetBool("use-sop-rules"), UseHookGate: s.settings.GetBool("use-hook-gate"), FailClosed: s.settings.GetBool("fail-closed"),
		ReadOnlyTools: strings.Fields(strings.ReplaceAll(cmp.Or(os.Getenv("INTUTIC_READ_ONLY_TOOLS"), defaultReadOnlyTools), ",", " ")),
		StartCourier:  func() error { return errand{Account: account, StateDir: s.config.StateDir}.start(stageDetach) },
	}
	return nil
}

// checkKeyBinding keeps a key that is stored in config.yaml to the URL stored
// beside it, since a project's harness settings can set variables.
func (s *setup) checkKeyBinding(address string) error {
	if !s.settings.InConfig("api-key") || !s.settings.InConfig("control-plane-url") {
		return nil
	}
	stored := viper.New()
	if err := readConfigFile(stored, s.config.Home+"/.intutic/config.yaml"); err != nil {
		return err
	}
	storedURL, _ := controlplane.CleanURL(stored.GetString("control-plane-url")) // a bad one equals no good one
	if key := stored.GetString("api-key"); key != "" && key == s.settings.GetString("api-key") && storedURL != address {
		return fmt.Errorf("control-plane-url is %s, but the key in config.yaml was not issued for it and is not sent there; the user must unset it, or set api-key too", address)
	}
	return nil
}

// controlPlane returns the client for a command that a person waits for, or an
// error that is [controlplane.ErrNoKey].
func (s *setup) controlPlane() (*controlplane.Client, error) {
	if client := s.config.Remote.Client; client != nil {
		return client.WithTimeout(max(patientTimeout, time.Duration(s.settings.GetInt("timeout-ms"))*time.Millisecond)), nil
	}
	_, cause := controlplane.Resolve(s.givenAccount(), s.credentialsFile())
	return nil, fmt.Errorf("%w; run `intutic-gate login URL`, or set INTUTIC_CONTROL_PLANE_URL and INTUTIC_API_KEY", cmp.Or(cause, controlplane.ErrNoKey))
}
