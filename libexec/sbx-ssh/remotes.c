/* ssh itself says what a remote's name means. Only that answer gets in, and none of its files. */
#include "base/path.h"
#include "host/host.h"
#include "parts.h"

#include <pwd.h>

#define FOLDER_INSIDE "/etc/ssh"
#define SSH_PORT 22
#define MAX_REMOTES 32
#define OUTPUT_MAX_BYTES SBX_MIB
#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

struct sharing {
	struct sbx_ssh_setup *setup;
	struct sbx_strings authorities; /* [USER@]HOST[:PORT], as the URLs have them */
	struct sbx_strings config, host_keys;
};

static void sharing_release(struct sharing *sharing)
{
	sbx_strings_release(&sharing->authorities);
	sbx_strings_release(&sharing->config);
	sbx_strings_release(&sharing->host_keys);
}

/* Adds the lines that a program prints. Returns its status, or -1. */
static int run(const char *const *argv, struct sbx_strings *lines, struct sbx_error *err)
{
	SBX_AUTO_FREE char *program = sbx_program_find(argv[0], getenv("PATH"));
	const struct sbx_spawn spawn = { program, argv, .out = SBX_STREAM_PIPE,
		                         .new_session = true };
	SBX_AUTO(sbx_child) child = { 0 };
	SBX_AUTO(sbx_buffer) out = { 0 };

	if (!program) {
		sbx_fail(err, "no_ssh", "%s is not on PATH", argv[0]);
		return sbx_hint(err, "install OpenSSH's client, or leave out --ssh-agent");
	}
	if (sbx_child_start(&child, &spawn, err) < 0 ||
	    sbx_child_exchange(&child, NULL, 0, &out, NULL, OUTPUT_MAX_BYTES, err) < 0)
		return -1;
	sbx_strings_split(lines, out.data, '\n');
	return sbx_child_wait(&child);
}

/* `keyword` ends with a space. */
static const char *option(const struct sbx_strings *options, const char *keyword)
{
	SBX_EACH(line, options)
		if (sbx_after(*line, keyword))
			return sbx_after(*line, keyword);
	return NULL;
}

/* To ssh, "~" is the home in the password file, whatever HOME says. */
static char *expand(const char *path)
{
	const struct passwd *user = sbx_after(path, "~/") ? getpwuid(getuid()) : NULL;

	return user ? sbx_path_join(user->pw_dir, path + 2) : sbx_strdup(path);
}

static int add_host_keys(struct sharing *sharing, const struct sbx_strings *options,
                         const struct sbx_destination *to, struct sbx_error *err)
{
	SBX_AUTO_FREE char *address =
		sbx_format(to->port == SSH_PORT ? "%s" : "[%s]:%u", to->host, to->port);
	const char *name = option(options, "hostkeyalias ") ?: address;
	SBX_AUTO(sbx_strings) files = { 0 };
	size_t before = sharing->host_keys.count;

	sbx_strings_split(&files, option(options, "userknownhostsfile "), ' ');
	sbx_strings_split(&files, option(options, "globalknownhostsfile "), ' ');
	SBX_EACH(file, &files) {
		SBX_AUTO_FREE char *path = expand(*file);
		const char *const argv[] = { "ssh-keygen", "-q", "-F", name, "-f", path, NULL };

		if (access(path, R_OK) == 0 && run(argv, &sharing->host_keys, err) < 0)
			return -1;
	}
	if (sharing->host_keys.count == before)
		sbx_strings_addf(&sharing->setup->notices,
		                 "no host key is known for %s; connect to it once outside", name);
	return 0;
}

/* People with two accounts at one host choose between them by the key. */
static void add_identities(struct sharing *sharing, const struct sbx_strings *options)
{
	struct sbx_mounts *mounts = &sharing->setup->mounts;

	SBX_EACH(line, options) {
		const char *written = sbx_after(*line, "identityfile ");
		SBX_AUTO_FREE char *path = written ? expand(written) : NULL;
		SBX_AUTO_FREE char *key = path ? public_key_of(path) : NULL;
		SBX_AUTO_FREE char *inside = sbx_format(FOLDER_INSIDE "/key%zu", mounts->count);
		SBX_AUTO_FREE char *file = sbx_format("%s.pub", inside);

		if (!key)
			continue;
		sbx_mounts_add(mounts, SBX_MOUNT_TEXT, file, NULL)->text = sbx_format("%s\n", key);
		sbx_strings_addf(&sharing->config, "\tIdentityFile %s", inside);
	}
}

