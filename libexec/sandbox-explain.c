/*
 * sandbox explain - say what a sandbox can see, write and reach, and where each was decided
 * Output: facts by topic, of a sandbox's next start or of a new run in this folder.
 * Trust:  it starts nothing and marks no project. Paths may be a sandbox's bytes.
 */
#include "base/places.h"
#include "cli/output.h"
#include "cli/report.h"
#include "cli/table.h"
#include "control/supervise.h"
#include "harness/harness.h"
#include "policy/flags.h"
#include "runtime/runtime.h"
#include "view/view.h"

/* More facts than this from one place share a line. */
#define LINES_PER_ORIGIN 6

struct explain_flags {
	const char *harness;
	struct sbx_policy_flags policy;
	struct sbx_report_flags report;
};

struct fact {
	char *topic, *key, *value;
	char *origin; /* the layer and the place that set it, or what else it follows from */
};
SBX_SHAPED(fact)
SBX_SHAPE(fact, SBX_TEXT(fact, topic), SBX_TEXT(fact, key), SBX_BYTES(fact, value),
          SBX_BYTES(fact, origin));

struct account {
	char *sandbox, *project;
	struct {
		SBX_LIST(struct fact);
	} facts;
	struct sbx_strings notices;
};
SBX_SHAPED(account)
SBX_SHAPE(account, SBX_TEXT(account, sandbox), SBX_BYTES(account, project),
          SBX_STRUCT_LIST(account, facts, fact), SBX_BYTES_LIST(account, notices));

struct subject {
	struct sbx_record record; /* only its recipe, if there is no sandbox yet */
	struct sbx_harness harness;
	struct sbx_explanation policy;
	struct sbx_traits traits;
	struct account account;
};

static void subject_release(struct subject *subject)
{
	sbx_record_release(&subject->record);
	sbx_harness_release(&subject->harness);
	sbx_explanation_release(&subject->policy);
	account_release(&subject->account);
}

static void add(struct subject *subject, const char *topic, const char *key, const char *value,
                const char *origin)
{
	*SBX_PUSH(&subject->account.facts) = (struct fact){ sbx_strdup(topic), sbx_strdup(key),
		                                            sbx_strdup(value), sbx_strdup(origin) };
}

static char *spell(const struct sbx_origin *origin)
{
	SBX_AUTO_FREE char *place = sbx_place_shorten(origin->origin ? origin->origin : "");

	return sbx_format("%s%s%s", sbx_source_names[origin->source], *place ? " " : "", place);
}

/* `keys` has spaces between them. */
static void add_settings(struct subject *subject, const char *topic, const char *keys)
{
	SBX_AUTO(sbx_strings) wanted = { 0 };

	sbx_strings_split(&wanted, keys, ' ');
	SBX_EACH(key, &wanted) {
		SBX_EACH(setting, &subject->policy.settings) {
			SBX_AUTO_FREE char *origin =
				sbx_equal(setting->key, *key) ? spell(setting) : NULL;

			if (origin)
				add(subject, topic, *key, setting->value, origin);
		}
	}
}

static char *cause_of(const struct subject *subject, const struct sbx_sight *sight)
{
	SBX_EACH(setting, &subject->policy.settings)
		if (sbx_equal(setting->key, sight->key) && sbx_equal(setting->value, sight->rule))
			return spell(setting);
	return sbx_strdup("built in");
}

static int add_mounts(struct subject *subject, const struct sbx_view_request *request,
                      const struct sbx_mounts *mounts, enum sbx_mount_kind kind, const char *topic,
                      struct sbx_error *err)
{
	SBX_EACH(mount, mounts) {
		SBX_AUTO(sbx_sight) sight = { 0 };

		if (mount->kind != kind ||
		    (mount->source && !sbx_equal(mount->source, mount->target)))
			continue;
		if (sbx_view_look(request, mount->target, &sight, err) < 0)
			return -1;

		SBX_AUTO_FREE char *cause = cause_of(subject, &sight);

		add(subject, topic, sight.key ? sight.key : "system", mount->target, cause);
	}
	return 0;
}

