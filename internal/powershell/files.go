package powershell

import (
	"slices"
	"strings"
)

const (
	pathParameter = "path|literalpath|pspath|lp="
	// itemParameters are those of most cmdlets that take files.
	itemParameters = pathParameter + " filter= include= exclude= credential= encoding= force passthru"

	environmentListing = "env"
	// eachPath gives the paths in a pipeline to the program that follows.
	eachPath = `xargs -d '\n' `
)

func fileCmdlets() []cmdlet {
	item := func(positional, more string) signature { return signature{positional, itemParameters + " " + more} }
	return []cmdlet{
		{"Remove-Item|ri|rm|rmdir|rd|del|erase", item("path", "recurse stream="), removeItem},
		{"Get-ChildItem|gci|ls|dir", item("path filter", "recurse|s|r depth= name attributes= directory|ad file|af hidden|ah|h"), getChildItem},
		{"Get-Item|gi|Resolve-Path|rvpa|Convert-Path|cvpa", item("path", "relative"), func(u *use) string {
			if name, ok := environmentPath(u.values["path"]); ok {
				return listEnvironment(name)
			}
			return u.onPaths("ls -d --")
		}},
		{"Get-Content|gc|cat|type|Import-Csv|ipcsv|Format-Hex|fhx", item("path", "raw wait asbytestream totalcount|first|head= tail|last= readcount= delimiter="), getContent},
		{"Set-Content|sc|Set-Item|si", item("path value", "value= nonewline asbytestream"), func(u *use) string { return u.named("Set-Content", setContent(u, false)) }},
		{"Add-Content|ac", item("path value", "value= nonewline asbytestream"), func(u *use) string { return u.named("Add-Content", setContent(u, true)) }},
		{"Out-File|Export-Csv|epcsv", signature{"path encoding", "path|filepath|literalpath|pspath|lp= value|inputobject= encoding= width= append force noclobber nonewline notypeinformation"}, func(u *use) string {
			return u.named("Out-File", setContent(u, u.on("append") || u.on("noclobber")))
		}},
		{"Tee-Object|tee", signature{"path", "path|filepath|literalpath= variable= append"}, func(u *use) string {
			return line("tee", when(u.on("append"), "-a"), "--", u.get("path").paths())
		}},
		{"Clear-Content|clc", item("path", ""), func(u *use) string { return u.named("Clear-Content", u.onPaths("truncate -s 0 --")) }},
		{"New-Item|ni", signature{"path", "path= name= itemtype|type= value|target= force"}, newItem},
		{"mkdir|md", signature{"path", "path= name= force"}, func(u *use) string { return "mkdir -p -- " + u.get("path").paths() }},
		{"Copy-Item|cpi|cp|copy", item("path destination", "destination= recurse container"), func(u *use) string {
			return u.named("Copy-Item", u.transfer(line("cp", when(u.on("recurse"), "-r"))))
		}},
		{"Move-Item|mi|mv|move", item("path destination", "destination="), func(u *use) string {
			return u.named("Move-Item", u.transfer(line("mv", when(!u.on("force"), "-n"))))
		}},
		{"Rename-Item|rni|ren", item("path newname", "newname="), func(u *use) string {
			return u.named("Rename-Item", rename(u.get("path"), u.get("newname")))
		}},
		{"Compress-Archive", signature{"path destinationpath", pathParameter + " destinationpath= compressionlevel= update force"}, func(u *use) string {
			return u.onPaths("zip -r " + u.get("destinationpath").arg())
		}},
		{"Test-Path", item("path", "pathtype|type= isvalid"), func(u *use) string {
			if name, ok := environmentPath(u.values["path"]); ok {
				return environment(name).tested()
			}
			return "test -e " + u.get("path").paths()
		}},
		{"Set-Location|sl|cd|chdir", item("path", ""), func(u *use) string { return u.changeFolder("cd") }},
		{"Push-Location|pushd", item("path", "stackname="), func(u *use) string { return u.changeFolder("pushd") }},
		{"Pop-Location|popd", signature{}, func(*use) string { return "popd" }},
		{"Get-Location|gl|pwd", signature{}, func(*use) string { return "pwd" }},
		{"New-TemporaryFile", signature{}, func(*use) string { return "mktemp" }},
		{"Join-Path", signature{"path childpath", "path|pspath= childpath|additionalchildpath= resolve"}, joinPath},
		{"Split-Path", signature{"path", pathParameter + " parent leaf leafbase extension resolve"}, func(u *use) string {
			if u.on("leaf") || u.on("leafbase") || u.on("extension") {
				return u.onPaths("basename --")
			}
			return u.onPaths("dirname --")
		}},
	}
}

// onPaths gives a program the cmdlet's paths, or else those in the pipeline.
func (u *use) onPaths(program string) string {
	if !u.has("path") && u.source != "" {
		return eachPath + program
	}
	return line(program, u.get("path").paths())
}

func (u *use) changeFolder(builtin string) string {
	stops := strings.EqualFold(u.values["erroraction"].text(), "stop")
	return line(builtin, u.get("path").paths(), when(stops, "|| exit"))
}

// joinPath tests its folder, as Join-Path fails where that is empty.
func joinPath(u *use) string {
	return "Folder=(" + u.get("path").paths() + ")\n" + variable("Folder").tested() + "\n" +
		`printf '%s\n' ` + single(all([]value{variable("Folder"), u.get("childpath")}).joined("/")).paths()
}

