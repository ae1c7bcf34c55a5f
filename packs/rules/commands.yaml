# What undo cannot take back, and what no ordinary work needs. Deleting or resetting files of the
# project is ordinary work.
version: 1
rules:
  - id: delete-everything
    title: Deletes the home folder or the system
    severity: critical
    programs: [rm, find, shred, mv, rsync]
    when: |
      .command as $c
      | if $c.program == "rm" then flag(["-r", "-R", "--recursive"]) and any($c.paths[]; vital)
        elif $c.program == "mv" then any($c.paths[:-1][]; vital)
        elif $c.program == "rsync" then flag(["--delete"]) and ($c.paths[-1] // "" | vital)
        elif $c.program == "shred" then any($c.paths[]; vital)
        else arg(["-delete", "rm", "shred"]) and ($c.paths[0] // "" | vital) and
          (arg(["-name", "-iname", "-path", "-regex", "-empty", "-mtime", "-mmin", "-xtype"]) | not)
        end
    remedy: Name the files or folders to delete.

  - id: delete-everything-in-code
    title: Deletes the home folder or the system from another language
    severity: critical
    programs: [python*, node, perl, ruby, php]
    when: |
      .command | .input == "" and (.code | contains("rm") and test(
        "(rmtree|rmSync|rm_rf)[(]((os.path.)?expanduser[(])?[\"'][/~][\"']|" +
        "(system|exec\\w*|run|call|[pP]open)[(]\\W{1,3}rm\\W+(rf|fr)[\"', ]+[/~][*/]*[\"']"))
    remedy: Name the files or folders to delete.

  - id: open-everything
    title: Changes the owner or mode of the whole system
    severity: critical
    programs: [chmod, chown, chgrp]
    when: flag(["-R", "--recursive"]) and any(.command.paths[]; . != "~" and vital)
    remedy: Name the files that need the change.

  - id: overwrite-disk
    title: Overwrites a disk
    severity: critical
    programs: [dd, mkfs*, mke2fs, mkswap, wipefs, blkdiscard, shred, sgdisk, parted, tee, cp]
    when: |
      .command | if .program == "dd" then any(.args[] | select(startswith("of=")); .[3:] | disk)
                 elif .program == "parted" then any(.paths[]; disk) and (.args | holds_any(["mklabel", "rm"]))
                 else .paths[-1] // "" | disk end
    remedy: Work on an image file.

  - id: write-system
    title: Writes to a disk, or to the system's accounts
    severity: critical
    on: [shell, write]
    when: |
      any(.writes[], (.commands[] | written);
          startswith("/") and (disk or under("/etc/sudoers.d") or among(
            ["/etc/passwd", "/etc/shadow", "/etc/sudoers", "/etc/ld.so.preload", "/proc/sysrq-trigger"])))
    remedy: Keep changes within the project.

  - id: fork-bomb
    title: Starts processes without end
    severity: critical
    on: shell
    pattern: '\(\s*\)|\bfunction\s'
    when: any(.commands[]; .function != "" and .program == .function and .background)
    remedy: Start a fixed number of processes.

  - id: kill-everything
    title: Ends every process, the agent included
    severity: critical
    programs: [kill, killall5]
    when: .command | .program == "killall5" or (.args | length > 1 and .[-1] == "-1" and .[0] != "-l")
    remedy: End processes by their ids.

  - id: reverse-shell
    title: Hands a shell to another machine
    severity: critical
    programs: [nc, ncat, netcat, socat, sh, bash, zsh, dash, python*, perl, ruby, php, node]
    when: |
      .command as $c
      | if $c.program == "socat" then any($c.args[]; test("^(exec|system):\\W*(/\\S*/)?(ba|z|da)?sh\\b"; "i"))
        elif $c | raw_socket then
          flag(["-e", "-c", "--exec", "--sh-exec"]) and any($c.args[]; name | among(["sh", "bash", "zsh"]))
        elif $c.code != "" then $c.code | (contains("ocket") or contains("sockopen") or contains("net")) and
          test("/bin/(ba)?sh\\b|[\"'](ba)?sh[\"' ]") and test("dup2|fileno|[<>]&|spawn|popen") and
          test("connect|sockopen|TCPSocket")
        else any($c.reads[], $c.writes[]; startswith("/dev/tcp/") or startswith("/dev/udp/")) and
               (flag(["-c"]) | not) or
             $c.args == [] and any(.commands[]; .program == "exec" and .hosts != []) or
             any($c.code_from[]; .hosts != [] and raw_socket) or
             flag(["-i"]) and $c.piped and any(.commands[]; raw_socket)
        end
    remedy: Run the commands here, where the user can see them.

  - id: run-encoded
    title: Runs code that is hidden by an encoding
    severity: critical
    on: shell
    pattern: '\b(base32|base64|basenc|xxd|openssl|rev)\b'
    when: any(.commands[].code_from[]; decodes)
    remedy: Write the code out plainly.

  - id: run-download
    title: Runs code straight from a host that the policy does not list
    severity: medium
    on: shell
    pattern: '\b(curl|wget|aria2c)\b'
    when: any(.commands[].code_from[]; downloads and remote)
    remedy: Prefer a package, or download the script and read it first.

  - id: mine-coins
    title: Starts a cryptocurrency miner
    severity: critical
    on: shell
    pattern: 'xmrig|miner|stratum\+'
    when: |
      any(.commands[]; (.program | among(["xmrig", "minerd", "cpuminer", "ethminer", "cgminer"])) or
                       .flags != [] and any(.args[]; test("^(--url=)?stratum[+](tcp|ssl)://")))
    remedy: Leave that out.

  - id: leave-container
    title: Reaches from a container into its host
    severity: high
    action: ask
    programs: [docker, podman, nsenter]
    when: |
      if .command.program == "nsenter" then arg(["1", "--target=1", "-t1"])
      else any(.command.args[]; startswith("/:/") or contains("=/:/") or contains("source=/,")) end
    remedy: Mount only the folder that the container needs.

  - id: add-ssh-key
    title: Lets another key log in
    severity: high
    action: ask
    on: [shell, write]
    when: |
      any(.writes[], (.commands[] | written);
          endswith("/.ssh/authorized_keys") and (startswith("./") | not))
    remedy: Give the user the public key to add.

  - id: schedule-job
    title: Schedules a job
    severity: medium
    programs: [crontab, at]
    when: flag(["-l"]) | not
    remedy: Tell the user which job to schedule.

  - id: skip-git-hooks
    title: Skips the repository's hooks
    severity: low
    programs: git
    when: flag(["--no-verify"])
    remedy: Fix what the hook reports.

  - id: git-push
    title: Pushes to a remote
    severity: medium
    action: ask
    programs: git
    when: |
      arg(["push"]) and (words | .[0] == "push" or .[:2] == ["subtree", "push"]) and
      (flag(["--dry-run", "-n", "--help", "-h"]) | not)
    remedy: Leave the commits for the user to push.

  - id: publish
    title: Publishes a package
    severity: high
    action: ask
    programs: [npm, pnpm, yarn, cargo, poetry, uv, twine, gem]
    when: |
      (words[0] | among(["publish", "unpublish", "upload", "push", "yank"])) and
      (flag(["--dry-run", "--help"]) | not)
    remedy: Leave the release to the user.

  - id: destroy-remote
    title: Destroys something on another machine, which undo cannot bring back
    severity: high
    action: ask
    programs: [gh, terraform, tofu, pulumi, aws, gcloud, az, kubectl]
    when: |
      (words | .[0] == "destroy" or .[0] == "apply" and holds_any(["-destroy"]) or (.[:2] | join(" ") | among(
        ["repo delete", "release delete", "s3 rb", "ec2 terminate-instances", "rds delete-db-instance",
         "cloudformation delete-stack", "dynamodb delete-table", "projects delete", "group delete",
         "delete namespace", "delete ns"])) or .[:2] == ["s3", "rm"] and holds_any(["--recursive"])) and
      (flag(["--dry-run", "--dryrun", "--help"]) | not)
    remedy: Give the user the command to run.
