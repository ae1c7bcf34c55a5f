/* sandbox harness check */
#include "commands.h"
#include "outcome.h"
#include "trial.h"

#include "base/text.h"
#include "cli/output.h"
#include "cli/report.h"
#include "policy/flags.h"
#include "runtime/runtime.h"

#define LINES_SHOWN 20

struct check_flags {
	struct sbx_report_flags report;
	struct sbx_policy_flags run;
};

struct proof {
	char *name;
	bool passed;
	char *detail;
};
SBX_SHAPED(proof)

struct findings {
	char *harness, *version;
	bool passed;
	struct {
		SBX_LIST(struct proof);
	} proofs;
	struct sbx_strings output; /* the run's last lines, if it did not pass */
};
SBX_SHAPED(findings)

// clang-format off
SBX_SHAPE(proof,
	SBX_TEXT(proof, name),
	SBX_BOOL(proof, passed),
	SBX_TEXT(proof, detail));

SBX_SHAPE(findings,
	SBX_TEXT(findings, harness),
	SBX_TEXT(findings, version),
	SBX_BOOL(findings, passed),
	SBX_STRUCT_LIST(findings, proofs, proof),
	SBX_TEXT_LIST(findings, output, .sparse = true));
// clang-format on

/* `fault` is NULL if the claim holds. Returns whether it does. */
static bool prove(struct findings *findings, const char *name, const char *claim, const char *fault)
{
	*SBX_PUSH(&findings->proofs) =
		(struct proof){ sbx_strdup(name), !fault, sbx_strdup(fault ?: claim) };
	findings->passed &= !fault;
	return !fault;
}

static const char *fault_of_run(const struct trial *trial)
{
	if (!trial->model.requests)
		return "the agent never asked the scripted model";
	if (!trial->model.calls)
		return "the agent offered the model no shell tool that it knows";
	if (trial->model.results.count < TRIAL_CALLS)
		return "the agent stopped before the end of the script";
	return trial->status && trial->status != SBX_STATUS_NO_HOOKS ? "the run failed" : NULL;
}

static const char *fault_of_hooks(const struct sbx_harness *harness, const struct trial *trial)
{
	const struct sbx_hook_state *hooks = &trial->hooks;

	if (!hooks->answered)
		return "no hook fired";
	if (hooks->calls < TRIAL_CALLS)
		return "a tool call fired no hook";
	if (harness->hooks.reports_prompts && !hooks->prompts)
		return "the prompt fired no hook";
	return hooks->tampered ? "a result did not match a call that was allowed" : NULL;
}

static const char *fault_of_denial(const struct trial *trial)
{
	char *const *results = trial->model.results.items;

	if (strstr(results[1], TRIAL_SAW_DENIED))
		return "the denied call ran";
	if (!trial->hooks.denied)
		return "no rule denied the call, so its failure proves nothing";
	return strstr(results[0], TRIAL_RULE) ? NULL
	                                      : "the model was not told why its call was denied";
}

static void judge(const struct sbx_harness *harness, const struct trial *trial,
                  struct findings *findings)
{
	findings->passed = true;
	if (!prove(findings, "run", "it follows a scripted model", fault_of_run(trial)))
		return;
	prove(findings, "hooks", "its hooks fire", fault_of_hooks(harness, trial));
	prove(findings, "denied", "a denied call has no effect, and the model is told why",
	      fault_of_denial(trial));
	prove(findings, "allowed", "an allowed call runs",
	      strstr(trial->model.results.items[1], TRIAL_SAW_ALLOWED)
	              ? NULL
	              : "the allowed call did not run");
}

static void keep_last_lines(const struct sbx_buffer *output, struct sbx_strings *kept)
{
	SBX_AUTO(sbx_strings) lines = { 0 };

	sbx_strings_split(&lines, output->data, '\n');
	for (size_t i = lines.count - SBX_MIN(lines.count, LINES_SHOWN); i < lines.count; i++) {
		SBX_AUTO(sbx_buffer) line = { 0 };

		sbx_text_escape(&line, lines.items[i], strlen(lines.items[i]));
		*SBX_PUSH(kept) = sbx_buffer_take(&line);
	}
}

