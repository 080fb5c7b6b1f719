package main

import "slices"

// A row is one target: a measure of some work is at most limit times that of the
// base, or, with no base, at most limit itself.
type row struct {
	name    string
	measure measure
	work    *workload
	limit   float64
	base    *workload
}

// rows is the table of targets.
func rows() []row {
	var (
		empty   = &workload{label: "an empty Go program", emptyProgram: true, verify: silent}
		version = &workload{label: "`version`", args: []string{"version"}, verify: succeeds}
		typical = check(bash("git status")).named("typical").withPeers()
		refused = check(bash("git reset --hard")).refusedBy("destructive.git.reset_hard").withPeers()
	)
	return slices.Concat(
		[]row{
			{"Typical `check`, allowed", wallTime, typical, 3.5, empty},
			{"Typical `check`, allowed", wallTime, typical, 1.3, version},
			{"Typical `check`, allowed", peakMemory, typical, 25 * mebibyte, nil},
			{"Typical `check`, refused", wallTime, refused, 3.5, empty},
			{"Typical `check`, refused", wallTime, refused, 1.3, version},
			{"Typical `check`, refused", peakMemory, refused, 25 * mebibyte, nil},
			{"2 KB pipeline", wallTime, check(pipeline(2_000)).withPeers(), 1.3, typical},
			{"1,000-rule snapshot", wallTime, check(bash("git status")).in(snapshot(1000)), 1.5, typical},
			{"1,000-rule policy.yaml", wallTime, check(bash("git status")).in(policy(1000)), 1.5, typical},
			{"200 KB here-document", wallTime, check(hereDocument(200_000)).withPeers(), 3, typical},
			{"1 MiB write", wallTime, check(write(largestWrite)).withPeers(), 5, typical},
			{"`check --batch`, per call of 5,000", wallTime, batch(bash("git status"), 5000), 1.0 / 50, typical},
			{"`check --batch`, per call under a 1,000-rule snapshot", wallTime, batch(bash("git status"), 5000).in(setting{files: snapshot(1000).files}), 1.0 / 10, typical},
			{"Deploy of one manifest", wallTime, check(bash("kubectl apply -f k8s/app-0.yaml")).in(manifests(1)), 1.5, typical},
			{"A retry of a held call", wallTime, check(bash("shopctl purge")).refusedBy("holdId").in(heldPurges()), 3, typical},
		},
		commandRows(typical),
		powerShellRows(typical),
		recipeRows(typical),
		replayRows(),
		imageRows(typical),
		sessionRows(typical),
		workflowRows(typical),
		controlPlaneRows(typical),
		journalRows(typical),
		serveRows(),
		sdkRows(),
		tenfold("Deploy of 2,000 manifests", 2000, func(n int) *workload { return check(bash("kubectl apply -f k8s/")).in(manifests(n)) }),
		tenfold("200 KB of commands", 200_000, func(n int) *workload { return check(commands(n)) }),
		tenfold("200 KB pipeline", 200_000, func(n int) *workload { return check(pipeline(n)) }),
		tenfold("200 KB of operands", 200_000, func(n int) *workload { return check(operands(n)) }),
		tenfold("200 KB here-document", 200_000, func(n int) *workload { return check(hereDocument(n)) }),
		tenfold("1 MiB write", largestWrite, func(n int) *workload { return check(write(n)) }),
	)
}

// tenfold asks that ten times the input take at most twelve times the time and memory.
func tenfold(name string, size int, sized func(int) *workload) []row {
	large, small := sized(size), sized(size/10).named("a tenth of it")
	return []row{{name, wallTime, large, 12, small}, {name, peakMemory, large, 12, small}}
}
