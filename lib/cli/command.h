/* A command and its flags are tables, which drive parsing, help and the check of the manual. */
#pragma once

#include "base/error.h"
#include "base/list.h"

enum sbx_option_type {
	SBX_OPTION_FLAG,   /* bool */
	SBX_OPTION_VALUE,  /* const char *, borrowed from argv */
	SBX_OPTION_LIST,   /* struct sbx_strings; the option may be repeated */
	SBX_OPTION_CHOICE, /* an enum, whose value is the position in `choices` */
	SBX_OPTION_GROUP,  /* a struct, whose own options are in `group` */
};

struct sbx_option {
	const char *name; /* without the dashes */
	char letter;
	const char *value; /* what help calls the value */
	const char *help;
	enum sbx_option_type type;
	size_t offset; /* into the command's own struct of flags */
	const char *const *choices;
	const struct sbx_option *group;
};

/* Inside an option's braces: the member that takes it, whose C type decides how it is parsed. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and a member name
// clang-format off
#define SBX_INTO(tag, member)                                                                      \
	.offset = offsetof(struct tag, member),                                                    \
	.type = _Generic(((struct tag *)0)->member,                                                \
		bool: SBX_OPTION_FLAG, const char *: SBX_OPTION_VALUE,                             \
		struct sbx_strings: SBX_OPTION_LIST, unsigned: SBX_OPTION_CHOICE)

/* Options that several commands share, parsed into a struct within the command's own. */
#define SBX_OPTION_GROUP(tag, member, options)                                                     \
	{ .name = "", .type = SBX_OPTION_GROUP, .offset = offsetof(struct tag, member),            \
	  .group = (options) }
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

struct sbx_arguments {
	struct sbx_strings words;  /* what is no option, up to "--" */
	struct sbx_strings passed; /* all that follows "--" */
};

#define SBX_ANY_NUMBER SIZE_MAX

struct sbx_command {
	const char *name;                 /* as typed after "sandbox": "undo", "policy show" */
	const char *usage;                /* what follows the name */
	const char *summary;              /* one line, no full stop */
	const char *const *examples;      /* ends with NULL */
	const struct sbx_option *options; /* ends with a nameless one */
	size_t flags_size;                /* of the struct that they fill, which starts zeroed */
	size_t min_words, max_words;
	bool passes; /* "--" starts arguments for another program; otherwise it only ends options */
	/* Returns an exit status, or -1 with *err set. */
	int (*run)(const void *flags, const struct sbx_arguments *arguments, struct sbx_error *err);
};

/*
 * All of a command program's main(). It picks from `commands`, which ends with NULL, by the name
 * that it was started under, sandbox-NAME, and then by its first argument.
 */
int sbx_command_main(int argc, char **argv, const struct sbx_command *const *commands);
