/*
 * sbx-runtime-ssh - reach sbx-remote on another machine, through the user's own ssh
 * Input:  for `connect`, a target; descriptor 3 is the stream to join to it.
 * Output: whatever ssh and the other machine have to say.
 * Trust:  the target is checked, and follows "--". The command is the same for every one.
 */
#include "base/digest.h"
#include "base/file.h"
#include "base/places.h"
#include "base/text.h"
#include "policy/setting.h"
#include "runtime/runtime.h"

#include <fnmatch.h>

#define STREAM_FD 3

/* A login shell, since a profile is what puts agents and toolchains on PATH. */
#define COMMAND "exec sh -lc 'PATH=$PATH:$HOME/.local/bin; exec sandbox helper remote serve'"

/* These come before the user's configuration, and so prevail. */
static const char *const options[] = {
	"-T",
	"-oForwardAgent=no",
	"-oForwardX11=no",
	"-oClearAllForwardings=yes",
	"-oTunnel=no",
	"-oGSSAPIDelegateCredentials=no",
	"-oNoHostAuthenticationForLocalhost=no",
	"-oRemoteCommand=none",
	"-oSessionType=default",
	"-oStdinNull=no",
	"-oForkAfterAuthentication=no",
	"-oLogLevel=INFO", /* less hides why it failed, and more fills a pipe that nobody reads */
	"-oControlMaster=auto",
	"-oControlPersist=60",
	"-oConnectTimeout=10",
	"-oServerAliveInterval=5",
	"-oServerAliveCountMax=3",
};

static int describe(SBX_UNUSED const void *request, void *reply, SBX_UNUSED struct sbx_error *err)
{
	((struct sbx_traits *)reply)->remote = true;
	return 0;
}

static void unset_matches(const char *pattern)
{
	static const char *const needed[] = { "PATH",
		                              "HOME",
		                              "SSH_AUTH_SOCK",
		                              "SSH_ASKPASS",
		                              "SSH_ASKPASS_REQUIRE",
		                              "SSH_SK_PROVIDER",
		                              NULL };
	SBX_AUTO(sbx_strings) names = { 0 };

	for (char **entry = environ; *entry; entry++)
		*SBX_PUSH(&names) = sbx_strndup(*entry, strcspn(*entry, "="));
	SBX_EACH(name, &names)
		if (fnmatch(pattern, *name, 0) == 0 && sbx_text_index(needed, *name) < 0)
			unsetenv(*name);
}

/* SendEnv could put a credential in a process's environment there, and no option undoes it. */
static void withhold_variables(const char *settings)
{
	SBX_AUTO(sbx_strings) lines = { 0 };

	sbx_strings_split(&lines, settings, '\n');
	SBX_EACH(line, &lines)
		if (sbx_after(*line, "sendenv "))
			unset_matches(sbx_after(*line, "sendenv "));
}

static int read_settings(const char *ssh, const char *destination, struct sbx_buffer *settings,
                         struct sbx_error *err)
{
	struct sbx_spawn spawn = { ssh, (const char *[]){ "ssh", "-G", "--", destination, NULL },
		                   .out = SBX_STREAM_PIPE };
	SBX_AUTO(sbx_child) child = { 0 };

	if (sbx_child_start(&child, &spawn, err) < 0)
		return -1;
	return sbx_child_exchange(&child, NULL, 0, settings, NULL, SBX_MIB, err);
}

static int become_ssh(const char *ssh, const char *destination, bool may_ask, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) settings = { 0 };
	SBX_AUTO(sbx_strings) argv = { 0 };

	if (read_settings(ssh, destination, &settings, err) < 0)
		return -1;

	SBX_AUTO_FREE char *digest = sbx_digest_hex(settings.data ?: "", settings.length);

	withhold_variables(settings.data);
	sbx_strings_add(&argv, "ssh");
	/* Relative, so that it fits. %C is the same for two machines behind different jump hosts.
	 */
	sbx_strings_addf(&argv, "-oControlPath=%%C-%.16s", digest);
	for (size_t i = 0; i < SBX_COUNT(options); i++)
		sbx_strings_add(&argv, options[i]);
	sbx_strings_addf(&argv, "-oStrictHostKeyChecking=%s", may_ask ? "ask" : "yes");
	sbx_strings_addf(&argv, "-oBatchMode=%s", may_ask ? "no" : "yes");
	sbx_strings_add(&argv, "--");
	sbx_strings_add(&argv, destination);
	sbx_strings_add(&argv, COMMAND);
	if (dup2(STDOUT_FILENO, STDERR_FILENO) >= 0 && dup2(STREAM_FD, STDIN_FILENO) >= 0 &&
	    dup2(STREAM_FD, STDOUT_FILENO) >= 0 && close(STREAM_FD) == 0)
		execv(ssh, argv.items);
	return sbx_fail_errno(err, "run %s", ssh);
}

static int connect_to(const void *untyped, SBX_UNUSED void *reply, struct sbx_error *err)
{
	const struct sbx_dial *request = untyped;
	SBX_AUTO_FREE char *sockets = sbx_place(SBX_PLACE_STATE, "ssh");
	SBX_AUTO_FREE char *ssh = sbx_program_find("ssh", getenv("PATH") ?: "/usr/bin");
	SBX_AUTO_FREE char *target = sbx_clean_target(request->target, err);

	if (!target || sbx_folder_make(sockets, err) < 0)
		return -1;
	if (!ssh) {
		sbx_fail(err, "not_installed", "there is no 'ssh' in PATH");
		return sbx_hint(err, "install the OpenSSH client");
	}
	if (chdir(sockets) < 0)
		return sbx_fail_errno(err, "enter %s", sockets);

	SBX_AUTO_FREE char *destination =
		sbx_format("%s%s", strchr(target, ':') ? "ssh://" : "", target);

	return become_ssh(ssh, destination, request->may_ask, err);
}

int main(int argc, char **argv)
{
	static const struct sbx_verb verbs[] = {
		{ &sbx_runtime_describe, describe },
		{ &sbx_runtime_connect, connect_to },
		{ 0 },
	};

	return sbx_stage_main(argc, argv, verbs);
}
