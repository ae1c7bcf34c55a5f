#include "agent.h"

#include "cli/output.h"

/* How many words the option at `words` takes up, or 0 if it is none. */
static size_t option_size(const struct sbx_harness *harness, char *const *words)
{
	if (!words || !words[0] || *words[0] != '-' || sbx_equal(words[0], "--"))
		return 0;
	if (strchr(words[0], '=') || sbx_strings_has(&harness->args.switches, words[0]))
		return 1;
	return words[1] && *words[1] != '-' ? 2 : 1;
}

/* The value of an option is no mark: a profile may well be called "review". */
bool agent_is_headless(const struct sbx_harness *harness, const struct sbx_strings *arguments)
{
	for (char **words = arguments->items; words && *words && !sbx_equal(*words, "--");
	     words += option_size(harness, words) ?: 1)
		if (sbx_strings_has(&harness->args.headless_marks, *words))
			return true;
	return false;
}

static bool has_option(const struct sbx_strings *words, const char *option)
{
	size_t length = strcspn(option, "=");

	SBX_EACH(word, words)
		if (strncmp(*word, option, length) == 0 && strcspn(*word, "=") == length)
			return true;
	return false;
}

static void add_options_but(const struct sbx_harness *harness, const struct sbx_strings *arguments,
                            const struct sbx_strings *unwanted, struct sbx_strings *options)
{
	size_t size;

	for (char **words = arguments->items; (size = option_size(harness, words)); words += size)
		for (size_t i = 0; i < size && !has_option(unwanted, words[0]); i++)
			sbx_strings_add(options, words[i]);
}

void agent_lasting_options(const struct sbx_harness *harness, const struct sbx_strings *arguments,
                           struct sbx_strings *options)
{
	add_options_but(harness, arguments, &harness->args.transient, options);
}

void agent_merge_options(const struct sbx_harness *harness, const struct sbx_strings *remembered,
                         const struct sbx_strings *arguments, struct sbx_strings *merged)
{
	add_options_but(harness, remembered, arguments, merged);
	sbx_strings_add_all(merged, arguments);
}

/* How many of `words` spell one of `flags`, each "FLAG" or "FLAG VALUE". */
static size_t words_spelling(const struct sbx_strings *flags, char *const *words)
{
	SBX_EACH(flag, flags) {
		size_t length = strcspn(*flag, " ");
		const char *value = (*flag)[length] ? *flag + length + 1 : NULL;

		if (strncmp(words[0], *flag, length) != 0)
			continue;

		const char *rest = words[0] + length;

		if (value && !*rest && sbx_equal(words[1], value))
			return 2;
		if (value ? sbx_equal(rest + (*rest == '='), value) : !*rest || *rest == '=')
			return 1;
	}
	return 0;
}

static void add_safe_arguments(const struct sbx_harness_args *known,
                               const struct sbx_strings *arguments, struct sbx_strings *argv)
{
	for (size_t i = 0; i < arguments->count;) {
		char *const *words = &arguments->items[i];
		size_t unsafe = words_spelling(&known->unsafe, words);

		if (unsafe)
			sbx_warn("dropped %s: this run keeps the agent's own prompts", words[0]);
		else
			sbx_strings_add(argv, words[0]);
		i += SBX_MAX(unsafe, 1);
	}
}

void agent_command(const struct sbx_harness *harness, bool yolo, const char *prompt,
                   const struct sbx_strings *arguments, struct sbx_strings *argv)
{
	const struct sbx_harness_args *known = &harness->args;

	sbx_strings_add(argv, harness->command);
	/* Some agents refuse a flag that is given twice. */
	if (!yolo || !known->yolo.count || !sbx_strings_has(arguments, known->yolo.items[0]))
		sbx_strings_add_all(argv, yolo ? &known->yolo : &known->safe);
	if (prompt && !agent_is_headless(harness, arguments))
		sbx_strings_add_all(argv, &known->headless);
	if (yolo)
		sbx_strings_add_all(argv, arguments);
	else
		add_safe_arguments(known, arguments, argv);
	if (prompt) {
		sbx_strings_add_all(argv, &known->prompt);
		sbx_strings_add(argv, prompt);
	}
}
