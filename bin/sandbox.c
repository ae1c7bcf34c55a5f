/*
 * sandbox - find sandbox-COMMAND among our own programs and become it
 * Trust: it runs nothing from PATH, which may name folders that a sandbox can write.
 */
#include "base/file.h"
#include "base/places.h"
#include "base/process.h"
#include "base/text.h"
#include "cli/output.h"

#define DESCRIPTION_MAX_BYTES SBX_MIB

static int list_commands(struct sbx_strings *names, struct sbx_error *err)
{
	SBX_AUTO_FREE char *libexec = sbx_place(SBX_PLACE_LIBEXEC, "");
	SBX_AUTO(sbx_strings) programs = { 0 };

	if (sbx_folder_list(AT_FDCWD, libexec, &programs, err) < 0)
		return -1;
	SBX_EACH(program, &programs)
		if (sbx_after(*program, "sandbox-"))
			sbx_strings_add(names, sbx_after(*program, "sandbox-"));
	return 0;
}

static char *program_of(const char *command)
{
	SBX_AUTO_FREE char *name = sbx_format("sandbox-%s", command);

	return sbx_place(SBX_PLACE_LIBEXEC, name);
}

/* Adds a line "NAME\tSUMMARY\tOPTIONS" for each command that the same program serves. */
static int describe(const char *command, struct sbx_strings *lines, struct sbx_error *err)
{
	SBX_AUTO_FREE char *program = program_of(command);
	SBX_AUTO(sbx_buffer) text = { 0 };
	SBX_AUTO(sbx_child) child = { 0 };
	struct sbx_spawn spawn = {
		.program = program,
		.argv = (const char *[]){ program, "--describe", NULL },
		.out = SBX_STREAM_PIPE,
	};
	struct stat status;

	if (lstat(program, &status) == 0 && S_ISLNK(status.st_mode))
		return 0;
	if (sbx_child_start(&child, &spawn, err) < 0 ||
	    sbx_child_exchange(&child, NULL, 0, &text, NULL, DESCRIPTION_MAX_BYTES, err) < 0)
		return -1;
	sbx_strings_split(lines, text.data, '\n');
	return 0;
}

static int print_help(FILE *stream, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) commands = { 0 };
	SBX_AUTO(sbx_strings) lines = { 0 };

	if (list_commands(&commands, err) < 0)
		return -1;
	SBX_EACH(command, &commands)
		if (describe(*command, &lines, err) < 0)
			return -1;
	sbx_strings_sort_unique(&lines);
	fputs("usage: sandbox COMMAND [ARGUMENT...]\n\n"
	      "Run a coding agent without trusting it: 'sandbox run claude'.\n\n",
	      stream);
	SBX_EACH(line, &lines) {
		char *rest = *line, *name = strsep(&rest, "\t"), *summary = strsep(&rest, "\t");

		sbx_line(stream, SBX_PLAIN, "  %-16s %s", name, summary ? summary : "");
	}
	fputs("\nSee 'sandbox help COMMAND' or 'man sandbox'.\n", stream);
	return 0;
}

static int refuse_command(const char *command, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) commands = { 0 };

	if (list_commands(&commands, err) < 0)
		return -1;

	const char *nearest = sbx_text_nearest((const char *const *)commands.items, command);

	sbx_fail(err, "usage", "unknown command '%s'", command);
	if (nearest)
		return sbx_hint(err, "did you mean 'sandbox %s'?", nearest);
	return sbx_hint(err, "see 'sandbox help'");
}

/* `words` starts with the command's name. It returns only if it fails. */
static int become(char **words, struct sbx_error *err)
{
	SBX_AUTO_FREE char *program = program_of(words[0]);
	char *command = words[0];

	if (strchr(command, '/'))
		return refuse_command(command, err);
	words[0] = program;
	execv(program, words);
	words[0] = command;
	return errno == ENOENT ? refuse_command(command, err)
	                       : sbx_fail_errno(err, "run %s", program);
}

static int dispatch(int argc, char **argv, struct sbx_error *err)
{
	static const char *const help[] = { "help", "--help", "-h", NULL };

	if (argc < 2)
		return print_help(stderr, err) < 0 ? -1 : SBX_EXIT_USAGE;
	if (sbx_equal(argv[1], "--version"))
		return puts("sandbox " SBX_VERSION) < 0 ? SBX_EXIT_ERROR : SBX_EXIT_OK;
	if (sbx_text_index(help, argv[1]) < 0)
		return become(argv + 1, err);
	if (argc == 2)
		return print_help(stdout, err);
	/* `help A B` is `A B --help`. */
	memmove(argv + 1, argv + 2, (argc - 2) * sizeof(*argv));
	argv[argc - 1] = "--help";
	return become(argv + 1, err);
}

int main(int argc, char **argv)
{
	struct sbx_error err;
	int status = dispatch(argc, argv, &err);

	return status < 0 ? sbx_report_error(&err) : status;
}
