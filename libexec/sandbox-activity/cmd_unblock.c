/* sandbox unblock */
#include "change.h"
#include "commands.h"

#include "cli/output.h"

struct unblock_flags {
	const char *sandbox;
	bool always;
};

static int run(const void *parsed, const struct sbx_arguments *arguments, struct sbx_error *err)
{
	const struct unblock_flags *flags = parsed;
	const char *word = arguments->words.items[0];
	struct host_change change = {
		.command = "sandbox unblock",
		.sandbox = flags->sandbox,
		.always = flags->always,
		.list = SBX_SETTING(egress.unblocked),
		.answer = "unblocked",
	};

	if (flags->always == (flags->sandbox != NULL))
		return sbx_fail(err, "usage", "give either --sandbox NAME or --always");
	if (check_outside(err) < 0 || read_destination(word, &change.destination, err) < 0 ||
	    open_host(&change, err) < 0)
		return -1;
	if (flags->sandbox)
		sbx_line(stdout, SBX_PLAIN, "%s may reach %s.", flags->sandbox, word);
	return SBX_EXIT_OK;
}

// clang-format off
const struct sbx_command cmd_unblock = {
	.name = "unblock",
	.usage = "HOST[:PORT] --sandbox NAME|--always",
	.summary = "Let one sandbox, or all, reach a host that was refused",
	.examples = (const char *const[]){
		"sandbox unblock docs.example.com --sandbox myapp-7f3a",
		"sandbox unblock docs.example.com --always",
		NULL,
	},
	.options = (const struct sbx_option[]){
		{ "sandbox", 0, "NAME", "for this sandbox", SBX_INTO(unblock_flags, sandbox) },
		{ "always", .help = "for every sandbox, from now on", SBX_INTO(unblock_flags, always) },
		{ 0 },
	},
	.flags_size = sizeof(struct unblock_flags),
	.min_words = 1,
	.max_words = 1,
	.run = run,
};
// clang-format on
