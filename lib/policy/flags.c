/* Turns flags into settings. The resolver checks their values, as it does those of a file. */
#include "policy/flags.h"

#include "base/path.h"
#include "login/key.h"
#include "policy/setting.h"

#define INTO(member) SBX_INTO(sbx_policy_flags, member)

const struct sbx_option sbx_policy_options[] = {
	{ "pack", 0, "NAME|PATH", "start from this policy pack", INTO(pack) },
	{ "profile", 0, "open|balanced|strict", "how much of the network to reach", INTO(profile) },
	{ "policy", 0, "FILE", "apply this file on top of your configuration", INTO(overlays) },
	{ "trust-policy", 0, "DIGEST",
	  "trust the project's policy file, which must have this digest", INTO(trusted) },
	{ "runtime", 0, "NAME", "the kind of isolation: native, container or ssh", INTO(runtime) },
	{ "target", 0, "USER@HOST", "the machine that the runtime ssh uses", INTO(target) },
	{ "container-engine", 0, "PROGRAM", "what runs containers: podman or docker",
	  INTO(container_engine) },
	{ "image", 0, "IMAGE", "run this image as it is", INTO(image) },
	{ "safe", 0, NULL, "keep the agent's own permission prompts", INTO(safe) },
	{ "copy", 0, NULL, "work on a copy, and leave the project alone until a pull", INTO(copy) },
	{ "workspace", 0, "mount|read-only|copy|empty", "what is at the project's path",
	  INTO(workspace) },
	{ "no-snapshot", 0, NULL, "take no snapshot, and so have no undo", INTO(no_snapshot) },
	{ "unmask", 0, "GLOB", "show these secret files", INTO(unmask) },
	{ "unmask-key", 0, "NAME", "show this key's value in a masked dotenv file",
	  INTO(unmask_keys) },
	{ "context", 0, "DIR", "show this folder too, read-only", INTO(context) },
	{ "env", 0, "NAME[=VALUE]", "set a variable, or pass yours in", INTO(env) },
	{ "credential", 0, "NAME=HOST[:PORT]", "let only this host get the variable's real value",
	  INTO(credentials) },
	{ "ssh-agent", 0, NULL, "let your SSH agent sign, and open the project's SSH remotes",
	  INTO(ssh_agent) },
	{ "no-mcp", 0, NULL, "leave your MCP servers behind, and block the project's",
	  INTO(no_mcp) },
	{ "cpu", 0, "CORES", "use at most this many cores", INTO(cpu) },
	{ "memory", 0, "SIZE", "use at most this much memory: 512Mi, 4G", INTO(memory) },
	{ "processes", 0, "N", "have at most this many processes and threads", INTO(processes) },
	{ "timeout", 0, "TIME", "stop after this long, with status 124: 90s, 2h", INTO(timeout) },
	{ "gpu", 0, NULL, "show the machine's GPUs", INTO(gpu) },
	{ "host-port", 0, "PORT", "let it reach this port of your localhost", INTO(host_ports) },
	{ "publish", 0, "PORT", "let you reach this port of its localhost", INTO(publish) },
	{ "github-write", 0, NULL, "let it push and use the API with your GitHub token",
	  INTO(github_write) },
	{ "llm", 0, "auto|none|PROVIDER", "whose credential the agent gets", INTO(llm) },
	{ "bedrock-region", 0, "REGION", "the region for --llm bedrock", INTO(bedrock_region) },
	{ 0 },
};

/* A NULL value adds nothing. */
static void add(struct sbx_policy_request *request, const char *flag, const char *key,
                const char *value)
{
	if (value)
		*SBX_PUSH(&request->flags) =
			(struct sbx_flag_setting){ sbx_strdup(flag), sbx_strdup(key),
			                           sbx_strdup(value) };
}

/* Links stay unresolved: a sandbox may have planted one, which whoever opens it must see. */
static char *absolute(const char *here, const char *path)
{
	return *path == '/' || sbx_after(path, "~/") ? sbx_strdup(path) : sbx_path_join(here, path);
}

static int add_context(struct sbx_policy_request *request, const char *here, const char *folder,
                       struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = absolute(here, folder);

	if (!sbx_after(folder, "~/") && access(folder, F_OK) < 0)
		return sbx_fail_errno(err, "use --context %s", folder);
	add(request, "--context", "filesystem.context", path);
	return 0;
}

