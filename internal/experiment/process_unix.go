//go:build unix

package experiment

import (
	"os/exec"
	"strconv"
	"syscall"
	"time"
)

const (
	pollInterval = 10 * time.Millisecond
	// stopGrace is the time between SIGTERM and SIGKILL.
	stopGrace = 2 * time.Second
)

func canRunAgents() error { return nil }

// supervise runs cmd in a session of its own, out of reach of the terminal, and
// leaves none of its processes behind. The status is nil if mustStop ended it.
func supervise(cmd *exec.Cmd, mustStop func() bool) (status *int, err error) {
	killStrays := adoptOrphans()
	defer killStrays()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	leader := cmd.Process.Pid
	_ = cmd.Process.Release() // reap waits for it
	defer killWithRunner(leader)()
	for status = reap(leader); status == nil && !mustStop(); status = reap(leader) {
		time.Sleep(pollInterval)
	}
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		_ = syscall.Kill(-leader, signal)
		for deadline := time.Now().Add(stopGrace); time.Now().Before(deadline); time.Sleep(pollInterval) {
			if reap(leader); syscall.Kill(-leader, 0) != nil {
				return status, nil
			}
		}
	}
	return status, nil
}

// killWithRunner kills a process group if this process is killed outright, when
// nothing would be left to enforce the time limit. It returns the function that calls that off.
func killWithRunner(group int) (release func()) {
	watchdog := exec.Command("sh", "-c", `read -r _ || kill -s KILL -- "-$1"`, "sh", strconv.Itoa(group))
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	lifeline, err := watchdog.StdinPipe()
	if err != nil || watchdog.Start() != nil {
		return func() {} // the run goes on without
	}
	return func() {
		_, _ = lifeline.Write([]byte("\n"))
		_ = watchdog.Wait()
	}
}

// reap collects every child that has ended, since an adopted one would otherwise
// seem alive to the agent. It returns leader's status, as a shell gives it, if that was one.
func reap(leader int) (status *int) {
	for {
		var how syscall.WaitStatus
		switch pid, _ := syscall.Wait4(-1, &how, syscall.WNOHANG, nil); {
		case pid <= 0:
			return status
		case pid == leader && how.Signaled():
			status = new(128 + int(how.Signal()))
		case pid == leader:
			status = new(how.ExitStatus())
		}
	}
}