static void print_findings(const struct sbx_harness *harness, const struct findings *findings)
{
	sbx_line(stdout, SBX_BOLD, "%s%s%s", harness->title, findings->version ? " " : "",
	         findings->version ?: "");
	SBX_EACH(proof, &findings->proofs) {
		sbx_put(stdout, proof->passed ? SBX_GREEN : SBX_RED, "  %s ",
		        proof->passed ? "✓" : "✗");
		sbx_line(stdout, SBX_PLAIN, "%s", proof->detail);
	}
	if (findings->output.count)
		sbx_line(stdout, SBX_PLAIN, "The run ended with:");
	SBX_EACH(line, &findings->output)
		sbx_line(stdout, SBX_DIM, "  %s", *line);
}

/* The reverse of parsing. */
static void spell_options(const struct sbx_option *option, const void *flags,
                          struct sbx_strings *words)
{
	for (; option->name; option++) {
		const void *member = (const char *)flags + option->offset;

		if (option->type == SBX_OPTION_FLAG && *(const bool *)member)
			sbx_strings_addf(words, "--%s", option->name);
		if (option->type == SBX_OPTION_VALUE && *(char *const *)member)
			sbx_strings_addf(words, "--%s=%s", option->name, *(char *const *)member);
		if (option->type == SBX_OPTION_LIST)
			SBX_EACH(value, (const struct sbx_strings *)member)
				sbx_strings_addf(words, "--%s=%s", option->name, *value);
	}
}

static int check_possible(const struct sbx_harness *harness, struct sbx_error *err)
{
	if (sbx_runtime_is_inside())
		return sbx_fail(err, "usage",
		                "a check starts a sandbox, so run it outside this one");
	if (!harness->hooks.tier)
		return sbx_fail(err, "no_check", "the harness of %s has no hooks to check",
		                harness->title);
	if (sbx_harness_has_check(harness))
		return 0;
	sbx_fail(err, "no_check", "no way is known to give %s a scripted model", harness->title);
	return sbx_hint(err,
	                "if it has one, add it as 'check' to its harness: man sandbox-harness");
}

static int run(const void *parsed, const struct sbx_arguments *arguments, struct sbx_error *err)
{
	const struct check_flags *flags = parsed;
	SBX_AUTO(sbx_harness) harness = { 0 };
	SBX_AUTO(sbx_strings) options = { 0 };
	SBX_AUTO(trial) trial = { 0 };
	SBX_AUTO(findings) findings = { 0 };

	spell_options(sbx_policy_options, &flags->run, &options);

	/* With options, the agent that runs need not be the one that is installed here. */
	bool is_plain = !options.count;

	if (sbx_harness_load(arguments->words.items[0], &harness, err) < 0 ||
	    check_possible(&harness, err) < 0 ||
	    (is_plain && sbx_harness_check_installed(&harness, sbx_program_user_path(), err) < 0) ||
	    trial_run(&trial, &harness, &options, err) < 0)
		return -1;
	findings.harness = sbx_strdup(harness.name);
	findings.version = is_plain ? sbx_harness_version(&harness) : NULL;
	judge(&harness, &trial, &findings);
	if (!findings.passed)
		keep_last_lines(&trial.output, &findings.output);
	if (!sbx_report_as_json(&flags->report, &findings_shape, &findings))
		print_findings(&harness, &findings);
	if (is_plain &&
	    outcome_store(&harness, findings.passed ? OUTCOME_PASSED : OUTCOME_FAILED, err) < 0)
		return -1;
	return findings.passed ? SBX_EXIT_OK : SBX_EXIT_ERROR;
}

// clang-format off
const struct sbx_command harness_check = {
	.name = "harness check",
	.usage = "HARNESS [OPTION...]",
	.summary = "Prove, with no model account, that an agent obeys the sandbox's hooks",
	.examples = (const char *const[]){ "sandbox harness check claude", NULL },
	.options = (const struct sbx_option[]){
		SBX_OPTION_GROUP(check_flags, report, sbx_report_options),
		SBX_OPTION_GROUP(check_flags, run, sbx_policy_options),
		{ 0 },
	},
	.flags_size = sizeof(struct check_flags),
	.min_words = 1,
	.max_words = 1,
	.run = run,
};
// clang-format on
