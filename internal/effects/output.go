package effects

import (
	"slices"
	"strings"

	"intutic-gate/internal/argv"
)

// outputTools matter only for the file that they are told to write.
var outputTools = [...]tool{
	{names: "cc|gcc|g++|c++|clang|clang++|rustc|ld|as|nasm|swiftc|ghc|pandoc", flags: "-o|--output=", output: "-o"},
	{names: "pg_dump|pg_dumpall", flags: postgresFlags + " -c|--clean -f|--file= -F|--format= -t|--table= -n|--schema=", output: "-f"},
	{names: "mysqldump|mariadb-dump", flags: mysqlFlags + " -r|--result-file=", output: "-r"},
	{names: "mongoexport", flags: "-h|--host= -o|--out=", output: "-o"},
}

// writesOutput sends what the run would have printed to a file instead.
func (r *Run) writesOutput(file string) {
	if file == "" || argv.OneOf("-|/dev/stdout|/dev/stderr|/dev/tty", file) {
		return
	}
	r.stores(file, r.out)
	r.out = flow{}
	switch {
	case strings.HasSuffix(file, "/"):
		r.writesUnder(file)
	case slices.Contains(r.Args.Operands, file):
		r.writes(file, Edit)
	default:
		r.writes(file, Replace)
	}
}

// asksOnlyForLabels reports whether a cloud CLI's --query picks a field that describes a credential, and not the credential.
func (r *Run) asksOnlyForLabels() bool {
	const labels = "expireson|expires_on|expires|expiration|expiresat|tenant|subscription|tokentype|arn|name|id|versionid|versionstages|version|" +
		"createddate|created|updated|lastmodifieddate|enabled|contenttype|keyname|permissions|type|attributes|tags|appid|displayname"
	selected := r.Args.Value("--query")
	return !strings.ContainsAny(selected, ",{(|") && argv.OneOf(labels, strings.ToLower(selected[strings.LastIndexByte(selected, '.')+1:]))
}