static int add_files(struct subject *subject, const char *search_path, struct sbx_error *err)
{
	/* The project's own folder for caches would mark it as one that a sandbox has had. */
	SBX_AUTO_FREE char *caches = sbx_place(SBX_PLACE_STATE, "");
	SBX_AUTO(sbx_view) view = { 0 };
	struct sbx_view_request request = {
		.policy = &subject->policy.resolution.policy,
		.project = subject->account.project,
		.search_path = search_path,
		.program = subject->harness.name ? subject->harness.command
		                                 : subject->record.recipe.request.program,
		.caches = caches,
		.in_image = subject->traits.images,
	};

	if (sbx_view_build(&request, &view, err) < 0)
		return -1;
	sbx_strings_add_all(&subject->account.notices, &view.notices);
	add(subject, "writable", "project", request.project, "built in");
	add(subject, "writable", "its own", "~, ~/.cache, /tmp and /var/tmp", "built in");
	if (add_mounts(subject, &request, &view.mounts, SBX_MOUNT_WRITABLE, "writable", err) < 0 ||
	    add_mounts(subject, &request, &view.mounts, SBX_MOUNT_READ_ONLY, "read-only", err) < 0)
		return -1;
	return add_mounts(subject, &request, &view.mounts, SBX_MOUNT_HIDE, "hidden", err);
}

static void add_credentials(struct subject *subject)
{
	add_settings(subject, "credentials", "credentials");
	if (subject->record.recipe.request.model_key)
		return;
	SBX_EACH(key, &subject->harness.keys)
		add(subject, "credentials", "model key, if found", key->variable, "harness");
}

static int gather(struct subject *subject, const char *search_path, struct sbx_error *err)
{
	const struct sbx_resolution *resolution = &subject->policy.resolution;

	if (sbx_runtime_ask(resolution->policy.runtime, &subject->traits, err) < 0)
		return -1;
	add_settings(subject, "runtime", "runtime pack harness.yolo setup_command");
	if (subject->traits.images)
		add_settings(subject, "runtime",
		             "container.engine image.name image.base image.harness_versions");
	add_settings(
		subject, "workspace",
		"workspace.mode workspace.snapshot workspace.on_exit workspace.masks workspace.unmask");
	if (add_files(subject, search_path, err) < 0)
		return -1;
	add_settings(
		subject, "network",
		"network.mode egress.harness_hosts egress.lists egress.allow egress.unblocked "
		"egress.ports egress.feeds egress.block admin.egress_block admin.egress_allow_only");
	add_credentials(subject);
	add_settings(subject, "environment", "env.pass env.set");
	sbx_strings_add_all(&subject->account.notices, &resolution->lowered);
	sbx_strings_add_all(&subject->account.notices, &resolution->notices);
	return 0;
}

static int find_subject(struct subject *subject, const struct explain_flags *flags,
                        const char *name, struct sbx_error *err)
{
	struct sbx_policy_request *request = &subject->record.recipe.request;

	if (name && flags->harness)
		return sbx_fail(err, "usage", "a sandbox has its harness: leave out --harness");
	if (name && sbx_sandbox_inspect(name, &subject->record, err) < 0)
		return -1;
	if (!name && !(request->project = getcwd(NULL, 0)))
		return sbx_fail_errno(err, "find the current folder");

	const char *harness = name ? request->harness : flags->harness;

	if (sbx_project_check(request->project, err) < 0 ||
	    (harness && sbx_harness_load(harness, &subject->harness, err) < 0) ||
	    sbx_policy_request_add_flags(request, &flags->policy, err) < 0)
		return -1;
	sbx_replace(&request->harness, sbx_strdup(subject->harness.name));
	subject->account.sandbox = sbx_strdup(name);
	subject->account.project = sbx_strdup(request->project);
	sbx_record_distrust(&subject->record);
	return sbx_stage_call(&sbx_policy_explain, request, &subject->policy, err);
}

