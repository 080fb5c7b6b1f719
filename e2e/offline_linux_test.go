package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

const insideVariable = "INTUTIC_E2E_IN_NAMESPACE"

// offline runs test in a network namespace that has only loopback, by running t again
// in a new process. Where the machine allows no such namespace it runs test here.
func offline(t *testing.T, gate string, test func()) {
	t.Helper()
	if os.Getenv(insideVariable) != "" {
		if err := raiseLoopback(); err != nil {
			t.Skipf("cannot raise loopback: %v", err)
		}
		test()
		return
	}

	only := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run", only)
	cmd.Env = append(os.Environ(), insideVariable+"=1", gateVariable+"="+gate)
	cmd.SysProcAttr = newNetworkNamespace()
	output, err := cmd.CombinedOutput()
	ended := func(how string) bool { return bytes.Contains(output, []byte("--- "+how+": "+t.Name()+" ")) }
	switch {
	case cmd.Process == nil, ended("SKIP"):
		t.Logf("running without a network namespace (error: %v)\n%s", err, output)
		test()
	case err != nil, !ended("PASS"):
		t.Fatalf("in a network namespace (error: %v):\n%s", err, output)
	}
}

func newNetworkNamespace() *syscall.SysProcAttr {
	attr := &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	if os.Geteuid() != 0 {
		// Other users get a network namespace only as root of a user namespace.
		attr.Cloneflags |= syscall.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	return attr
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
