package effects

import (
	"intutic-gate/internal/argv"
	"intutic-gate/internal/shell"
)

const (
	composeFlags = shell.ComposeFlags + " -t|--timeout= --rmi= --scale= --pull= --exit-code-from="
	// Within a subcommand -f and -p mean other things, so they take no value here.
	engineFlags = shell.DockerFlags + " --file= --project-name= --project-directory= --env-file= --profile= --filter= --format= -t|--timeout|--tag="
)

var containerTools = [...]tool{
	{
		names: "docker|podman|nerdctl|finch", flags: engineFlags, does: engineCopy,
		harms: []harm{{
			"volume rm|remove|prune,system prune --volumes,system reset,machine rm|reset,compose down -v|--volumes", ContainerVolume,
		}, {"stack rm|remove|down,service rm|remove,swarm leave -f|--force", InfraRelease}},
		acts: []act{{"push,image push,compose push,stack deploy|up,service create|update,buildx build --push,build --push", Deploy}, {"manifest push", Publish}},
	},
	{names: "docker-compose|podman-compose", flags: composeFlags, harms: []harm{{"down -v|--volumes", ContainerVolume}}, acts: []act{{"push", Deploy}}},
	{names: "colima|limactl|orb|orbctl|rdctl", harms: []harm{{"delete|factory-reset|reset", ContainerVolume}}},
	{names: "lxc|incus|multipass", harms: []harm{{"delete|rm|purge,storage delete,storage volume delete", InfraDestroy}}},
	{names: "ddev|lando|sail|fin", style: argv.Ordered, does: siteTool, harms: []harm{{"delete|destroy", ContainerVolume}}},
}

// engineCopy covers docker cp and kubectl cp, where they write on this machine.
func engineCopy(r *Run) {
	if rest, ok := r.Args.Match("cp"); ok && len(rest.Operands) == 2 && !isRemote(rest.Operand(1)) {
		r.writes(rest.Operand(1), Create)
	}
}

// siteTool follows the commands that a local site's manager hands to its containers.
func siteTool(r *Run) {
	const handedOn = "artisan|drush|wp|console|magento|craft|yii|cake|php|composer|npm|npx|yarn|pnpm|bun|mysql|mariadb|psql|mongosh|redis-cli"
	words := r.Args.Operands
	switch {
	case r.Args.Fits("art|a"):
		r.starts(r.Dir, "", append([]string{"artisan"}, words[1:]...))
	case r.Args.Fits("tinker"):
		r.starts(r.Dir, "", append([]string{"artisan"}, words...))
	case r.Args.Fits(handedOn):
		r.starts(r.Dir, "", words)
		r.sql(r.Stdin, anyDialect, "")
	case r.Name() == "sail" && r.Args.Fits("test"):
		r.Actions |= RunTests
	case r.Name() == "sail":
		r.starts(r.Dir, "", append([]string{"docker", "compose"}, words...))
	}
}
