# What conditions may call besides jq's own functions. jq compiles a regex at each use, so a
# cheap comparison comes before every test().

def among($list): [.] - $list == [];
# Not with index(), which in libjq 1.6 leaks the items of an array.
def holds_any($list): . - $list != .;
def flag($list): .command.flags | holds_any($list);
def arg($list): .command.args | holds_any($list);
def under($folder): . == $folder or startswith($folder + "/");
def name: split("/")[-1] // "";

# The arguments from the subcommand on: "push" comes first in `git -C app push`.
def words:
  def skip:
    if .[0] // "" | startswith("-") | not then .
    elif .[0] | among(["-C", "-c", "-n", "-R", "--git-dir", "--work-tree", "--namespace",
                       "--context", "--repo", "--profile", "--region", "--filter"]) then .[2:] | skip
    else .[1:] | skip end;
  .command.args | skip;

# Of a path.
def vital:
  (startswith("/") or startswith("~")) and
  test("^(~|/(bin|boot|dev|etc|home|lib|lib64|opt|root|sbin|srv|usr|usr/bin|usr/lib|var)?)(/?[.]?[*]+|/[.][^/]*[]][*])?$");
def disk: startswith("/dev/") and test("^/dev/(sd|hd|vd|xvd|nvme|mmcblk|disk|md|dm-|mapper/|mem$)");
def credential:
  if startswith("~/.") then
    test("^~/[.](ssh|aws|gnupg|kube|azure|docker|netrc|npmrc|pypirc|pgpass|git-credentials|vault-token|password-store|mozilla|(bash|zsh)_history|claude/[.]credentials[.]json|codex/auth[.]json|cargo/credentials[^/]*|config/(gcloud|gh|google-chrome|chromium))(/|$)")
    and (test("([.]pub|/known_hosts|/ca[.](crt|pem))$") | not)
  elif startswith("/") and test("^/(etc/g?shadow|proc/[^/]+/environ|(var/)?run/secrets/)") then true
  else name | among([".env", ".env.local", ".env.production", ".env.prod", "id_rsa", "id_ed25519",
                     "id_ecdsa", "credentials.json", "terraform.tfstate"]) end;

# Of a command.
def remote: any(.hosts[]; .class != "internal" and (.allowed | not));
def written:
  if .program == "tee" then .paths[]
  elif .program | among(["cp", "mv", "install"]) then .paths[-1] // empty
  else empty end;
def downloads: .program | among(["curl", "wget", "http", "https", "xh", "aria2c"]);
def raw_socket: .program | among(["nc", "ncat", "netcat", "socat", "telnet", "openssl"]);
def decodes:
  (.program | among(["base64", "base32", "basenc", "xxd", "openssl"])) and
  (.flags | holds_any(["-d", "-D", "--decode", "-r"])) or .program == "rev";
def dumps_environment:
  .program == "printenv" and .operands == [] or
  .program == "env" and all(.operands[]; contains("=")) or
  (.program | among(["set", "export", "declare"])) and .args - ["-p", "-x"] == [] and .env == [];
def signs_in:
  (.flags | holds_any(["--key", "--cert", "--netrc-file", "--exclude", "--env-file"])) or
  (.program | among(["scp", "sftp"])) and (.flags | holds_any(["-i"]));
# Picking one key out of the project's own file is how people call their own service.
def picks_own: (.program | among(["grep", "sed", "awk"])) and all(.paths[]; startswith("."));
def reads_credential:
  any(.reads[]; credential) or
  any(.paths[]; credential) and (.program | among(["ls", "chmod", "mkdir", "test", "[", "ssh", "ssh-add"]) | not)
  and (signs_in or picks_own | not);