func removeItem(u *use) string {
	if name, ok := environmentPath(u.values["path"]); ok {
		return "unset " + environmentName(name)
	}
	remove := line("rm", when(u.on("recurse"), "-r"), "--")
	if u.has("path") && (u.has("include") || u.has("filter")) {
		return u.named("Remove-Item", group(getChildItem(u))+" | "+eachPath+remove)
	}
	return u.named("Remove-Item", u.onPaths(remove))
}

func getChildItem(u *use) string {
	if name, ok := environmentPath(u.values["path"]); ok {
		return listEnvironment(name) + when(u.on("name"), " | cut -d= -f1")
	}
	folders, names := u.get("path"), all([]value{u.get("filter"), u.get("include")})
	if !u.has("path") {
		if folders = literal("."); u.source != "" {
			folders = output("cat")
		}
	}
	return listFiles(folders, names, u.on("recurse") || u.has("depth"))
}

// listFiles finds the names in the folders. With no names, a path's last part is one if it has a wildcard.
func listFiles(paths, names value, recursive bool) string {
	var folders, last value
	for _, path := range paths.words {
		folder, name := cutWildcardName(path.slashed())
		if folders.words = append(folders.words, folder); name != "" {
			last.words = append(last.words, literal(name).words...)
		}
	}
	if names.isNull() {
		names = last
	}
	return line("find", folders.paths(), when(!recursive, "-maxdepth 1"), names.render(func(name word) string { return "-name " + name.quoted() }))
}

func cutWildcardName(path word) (folder word, name string) {
	if len(path) == 0 || path[len(path)-1].kind != literalPiece {
		return path, ""
	}
	end := path[len(path)-1].text
	slash := strings.LastIndexByte(end, '/')
	if name = end[slash+1:]; !strings.ContainsAny(name, "*?") || slash < 0 && len(path) > 1 {
		return path, ""
	}
	return append(slices.Clone(path[:len(path)-1]), piece{literalPiece, end[:slash+1] + "."}), name
}

func listsFiles(code string) bool {
	return strings.HasPrefix(code, "find ") || strings.HasPrefix(code, "ls -d ")
}

func listsEnvironment(code string) bool {
	return code == environmentListing || strings.HasPrefix(code, environmentListing+" |")
}

// environmentPath returns the variable, or the pattern of them, in a path such as Env:\NAME.
func environmentPath(path value) (string, bool) {
	name, ok := cutPrefixFold(path.text(), "env:")
	return strings.TrimLeft(name, `/\`), ok
}

func listEnvironment(name string) string {
	switch {
	case name == "" || name == "*":
		return environmentListing
	case strings.ContainsAny(name, "*?"):
		return environmentListing + " | grep -e " + quote(name)
	}
	return "printenv " + environmentName(name)
}

func getContent(u *use) string {
	if name, ok := environmentPath(u.values["path"]); ok {
		return listEnvironment(name)
	}
	switch {
	case u.has("path"):
		return u.readFiles(u.get("path"))
	case listsFiles(u.source):
		return eachPath + "cat --"
	}
	return "cat"
}

func (p *parser) readFiles(files value) string {
	paths := files.paths()
	if p.reads == nil {
		p.reads = map[string]bool{}
	}
	p.reads[paths] = true
	return "cat -- " + paths
}

// writeFiles returns the code that puts its input in files.
func (p *parser) writeFiles(files value, appends bool) string {
	paths := files.paths()
	if p.reads[paths] && !appends {
		// Writing back what the statement has read is PowerShell's way to edit a file.
		return "sed -i -e '' -- " + paths
	}
	return line("tee", when(appends, "-a"), "--", paths, ">/dev/null")
}

func setContent(u *use, appends bool) string {
	if name, ok := environmentPath(u.values["path"]); ok {
		return u.assign("env:"+name, false, u.get("value"))
	}
	return u.fed("value", u.writeFiles(u.get("path"), appends))
}

func newItem(u *use) string {
	if _, ok := environmentPath(u.values["path"]); ok {
		return setContent(u, false)
	}
	path := u.get("path")
	if u.has("name") {
		path = single(all([]value{path, u.get("name")}).joined("/"))
	}
	var code string
	switch kind := strings.ToLower(u.values["itemtype"].text()); {
	case strings.HasPrefix(kind, "d"):
		code = "mkdir -p -- " + path.paths()
	case kind != "" && !strings.HasPrefix(kind, "f"):
		code = line("ln -s", when(u.on("force"), "-f"), "--", u.get("value").paths(), path.paths())
	default:
		// Without -Force, a file that is there stays as it is.
		code = u.fed("value", u.writeFiles(path, !u.on("force")))
	}
	return u.named("New-Item", code)
}

func (u *use) transfer(program string) string {
	if !u.has("path") && u.source != "" {
		return eachPath + line(program, "-t", u.get("destination").arg(), "--")
	}
	return line(program, "--", u.get("path").paths(), u.get("destination").paths(), when(!u.has("destination"), "."))
}

// rename gives a file a new name in its own folder.
func rename(path, name value) string {
	return "Renamed=(" + path.paths() + `)` + "\n" + `mv -n -- "$Renamed" "$(dirname "$Renamed")"/` + name.arg()
}
