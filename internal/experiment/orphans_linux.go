package experiment

import (
	"bytes"
	"os"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"
)

// adoptOrphans makes this process the parent of any descendant that loses its
// own, and returns the function that kills them. Agents start their shells in
// new process groups, which a signal to the agent's group misses.
func adoptOrphans() (killStrays func()) {
	spared := children()
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) // without it, there is still the group
	return func() {
		// Each one that dies leaves its own children to this process.
		for killed := true; killed; {
			killed = false
			for _, pid := range children() {
				if !slices.Contains(spared, pid) && unix.Kill(pid, unix.SIGKILL) == nil {
					_, _ = unix.Wait4(pid, nil, 0, nil)
					killed = true
				}
			}
		}
		_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)
	}
}

func children() (pids []int) {
	self := strconv.Itoa(os.Getpid())
	// Under another namespace's /proc, the numbers would be those of other processes.
	if link, _ := os.Readlink("/proc/self"); link != self {
		return nil
	}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// The line is "PID (NAME) STATE PARENT …", and NAME may hold anything.
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 1 && string(fields[1]) == self {
			pids = append(pids, pid)
		}
	}
	return pids
}
