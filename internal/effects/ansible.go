package effects

import (
	"cmp"
	"strings"

	"intutic-gate/internal/argv"
)

// absentModules are the modules that destroy data when told state=absent.
var absentModules = [...]harm{
	{"*_db|*_schema|*_table|*_keyspace|*_database", DBDrop},
	{"docker_volume|podman_volume", ContainerVolume},
	{"lvol|lvg|zfs|parted|filesystem", DiskFormat},
	{"ec2_instance|ec2_vol|rds_*|s3_bucket|cloudformation|azure_rm_*|gcp_*|terraform", CloudDelete},
	{"helm", InfraRelease},
}

// ansible reads an ad hoc command: one module, run on other machines.
func ansible(r *Run) {
	line, module := r.Args.Value("-a"), r.Args.Value("-m")
	module = module[strings.LastIndexByte(module, '.')+1:]
	options := map[string]string{}
	for option := range strings.FieldsSeq(line) {
		name, value, _ := strings.Cut(option, "=")
		options[name] = strings.Trim(value, `"'`)
	}
	switch {
	case line == "":
	case argv.OneOf("|shell|command|raw", module):
		r.starts(r.Dir, "", []string{"ssh", r.Args.Operand(0), line})
	case options["state"] != "absent":
	case module == "file":
		r.starts(r.Dir, "", []string{"ssh", r.Args.Operand(0), "rm -rf " + cmp.Or(options["path"], options["dest"], options["name"])})
	default:
		for _, h := range absentModules {
			if argv.OneOf(h.when, module) {
				r.harms(h.is)
			}
		}
	}
}