static void add_alias(struct sharing *sharing, const char *name, bool names_port,
                      const struct sbx_strings *options)
{
	static const char *const keywords[] = { "hostname ", "user ", "hostkeyalias ", "port " };
	size_t lines;

	sbx_strings_addf(&sharing->config, "Host %s", name);
	/* The port of one URL is not that of another with the same name. */
	for (size_t i = 0; i < SBX_COUNT(keywords) - names_port; i++) {
		const char *value = option(options, keywords[i]);

		if (value && !strpbrk(value, "\"\\%"))
			sbx_strings_addf(&sharing->config, "\t%s\"%s\"", keywords[i], value);
	}
	lines = sharing->config.count;
	add_identities(sharing, options);
	if (sharing->config.count > lines && sbx_equal(option(options, "identitiesonly "), "yes"))
		sbx_strings_add(&sharing->config, "\tIdentitiesOnly yes");
}

/* Why the remote cannot be opened, or NULL. */
static const char *aim(const struct sbx_strings *options, struct sbx_destination *to)
{
	SBX_AUTO_FREE char *text = sbx_format("%s:%s", option(options, "hostname ") ?: "",
	                                      option(options, "port ") ?: "");
	struct sbx_error ignored;

	if (option(options, "proxyjump ") || option(options, "proxycommand "))
		return "ssh reaches it through a jump host or a command";
	if (sbx_destination_parse(text, strlen(text), SSH_PORT, to, &ignored) < 0)
		return "'ssh -G' gives no host name or IPv4 address for it";
	return NULL;
}

static int add_remote(struct sharing *sharing, const char *authority, struct sbx_error *err)
{
	const char *at = strrchr(authority, '@'), *host = at ? at + 1 : authority;
	SBX_AUTO_FREE char *name = sbx_strndup(host, strspn(host, NAME_BYTES));
	SBX_AUTO_FREE char *url = sbx_format("ssh://%s", host);
	const char *const argv[] = { "ssh", "-G", url, NULL };
	SBX_AUTO(sbx_strings) options = { 0 };
	struct sbx_destination to;

	if (*name && *name != '-' && run(argv, &options, err) < 0)
		return -1;

	const char *obstacle = aim(&options, &to);

	if (obstacle) {
		sbx_strings_addf(&sharing->setup->notices, "the remote %s is not opened: %s", host,
		                 obstacle);
		return 0;
	}
	*SBX_PUSH(&sharing->setup->remotes) = sbx_destination_format(&to);
	add_alias(sharing, name, strchr(host, ':'), &options);
	return add_host_keys(sharing, &options, &to, err);
}

/* The part of an SSH URL before its path, in either of git's spellings; or NULL. */
static char *authority_of(const char *url)
{
	const char *rest = sbx_after(url, "ssh://") ?: sbx_after(url, "git+ssh://") ?: sbx_after(url, "ssh+git://");
	const char *colon = url + strcspn(url, ":/");

	if (rest)
		return sbx_strndup(rest, strcspn(rest, "/ "));
	if (*colon != ':' || sbx_after(colon, "://") || sbx_after(colon, "::"))
		return NULL;
	return sbx_strndup(url, colon - url);
}

static void list_remotes(const struct sbx_git *git, struct sharing *sharing)
{
	SBX_AUTO_FREE char *gitdir = sbx_path_join(git->worktree, ".git");
	SBX_AUTO(sbx_buffer) listing = { 0 };
	struct sbx_error why;

	if (access(gitdir, F_OK) == 0 && SBX_GIT(git, NULL, &listing, &why, "remote", "-v") < 0)
		sbx_strings_addf(&sharing->setup->notices, "no remote is opened: %s", why.message);
	SBX_GIT_EACH(line, &listing, '\n') {
		char *authority = strchr(line, '\t') ? authority_of(strchr(line, '\t') + 1) : NULL;

		if (authority)
			*SBX_PUSH(&sharing->authorities) = authority;
	}
	sbx_strings_sort_unique(&sharing->authorities);
}

static void add_file(struct sbx_mounts *mounts, const char *path, const struct sbx_strings *lines)
{
	SBX_AUTO_FREE char *text = sbx_strings_join(lines, "\n");

	sbx_mounts_add(mounts, SBX_MOUNT_TEXT, path, NULL)->text = sbx_format("%s\n", text);
}

int share_remotes(const struct sbx_git *git, struct sbx_ssh_setup *setup, struct sbx_error *err)
{
	SBX_AUTO(sharing) sharing = { setup };

	list_remotes(git, &sharing);
	if (sharing.authorities.count > MAX_REMOTES)
		return sbx_fail(err, "too_large", "the project's SSH remotes have over %d hosts",
		                MAX_REMOTES);
	SBX_EACH(authority, &sharing.authorities)
		if (add_remote(&sharing, *authority, err) < 0)
			return -1;
	if (!setup->remotes.count)
		return 0;
	sbx_strings_sort_unique(&setup->remotes);
	sbx_mounts_add(&setup->mounts, SBX_MOUNT_SCRATCH, FOLDER_INSIDE, NULL);
	add_file(&setup->mounts, FOLDER_INSIDE "/ssh_config", &sharing.config);
	add_file(&setup->mounts, FOLDER_INSIDE "/ssh_known_hosts", &sharing.host_keys);
	return 0;
}
