package effects

import (
	"slices"

	"intutic-gate/internal/argv"
)

// buildTools build, test, release and publish.
var buildTools = [...]tool{
	{names: "go", style: argv.SingleDash, flags: "-C= -run= -tags= -o=", output: "-o", acts: []act{{"test", RunTests}}},
	{
		names: "npm|pnpm|yarn|bun|lerna", flags: "--prefix|--cwd|-C|--dir= --workspace|--filter|-F= --tag= --registry= --access= --otp= -m|--message=",
		harms: []harm{{"unpublish", CloudForge}},
		acts: []act{
			{"test|t|tst|test:*,run|run-script test|test:*,workspace * test", RunTests},
			{"publish,npm publish", Publish},
			{"version *,version --new-version|--major|--minor|--patch", Release},
		},
		token: "config get *_authToken|*_auth|*_password|npmAuthToken,token create",
	},
	{
		names: "cargo|cross", flags: "-p|--package= --manifest-path= --features= --target= -C=", does: cargoPlugin, harms: []harm{{"yank !--undo", CloudForge}},
		acts: []act{{"test|t|nextest,+* test|t|nextest", RunTests}, {"publish,+* publish", Publish}, {"release", Release}},
	},
	{names: "make|gmake|just|task|mage", flags: "-C|--directory= -f|--file= -j=? -n|--dry-run", does: taskRunner, acts: []act{{"... test|tests|check|test-*|test:*", RunTests}}},
	{
		names: "gradle|gradlew", flags: "-p|--project-dir= -x|--exclude-task= -m|--dry-run",
		harms: []harm{{"... flywayClean|*:flywayClean|dropAll|liquibaseDropAll", DBReset}},
		acts:  []act{{"... test|*:test|check", RunTests}, {"... publish|*:publish", Publish}, {"... flywayMigrate|*:flywayMigrate", Migrate}},
	},
	{
		names: "mvn|mvnw|mvnd", style: argv.SingleDash, flags: "-f= -pl= -P= -s=",
		harms: []harm{{"... flyway:clean|liquibase:dropAll", DBReset}},
		acts:  []act{{"... test|verify", RunTests}, {"... deploy", Publish}, {"... release:*", Release}, {"... flyway:migrate|liquibase:update", Migrate}},
	},
	{
		names: "dotnet|dotnet-ef", flags: "-p|--project= -s|--startup-project= -c|--context|--configuration= --connection=",
		harms: []harm{{"... database drop,... database update 0", DBReset}, {"nuget delete", CloudForge}},
		acts:  []act{{"test", RunTests}, {"nuget push", Publish}, {"... database update", Migrate}},
		token: "user-secrets list",
	},
	{names: "ng|react-scripts|craco|meson|rebar3|dune|gleam|forge|mill|pants|buck2|tuist", acts: []act{{"test|runtest|eunit|ct|*.test", RunTests}}},
	{names: "xcodebuild|ninja", style: argv.SingleDash, flags: "-C=", acts: []act{{"... test|test-without-building", RunTests}}},
	{names: "vite", flags: "--outDir=", does: emptiesOutput},
	{names: "cypress", acts: []act{{"run", RunTests}}},
	{names: "test.sh|tests.sh|run-tests|run-tests.sh|run_tests.sh|runtests.sh|runtests.py|run_tests.py", acts: []act{{always, RunTests}}},
	// Swift's compiler and OpenStack's storage client share a name.
	{names: "swift", harms: []harm{{"delete -a|--all,delete * $", CloudStorage}, {"run ... migrate --revert", DBReset}}, acts: []act{{"test,run test", RunTests}}},
	{names: "bazel|bazelisk|sbt|deno|flutter|dart|zig|lein|stack|cabal|playwright|turbo|nx|composer", harms: []harm{{"... flywayClean|*/flywayClean,run ... migrate --revert", DBReset}}, acts: []act{{"test,run test", RunTests}, {"publish,pub publish", Publish}}},
	{names: "pytest|py.test|unittest|vitest|jest|mocha|rspec|phpunit|pest|tox|nox|ava|ctest|gotestsum|bats|ginkgo|jasmine|tap|nose2|behave|cucumber|prove|paratest", dry: "--version,--collect-only,--listTests", acts: []act{{always, RunTests}}},
	{names: "poetry|uv|pdm|hatch|flit|twine|maturin", acts: []act{{"publish|upload", Publish}, {"test,run test", RunTests}}},
	{names: "gem|pod|vsce|ovsx", harms: []harm{{"yank|unpublish,trunk delete", CloudForge}}, acts: []act{{"push|publish,trunk push", Publish}}},
	{names: "goreleaser", dry: "--snapshot", acts: []act{{"release,$", Release}}},
	{names: "semantic-release|release-it|standard-version|np", acts: []act{{always, Release}}},
	{names: "changeset", acts: []act{{"publish", Publish}, {"version", Release}}},
}

// taskRunner notices recipes that come straight from a download. The shell package follows all others.
func taskRunner(r *Run) {
	if r.Args.Has("-f") && !r.a.verified && r.read(r.Args.Value("-f"), false).download {
		r.harms(RemoteCode)
	}
}

func emptiesOutput(r *Run) {
	if r.Args.Fits("--emptyOutDir --outDir") {
		r.mirrorsOnto(r.Args.Value("--outDir"))
	}
}

// cargoPlugin follows cargo into a subcommand that is a program of its own.
func cargoPlugin(r *Run) {
	if len(r.Args.Operands) > 0 && argv.OneOf("sqlx|loco", r.Program.Args[1]) {
		r.starts(r.Dir, "", r.Program.Args[1:])
	}
}

// runsOwnTests recognises the test commands whose names mean something else too.
func (r *Run) runsOwnTests() bool {
	words := r.Program.Args
	return len(words) > 0 && argv.OneOf("*script/test|*scripts/test|bin/test|./bin/test", words[0]) ||
		len(words) > 1 && slices.Contains(words, "--test") && argv.OneOf("node|nodejs|tsx", r.Name())
}
