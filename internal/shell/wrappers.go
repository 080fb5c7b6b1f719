package shell

// The flags of programs that both run commands and have effects of their own.
const (
	// GitFlags are git's global options.
	GitFlags = "-C= -c= --git-dir= --work-tree= --namespace= --config-env= --exec-path=?"
	// KubectlFlags are the global options of kubectl and oc.
	KubectlFlags = "-n|--namespace= --context= --cluster= --kubeconfig= --user= -s|--server= --token= --as= --as-group= " +
		"--request-timeout= --cache-dir= --certificate-authority= --client-certificate= --client-key= -v|--v="
	// DockerFlags are the global options of docker and its kind.
	DockerFlags = "-H|--host= --context= --config= --log-level= --connection= --url="
	// ComposeFlags are the options of Compose that stand before its subcommand.
	ComposeFlags = "-f|--file= -p|--project-name= --project-directory= --env-file= --profile= --ansi= --progress= --parallel="
)

const (
	execFlags = " -e|--env= --env-file= -u|--user= -w|--workdir= --index= --detach-keys="
	runFlags  = execFlags + " -v|--volume= --mount= -p|--publish= --name= --network|--net= --entrypoint= --platform= -l|--label= " +
		"-m|--memory= --cpus= -h|--hostname= --add-host= --cap-add= --cap-drop= --device= --dns= --gpus= --restart= --pull= " +
		"--volumes-from= --tmpfs= --shm-size= --ulimit= --security-opt= --pid= --ipc= --link= --expose= --log-driver= " +
		"--log-opt= --group-add= --userns= --runtime= --health-cmd= --health-interval= -a|--attach= --stop-signal= --sysctl="
	uvFlags = "--with|-w= --with-requirements= --with-editable= -p|--python= --from= --extra= --group= --package= --project= " +
		"--directory= --env-file= --index= --index-url= --config-file= --cache-dir= --only-group= --no-group="
	npxFlags   = packageManagerFlags + " -p|--package= -c|--call="
	containers = "docker|podman|nerdctl|finch"
)

