package cmd

// become runs the program in this process's place, and returns its exit status.
func become(program string, args []string) error { return runChild(program, args) }
