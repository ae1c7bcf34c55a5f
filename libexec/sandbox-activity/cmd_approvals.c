/* sandbox approvals */
#include "asks.h"
#include "commands.h"
#include "reader.h"

#include "cli/ask.h"
#include "cli/output.h"
#include "cli/report.h"

#include <inttypes.h>

struct approvals_flags {
	const char *sandbox;
	bool watch;
	struct sbx_report_flags report;
};

static void print_ask(const struct ask *ask)
{
	sbx_put(stdout, SBX_PLAIN, "%s asks for ", ask->sandbox);
	sbx_put(stdout, SBX_BOLD, "%s", ask->id);
	sbx_line(stdout, SBX_PLAIN, ": %s", ask->reason);
}

static int list(const struct approvals_flags *flags, struct sbx_error *err)
{
	SBX_AUTO(asks) asks = { 0 };

	if (find_asks(flags->sandbox, &asks, NULL, err) < 0)
		return -1;
	if (sbx_report_as_json(&flags->report, &asks_shape, &asks))
		return 0;
	SBX_EACH(ask, &asks)
		print_ask(ask);
	sbx_line(stderr, SBX_DIM,
	         asks.count ? "To answer: sandbox approve NAME ASK, or sandbox reject NAME ASK"
	                    : "Nothing is waiting for an answer.");
	return 0;
}

static bool is_among(const struct ask *ask, const struct asks *asks)
{
	SBX_EACH(other, asks)
		if (other->time_ms == ask->time_ms && sbx_equal(other->id, ask->id) &&
		    sbx_equal(other->sandbox, ask->sandbox))
			return true;
	return false;
}

static int put_question(const struct ask *ask, struct sbx_error *err)
{
	int letter = ask->host ? sbx_ask("lyan", "Allow it? [y]es, [a]lways, [n]o, [L]ater")
	                       : sbx_ask("lyn", "Allow it? [y]es, [n]o, [L]ater");
	SBX_AUTO_FREE char *asked = sbx_format("%" PRId64, ask->time_ms);
	struct answer_flags flags = { .always = letter == 'a', .asked = asked };
	SBX_AUTO(sbx_strings) words = { 0 };

	sbx_strings_add(&words, ask->sandbox);
	sbx_strings_add(&words, ask->id);
	if (letter < 0)
		return sbx_fail(err, "interrupted", "%s has no answer yet", ask->id);
	if (letter != 'l' &&
	    answer_named(letter == 'n' ? reject : approve, &words, &flags, err) < 0)
		sbx_report_error(err);
	return 0;
}

static int show_news(const struct asks *asks, const struct asks *known, struct sbx_error *err)
{
	SBX_EACH(ask, known)
		if (!is_among(ask, asks) && !sbx_can_ask())
			sbx_line(stdout, SBX_DIM, "%s no longer asks for %s", ask->sandbox,
			         ask->id);
	SBX_EACH(ask, asks) {
		if (is_among(ask, known))
			continue;
		print_ask(ask);
		if (sbx_can_ask() && put_question(ask, err) < 0)
			return -1;
	}
	return 0;
}

/* Prints the whole list as a line, unless that would be the same as the *last. */
static void show_list(const struct asks *asks, char **last)
{
	SBX_AUTO(sbx_buffer) line = { 0 };

	sbx_shape_print(&asks_shape, asks, &line);
	if (!sbx_equal(line.data, *last))
		sbx_report_line(&asks_shape, asks);
	sbx_replace(last, sbx_buffer_take(&line));
}

/* The feed tells of each ask and answer, and of each sandbox that starts or stops. */
static int watch(const struct approvals_flags *flags, struct sbx_error *err)
{
	SBX_AUTO(connections) watched = { 0 };
	SBX_AUTO(asks) asks = { 0 };
	SBX_AUTO_FREE char *last_line = NULL;
	SBX_AUTO_FD int feed = watch_feed();
	bool greets = flags->report.format == SBX_OUTPUT_TEXT;

	do {
		/* These close once the new ones are open, so that we are never away. */
		SBX_UNUSED SBX_AUTO(connections) earlier = watched;
		SBX_AUTO(asks) known = asks;

		watched = (struct connections){ 0 };
		asks = (struct asks){ 0 };
		if (find_asks(flags->sandbox, &asks, &watched, err) < 0)
			return -1;
		/* Only now do the sandboxes know that somebody is there to ask. */
		if (greets)
			sbx_line(stderr, SBX_DIM, "Waiting for asks; Ctrl-C ends this.");
		greets = false;
		if (flags->report.format == SBX_OUTPUT_JSON)
			show_list(&asks, &last_line);
		else if (show_news(&asks, &known, err) < 0)
			return -1;
	} while (await_feed(feed));
	return 0;
}

static int run(const void *parsed, SBX_UNUSED const struct sbx_arguments *arguments,
               struct sbx_error *err)
{
	const struct approvals_flags *flags = parsed;

	return (flags->watch ? watch : list)(flags, err);
}

// clang-format off
const struct sbx_command cmd_approvals = {
	.name = "approvals",
	.usage = "[OPTION...]",
	.summary = "List what your sandboxes are asking for",
	.examples = (const char *const[]){ "sandbox approvals --watch", NULL },
	.options = (const struct sbx_option[]){
		{ "watch", .help = "stay, and take each ask as it comes", SBX_INTO(approvals_flags, watch) },
		{ "sandbox", 0, "NAME", "only this sandbox's", SBX_INTO(approvals_flags, sandbox) },
		SBX_OPTION_GROUP(approvals_flags, report, sbx_report_options),
		{ 0 },
	},
	.flags_size = sizeof(struct approvals_flags),
	.run = run,
};
// clang-format on