// wrappers lists the programs that run another. The first entry that fits is used.
var wrappers = [...]wrapper{
	// Users, environments and limits.
	{
		names: "sudo|doas|run0", traits: assigns, dir: "-D", idle: "-l|-v|-V|-e|-K", shell: "-s|-i",
		flags: "-u|--user= -g|--group= -D|--chdir= -h|--host= -p|--prompt= -C|--close-from= -r|--role= -t|--type= -T= -U= -R= -s|--shell -i|--login",
	},
	{names: "su|runuser", path: "- *", flags: "-c|--command= -s|--shell= -g|--group=", line: "-c", traits: readsInput},
	{names: "runuser", flags: "-u|--user= -g|--group= -c|--command=", line: "-c"},
	{names: "su|sg", path: "*", flags: "-c|--command= -s|--shell= -g|--group=", line: "-c", traits: readsInput},
	{names: "su", flags: "-c|--command= -s|--shell= -g|--group=", line: "-c", traits: readsInput},
	{names: "gosu|su-exec|chroot|taskset|chrt|setarch", path: "*", flags: "--userspec= --groups="},
	{names: "pkexec", flags: "--user="},
	{names: "env|genv", flags: "-u|--unset= -C|--chdir= -S|--split-string= -P=", dir: "-C", line: "-S", traits: assigns},
	{names: "cross-env|cross-env-shell", traits: assigns},
	{names: "timeout|gtimeout", path: "*", flags: "-s|--signal= -k|--kill-after="},
	{names: "time|gtime", flags: "-f|--format= -o|--output="},
	{names: "nice|ionice", flags: "-n|--adjustment|--classdata= -c|--class="},
	{names: "stdbuf", flags: "-i= -o= -e="},
	{names: "nohup|setsid|busybox|toybox|unbuffer|chronic|fakeroot|torsocks|dumb-init|tini|eatmydata|winpty|arch|proxychains|proxychains4|valgrind|firejail|prlimit|unshare|catchsegv|shx|rtk"},
	{names: "caffeinate", flags: "-t= -w="},
	{names: "nsenter", flags: "-t|--target="},
	{names: "sshpass", flags: "-p= -f= -d= -P="},
	{names: "xvfb-run", flags: "-n|--server-num= -s|--server-args= -e= -f= -w="},
	{names: "strace|ltrace", flags: "-e= -o= -p= -s= -P= -E= -u="},
	{names: "systemd-run", flags: "-u|--unit= -p|--property= -E|--setenv= --uid= --gid= --working-directory= --on-active=", dir: "--working-directory"},
	{names: "flock", path: "*", flags: "-w|--timeout= -E|--conflict-exit-code= -c|--command=", line: "-c"},
	{names: "script", path: "*", flags: "-c|--command=", line: "-c"},
	{names: "script", flags: "-c|--command=", line: "-c"},
	{names: "wsl", flags: "-d|--distribution= -u|--user= --cd="},

	// Repeating and scheduling.
	{names: "watch", flags: "-n|--interval=", traits: joins},
	{names: "entr|retry", flags: "--times= --delay="},
	{names: "watchexec", flags: "-e|--exts= -w|--watch= -i|--ignore= -f|--filter=", traits: joins},
	{names: "nodemon", flags: "-x|--exec= -w|--watch= -e|--ext=", line: "-x", traits: dashes},
	{names: "concurrently", flags: "-n|--names= -c|--prefix-colors= -p|--prefix= -m= -s|--success=", traits: lines},
	{names: "hyperfine", flags: "-w|--warmup= -r|--runs= -p|--prepare= -n|--command-name= --export-json= --export-markdown=", traits: lines},
	{names: "at", path: "* + * *", traits: readsInput},
	{names: "at", path: "*", traits: readsInput},
	{names: "tmux", path: "new|new-session|new-window|neww|split-window|splitw|run|run-shell", flags: "-s= -n= -t= -c= -L= -S= -x= -y= -e=", dir: "-c", traits: joins},
	{names: "tmux", path: "send-keys|send", flags: "-t= -L= -S=", traits: lines | typed},
	{names: "screen", flags: "-S= -c= -p= -t=", idle: "-X|-r|-ls"},
	{names: "git", path: "submodule foreach", flags: GitFlags, traits: joins},
	{names: "jj", path: "util exec", flags: "-R|--repository=", traits: dashes},
	{names: "git", path: "bisect run", flags: GitFlags, dir: "-C"},

	// Package and tool runners.
	{names: "npx|pnpx|bunx", flags: npxFlags, line: "-c", traits: packages},
	{names: "npm|bun", path: "exec|x", flags: npxFlags, dir: "--prefix", line: "-c", traits: packages},
	{names: "pnpm|yarn|lerna", path: "exec|dlx", flags: packageManagerFlags + " -p|--package=", dir: "--prefix", traits: packages},
	{names: "corepack"},
	{names: "uvx", flags: uvFlags, dir: "--directory", traits: packages},
	{names: "uv", path: "tool run", flags: uvFlags, dir: "--directory", traits: packages},
	{names: "uv", path: "run", flags: uvFlags, dir: "--directory"},
	{names: "pipx", path: "run", flags: "--spec= --python=", traits: packages},
	{names: "poetry|pipenv|pdm|hatch|rye|pixi|devbox|volta", path: "run", flags: "-C|--directory= -e|--environment= -P|--project= --node=", dir: "-C"},
	{names: "conda|mamba|micromamba", path: "run", flags: "-n|--name= -p|--prefix= --cwd=", dir: "--cwd"},
	{names: "bundle|bundler|rbenv|pyenv|nodenv|asdf|composer|carton|stack|cabal|opam|dune|fnm", path: "exec", flags: "--gemfile= --using="},
	{names: "spring"},
	{names: "atmos", idle: "--dry-run"},
	{names: "rustup", path: "run *"},
	{names: "nvm|direnv", path: "exec *"},
	{names: "mise|rtx", path: "exec|x", flags: "-c|--command= -C|--cd=", dir: "-C", line: "-c", traits: dashes},
	{names: "nix-shell", flags: "--run|--command= -p|--packages=", line: "--run", traits: dashes},
	{names: "nix", path: "develop|shell *"},
	{names: "nix", path: "develop|shell"},
	{names: "go", path: "tool"},
	{names: "go", path: "run", flags: "-tags= -mod= -ldflags= -C=", traits: packages},
	{names: "coverage", path: "run", flags: "--source= --omit= --include= --rcfile="},
	{names: "nyc|c8", flags: "-r|--reporter= -x|--exclude= -n|--include="},

	// Injecting secrets.
	{names: "dotenv|dotenvx", path: "run", flags: "-f|--file|--env-file= -e=", traits: dashes},
	{names: "dotenv", path: "set|unset", flags: "-f|--file= -q|--quote=", traits: ownVerb},
	{names: "dotenv|dotenv-cli|env-cmd", flags: "-e= -f= -v= -c=?", traits: dashes},
	{names: "doppler|op|infisical|railway|foreman|honcho|teller", path: "run", flags: "-c|--config= -p|--project= -e|--env|--environment= -s|--service= --env-file= --command=", line: "--command", traits: dashes},
	{names: "kubie", path: "exec * *", flags: "-f|--kubeconfig= --context-headers="},
	{names: "aws-vault|chamber", path: "exec *", flags: "-d|--duration= --region=", traits: dashes},
	{names: "sops", path: "exec-env *", traits: joins},

	// Other machines.
	{
		names: "ssh|autossh|mosh", path: "*", on: host, traits: joins | readsInput, idle: "-G|-V|-N",
		flags: "-B= -b= -c= -D= -E= -e= -F= -I= -i= -J= -L= -l= -m= -O= -o= -P= -p= -Q= -R= -S= -W= -w=",
	},
	{names: "az", path: "aks command invoke", flags: "-c|--command= -n|--name= -g|--resource-group= -f|--file= --subscription=", line: "--command", on: host},
	{names: "gcloud", path: "compute ssh *", flags: "--command= --zone= --project=", line: "--command", on: host, traits: joins},
	{names: "tsh|tailscale", path: "ssh *", flags: "--proxy= --user= -l|--login= -p|--port= --cluster=", on: host, traits: joins},
	{names: "pdsh|clush", flags: "-w= -x= -g= -l= -R= -f=", on: host, traits: joins},
	{names: "pssh|parallel-ssh", flags: "-h= -H= -l= -p= -t= -o= -e= -O= -x=", on: host, traits: joins},
	{names: "salt|salt-ssh", path: "* cmd.run|cmd.shell|cmd.run_all", on: host, traits: joins},
	{names: "minikube|colima", path: "ssh", flags: "-p|--profile= -n|--node=", on: host, traits: joins},
	{names: "kamal", path: "server exec", flags: "-d|--destination= -h|--hosts= -r|--roles=", on: host, traits: joins},
	{names: "kamal", path: "app exec", flags: "-d|--destination= -h|--hosts= -r|--roles=", on: container, traits: joins},
	{names: "adb", path: "shell|exec-out", flags: "-s= -H= -P= -L=", on: device, traits: joins | readsInput},
	{names: "limactl", path: "shell *", flags: "--workdir= --shell=", on: host, traits: readsInput},
	{names: "dokku", path: "run *", flags: "-e|--env=", on: container},
	{names: "vagrant", path: "ssh", flags: "-c|--command=", line: "-c", on: host},
	{names: "fly|flyctl", path: "ssh console", flags: "-C|--command= -a|--app=", line: "-C", on: container},
	{names: "heroku", path: "run", flags: "-a|--app= -r|--remote= -s|--size=", on: container, traits: joins},
	{names: "multipass|lxc|incus", path: "exec *", on: host, traits: dashes},
	{names: "ddev|lando|devcontainer", path: "exec", flags: "--workspace-folder= -s|--service=", on: container},
	{names: "aws", path: "ecs execute-command", flags: "--command= --cluster= --task= --container= --profile= --region=", line: "--command", on: container},
	{names: "kubectl|oc|k", path: "exec|rsh *", flags: KubectlFlags + " -c|--container= --pod-running-timeout=", on: container, traits: dashes},
	{names: containers, path: "exec *", flags: DockerFlags + execFlags, dir: "-w", on: container},
	{names: containers, path: "container exec *", flags: DockerFlags + execFlags, dir: "-w", on: container},
	{names: containers, path: "compose exec|run *", flags: DockerFlags + " " + ComposeFlags + runFlags, dir: "-w", on: container},
	{names: "docker-compose|podman-compose", path: "exec|run *", flags: ComposeFlags + runFlags, dir: "-w", on: container},
	{names: containers, path: "run *", flags: DockerFlags + runFlags, dir: "-w", on: newContainer},
	{names: containers, path: "container run *", flags: DockerFlags + runFlags, dir: "-w", on: newContainer},
	{names: "kubectl|oc|k", path: "run *", flags: KubectlFlags + " --image=", idle: "--dry-run", on: newContainer, traits: dashes},
}