static void note_if_stale(struct subject *subject)
{
	SBX_AUTO_FREE char *fingerprint =
		sbx_policy_fingerprint(&subject->policy.resolution.policy);

	if (subject->record.live && !sbx_equal(fingerprint, subject->record.fingerprint))
		sbx_strings_addf(
			&subject->account.notices,
			"%s runs with other files, variables or credentials than these, until it restarts",
			subject->record.name);
}

static bool is_alike(const struct fact *a, const struct fact *b)
{
	return sbx_equal(a->topic, b->topic) && sbx_equal(a->key, b->key) &&
	       (sbx_equal(a->origin, b->origin) ||
	        (sbx_after(a->origin, "default") && sbx_after(b->origin, "default")));
}

/* Prints `first`, and what is like it if there is much. Returns how many facts that was. */
static size_t print_fact(const struct fact *first, const struct fact *end)
{
	SBX_AUTO_FREE char *shown = sbx_place_shorten(first->value);
	size_t count = 1;

	while (first + count < end && is_alike(first, first + count))
		count++;
	if (count > LINES_PER_ORIGIN)
		sbx_replace(&shown, sbx_format("%s and %zu more", shown, count - 1));

	SBX_AUTO_FREE char *row = sbx_format("  %-23s %-36s", first->key, shown);

	sbx_put_with_origin(row, first->origin, false);
	sbx_end_line(stdout);
	return count > LINES_PER_ORIGIN ? count : 1;
}

static void print_account(const struct account *account)
{
	SBX_AUTO_FREE char *project = sbx_place_shorten(account->project);
	const struct fact *end = account->facts.items + account->facts.count;
	const char *topic = NULL;

	sbx_line(stdout, SBX_PLAIN, "%s in %s",
	         account->sandbox ? account->sandbox : "A new sandbox", project);
	for (const struct fact *fact = account->facts.items; fact < end;
	     fact += print_fact(fact, end)) {
		if (!sbx_equal(topic, fact->topic))
			sbx_line(stdout, SBX_BOLD, "%s", topic = fact->topic);
	}
	SBX_EACH(notice, &account->notices)
		sbx_line(stdout, SBX_YELLOW, "%s", *notice);
}

static int run(const void *parsed, const struct sbx_arguments *arguments, struct sbx_error *err)
{
	const struct explain_flags *flags = parsed;
	SBX_AUTO_FREE char *search_path = sbx_strdup(getenv("PATH"));
	SBX_AUTO(subject) subject = { 0 };

	if (find_subject(&subject, flags, arguments->words.count ? arguments->words.items[0] : NULL,
	                 err) < 0 ||
	    gather(&subject, search_path ? search_path : "", err) < 0)
		return -1;
	note_if_stale(&subject);
	if (!sbx_report_as_json(&flags->report, &account_shape, &subject.account))
		print_account(&subject.account);
	return SBX_EXIT_OK;
}

// clang-format off
static const struct sbx_command command = {
	.name = "explain",
	.usage = "[NAME] [OPTION...]",
	.summary = "Show what a sandbox, or a new one here, can see, write and reach, and why",
	.examples = (const char *const[]){ "sandbox explain --harness claude", NULL },
	.options = (const struct sbx_option[]){
		{ "harness", 0, "NAME", "a new sandbox for this agent", SBX_INTO(explain_flags, harness) },
		SBX_OPTION_GROUP(explain_flags, policy, sbx_policy_options),
		SBX_OPTION_GROUP(explain_flags, report, sbx_report_options),
		{ 0 },
	},
	.flags_size = sizeof(struct explain_flags),
	.max_words = 1,
	.run = run,
};
// clang-format on

int main(int argc, char **argv)
{
	return sbx_command_main(argc, argv, (const struct sbx_command *const[]){ &command, NULL });
}
