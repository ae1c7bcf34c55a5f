#include "workspace/git.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"

#include <signal.h>
#include <sys/statvfs.h>

#define OUTPUT_MAX_BYTES (1024 * SBX_MIB)
#define FULL_DISK_BYTES SBX_MIB
#define GIT_USAGE_STATUS 129

static const char *const overrides[] = {
	"core.hooksPath=/dev/null",
	"core.fsmonitor=false",
	"core.splitIndex=false",
	"gc.auto=0",
	"maintenance.auto=false",
	"diff.orderFile=/dev/null",
	/* Hooks that the configuration names, for the events that our commands have. */
	"hook.post-index-change.enabled=false",
	"hook.reference-transaction.enabled=false",
};

static const char *const fixed_variables[] = {
	"GIT_ADVICE=0",
	"GIT_ALLOW_PROTOCOL=",
	"GIT_LITERAL_PATHSPECS=1",
	"GIT_NO_LAZY_FETCH=1",
	"GIT_NO_REPLACE_OBJECTS=1",
	"GIT_OPTIONAL_LOCKS=0",
	"GIT_REF_PARANOIA=1",
	"LC_ALL=C",
	/* Or else malloc gives zlib's memory back to the kernel after each object. */
	"MALLOC_TOP_PAD_=1048576",
};

static const char *const config_variables[] = {
	"HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM",
};

static void inherit(struct sbx_strings *environment, const char *name)
{
	if (getenv(name))
		sbx_strings_addf(environment, "%s=%s", name, getenv(name));
}

static void build_environment(const struct sbx_git *git, struct sbx_strings *environment)
{
	SBX_AUTO_FREE char *above = sbx_path_parent(git->worktree);

	inherit(environment, "PATH");
	inherit(environment, "GIT_EXEC_PATH");
	for (size_t i = 0; i < SBX_COUNT(fixed_variables); i++)
		sbx_strings_add(environment, fixed_variables[i]);
	for (size_t i = 0; !git->is_scratch && i < SBX_COUNT(config_variables); i++)
		inherit(environment, config_variables[i]);
	if (git->is_scratch)
		sbx_strings_add(environment, "GIT_CONFIG_NOSYSTEM=1");
	if (git->index)
		sbx_strings_addf(environment, "GIT_INDEX_FILE=%s", git->index);
	if (git->gitdir) {
		sbx_strings_addf(environment, "GIT_DIR=%s", git->gitdir);
		sbx_strings_addf(environment, "GIT_WORK_TREE=%s", git->worktree);
	} else {
		sbx_strings_addf(environment, "GIT_CEILING_DIRECTORIES=%s", above);
	}
}

static int start(struct sbx_child *child, const struct sbx_git *git, const char *const *arguments,
                 struct sbx_error *err)
{
	SBX_AUTO_FREE char *program = sbx_program_find("git", getenv("PATH"));
	SBX_AUTO(sbx_strings) environment = { 0 };
	SBX_AUTO(sbx_strings) argv = { 0 };

	if (!program) {
		sbx_fail(err, "no_git", "git is not on PATH");
		return sbx_hint(err, "install git");
	}
	if (git->anchor && sbx_folder_check_in_place(git->anchor_fd, git->anchor, err) < 0)
		return -1;
	build_environment(git, &environment);
	sbx_strings_add(&argv, "git");
	for (size_t i = 0; i < SBX_COUNT(overrides); i++) {
		sbx_strings_add(&argv, "-c");
		sbx_strings_add(&argv, overrides[i]);
	}
	sbx_strings_add(&argv, "-c");
	sbx_strings_add(&argv, git->is_scratch ? "core.fsync=none" : "core.fsync=reference");
	for (; *arguments; arguments++)
		sbx_strings_add(&argv, *arguments);

	/* In a session of its own, git outlives whatever kills us and leaves no lock behind. */
	const struct sbx_spawn spawn = {
		.program = program,
		.argv = (const char *const *)argv.items,
		.environment = (const char *const *)environment.items,
		.directory = git->worktree,
		.in = SBX_STREAM_PIPE,
		.out = SBX_STREAM_PIPE,
		.errors = SBX_STREAM_PIPE,
		.new_session = true,
	};

	return sbx_child_start(child, &spawn, err);
}

/* Git often says that it could not write, and not why. It has freed its drafts by now. */
static int hint_if_full(const struct sbx_git *git, struct sbx_error *err)
{
	const char *folder = git->gitdir ? git->gitdir : git->worktree;
	struct statvfs disk;

	if (statvfs(folder, &disk) < 0 || !disk.f_blocks ||
	    disk.f_bavail * disk.f_frsize >= FULL_DISK_BYTES)
		return -1;
	return sbx_hint(err, "the disk of %s is out of space: free some, and try again", folder);
}

static const char *past_warnings(const char *text)
{
	for (const char *end; sbx_after(text, "warning: ") && (end = strchr(text, '\n')) && end[1];)
		text = end + 1;
	return text;
}

int sbx_git_run(const struct sbx_git *git, const char *const *arguments,
                const struct sbx_buffer *input, struct sbx_buffer *output, struct sbx_error *err)
{
	SBX_AUTO(sbx_child) child = { 0 };
	SBX_AUTO(sbx_buffer) unwanted = { 0 };
	SBX_AUTO(sbx_buffer) errors = { 0 };

	if (start(&child, git, arguments, err) < 0 ||
	    sbx_child_exchange(&child, input ? input->data : NULL, input ? input->length : 0,
	                       output ? output : &unwanted, &errors, OUTPUT_MAX_BYTES, err) < 0)
		return -1;

	int status = sbx_child_wait(&child);

	if (errors.length == 0 ? status <= 1 : status == 0 && !git->no_warnings)
		return status;
	while (sbx_equal(*arguments, "-c"))
		arguments += 2;
	if (status > GIT_USAGE_STATUS && status < 128 + NSIG) {
		sbx_fail(err, "system", "git %s was killed: %s", *arguments,
		         strsignal(status - 128));
		return sbx_hint(err, "if memory is short, free some; then try again");
	}
	if (errors.length == 0)
		return sbx_fail(err, "git", "git %s ended with status %d", *arguments, status);

	const char *cause = past_warnings(errors.data);

	sbx_fail(err, "git", "git %s: %.*s", *arguments, (int)strcspn(cause, "\n"), cause);
	if (strstr(err->message, ".lock': File exists"))
		return sbx_hint(err, SBX_GIT_LOCK_HINT);
	return hint_if_full(git, err);
}

static bool is_unusual(char byte)
{
	return (uint8_t)byte < ' ' || (uint8_t)byte > '~' || byte == '"' || byte == '\\';
}

void sbx_git_quote(struct sbx_buffer *out, const char *path)
{
	const char *quote = "";

	for (const char *byte = path; *byte; byte++)
		quote = is_unusual(*byte) || *path == ' ' ? "\"" : quote;
	sbx_buffer_add_text(out, quote);
	for (; *path; path++)
		sbx_buffer_addf(out, is_unusual(*path) ? "\\%03o" : "%c", (uint8_t)*path);
	sbx_buffer_add_text(out, quote);
}

char *sbx_git_next(struct sbx_buffer *output, size_t *cursor, char terminator)
{
	if (*cursor >= output->length)
		return NULL;

	char *record = output->data + *cursor;
	char *end = strchrnul(record, terminator);

	*end = '\0';
	*cursor += end - record + 1;
	return record;
}