/* Each value may be several, with commas between them. */
static void add_ports(struct sbx_policy_request *request, const char *flag, const char *key,
                      const struct sbx_strings *values)
{
	SBX_AUTO(sbx_strings) ports = { 0 };

	SBX_EACH(value, values)
		sbx_strings_split(&ports, *value, ',');
	SBX_EACH(port, &ports)
		add(request, flag, key, *port + strspn(*port, " "));
}

static int add_github(struct sbx_policy_request *request, struct sbx_error *err)
{
	SBX_AUTO(sbx_keyring) keyring = { 0 };

	if (sbx_keyring_load(&keyring, err) < 0)
		return -1;
	SBX_EACH(host, &keyring.github.hosts) {
		SBX_AUTO_FREE char *binding = sbx_format("%s=%s", keyring.github.variable, *host);

		add(request, "--github-write", "credentials", binding);
	}
	return 0;
}

static int add_trust(struct sbx_policy_request *request, const char *typed, struct sbx_error *err)
{
	SBX_AUTO_FREE char *prefixed =
		sbx_format("%s%s", strchr(typed, ':') ? "" : "sha256:", typed);
	SBX_AUTO_FREE char *digest = sbx_clean_digest(prefixed, err);

	if (!digest)
		return sbx_fail(
			err, "usage",
			"--trust-policy takes the 64 hex digits that sha256sum prints, not '%s'",
			typed);
	sbx_strings_add(&request->trusted, digest);
	return 0;
}

int sbx_policy_request_add_flags(struct sbx_policy_request *request,
                                 const struct sbx_policy_flags *flags, struct sbx_error *err)
{
	SBX_AUTO_FREE char *here = getcwd(NULL, 0);

	if (!here)
		return sbx_fail_errno(err, "find the current folder");
	if (flags->copy && flags->workspace && !sbx_equal(flags->workspace, "copy"))
		return sbx_fail(err, "usage", "--copy contradicts --workspace %s",
		                flags->workspace);

	SBX_AUTO_FREE char *pack_path =
		flags->pack && strpbrk(flags->pack, "/.") ? absolute(here, flags->pack) : NULL;

	add(request, "--pack", "pack", pack_path ? pack_path : flags->pack);
	add(request, "--profile", "profile", flags->profile);
	add(request, "--runtime", "runtime", flags->runtime);
	add(request, "--container-engine", "container.engine", flags->container_engine);
	add(request, "--target", "remote.target", flags->target);
	add(request, "--image", "image.name", flags->image);
	add(request, "--ssh-agent", "ssh.agent", flags->ssh_agent ? "true" : NULL);
	add(request, "--no-mcp", "mcp.import", flags->no_mcp ? "false" : NULL);
	add(request, "--no-mcp", "mcp.project_servers", flags->no_mcp ? "block" : NULL);
	add(request, "--safe", "harness.yolo", flags->safe ? "false" : NULL);
	add(request, "--copy", "workspace.mode", flags->copy ? "copy" : NULL);
	add(request, "--workspace", "workspace.mode", flags->workspace);
	add(request, "--no-snapshot", "workspace.snapshot", flags->no_snapshot ? "false" : NULL);
	add(request, "--cpu", "resources.cpu", flags->cpu);
	add(request, "--memory", "resources.memory", flags->memory);
	add(request, "--processes", "resources.processes", flags->processes);
	add(request, "--timeout", "resources.timeout", flags->timeout);
	add(request, "--gpu", "resources.gpu", flags->gpu ? "true" : NULL);
	SBX_EACH(glob, &flags->unmask)
		add(request, "--unmask", "workspace.unmask", *glob);
	SBX_EACH(name, &flags->unmask_keys)
		add(request, "--unmask-key", "workspace.unmask_keys", *name);
	SBX_EACH(variable, &flags->env)
		add(request, "--env", strchr(*variable, '=') ? "env.set" : "env.pass", *variable);
	SBX_EACH(binding, &flags->credentials)
		add(request, "--credential", "credentials", *binding);
	add_ports(request, "--host-port", "ports.host", &flags->host_ports);
	add_ports(request, "--publish", "ports.publish", &flags->publish);
	if (flags->github_write && add_github(request, err) < 0)
		return -1;
	add(request, "--llm", "llm", flags->llm);
	add(request, "--bedrock-region", "bedrock_region", flags->bedrock_region);
	SBX_EACH(digest, &flags->trusted)
		if (add_trust(request, *digest, err) < 0)
			return -1;
	SBX_EACH(file, &flags->overlays)
		*SBX_PUSH(&request->overlays) = absolute(here, *file);
	SBX_EACH(folder, &flags->context)
		if (add_context(request, here, *folder, err) < 0)
			return -1;
	return 0;
}
