/* The policy, rules and harness of this machine, in a form that needs nothing else of it. */
#include "errand.h"

#include "base/digest.h"
#include "base/path.h"
#include "base/places.h"
#include "record/first_policy.h"
#include "rules/rules.h"
#include "view/catalog.h"

static void add_values(const struct sbx_policy *policy, const struct sbx_strings *names,
                       struct sbx_strings *definitions)
{
	SBX_EACH(name, names)
		if (getenv(*name) && !sbx_policy_bound_hosts(policy, *name))
			sbx_strings_addf(definitions, "%s=%s", *name, getenv(*name));
}

/* The variables that are passed in are the user's, and not those of a login on the target. */
static void fill_in_variables(struct sbx_policy *policy)
{
	struct sbx_error ignored;
	const struct sbx_catalog *catalog = sbx_catalog(&ignored);
	struct sbx_strings definitions = { 0 };

	if (catalog)
		add_values(policy, &catalog->pass, &definitions);
	add_values(policy, &policy->env.pass, &definitions);
	sbx_strings_add_all(&definitions, &policy->env.set);
	sbx_strings_release(&policy->env.pass);
	sbx_strings_release(&policy->env.set);
	policy->env.set = definitions;
}

static int carry_file(struct terms *terms, const char *project, const char *path,
                      enum sbx_rule_owner owner, const char *folder, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) text = { 0 };

	if (sbx_rule_file_read(project, path, owner, &text, err) < 0)
		return -1;
	if (text.length)
		*SBX_PUSH(&terms->files) =
			(struct carried_file){ sbx_path_join(folder, sbx_path_name(path)),
			                       sbx_buffer_take(&text) };
	return 0;
}

static int carry_files(const struct sbx_record *record, struct terms *terms, struct sbx_error *err)
{
	static const char *const there[] = {
		[SBX_RULE_ADMIN] = SBX_CARRIED_ADMIN_RULES,
		[SBX_RULE_USER] = CARRIED_USER "/rules",
		[SBX_RULE_PROJECT] = SBX_CARRIED_PROJECT_RULES,
	};
	const char *project = sbx_record_project(record);
	SBX_AUTO_FREE char *name = sbx_format("harnesses/%s.yaml", record->recipe.request.harness);
	SBX_AUTO_FREE char *harness = sbx_place(SBX_PLACE_CONFIG, name);
	SBX_AUTO(sbx_strings) here = { 0 };

	sbx_rules_folders(project, NULL, &here);
	for (enum sbx_rule_owner owner = SBX_RULE_ADMIN; owner <= SBX_RULE_PROJECT; owner++) {
		SBX_AUTO(sbx_strings) names = { 0 };

		if (sbx_folder_list(AT_FDCWD, here.items[owner], &names, err) < 0 &&
		    err->number != ENOTDIR)
			return -1;
		SBX_EACH(file, &names) {
			SBX_AUTO_FREE char *path = sbx_path_join(here.items[owner], *file);

			if (sbx_is_rule_file(*file) &&
			    carry_file(terms, project, path, owner, there[owner], err) < 0)
				return -1;
		}
	}
	return carry_file(terms, project, harness, SBX_RULE_USER, CARRIED_USER "/harnesses", err);
}

void terms_make(const struct sbx_record *record, const struct sbx_policy *policy,
                struct terms *terms)
{
	struct sbx_error err;

	sbx_first_policy_note(record, policy);
	terms_release(terms);
	sbx_shape_copy(&sbx_policy_shape, policy, &terms->policy);
	terms->home = sbx_place(SBX_PLACE_HOME, "");
	fill_in_variables(&terms->policy);
	/* A start refuses these; here they come from an edit during the run, and open nothing. */
	terms->policy.ports.host.count = 0;
	terms->policy.ports.publish.count = 0;
	terms->policy.ssh.agent = false;
	sbx_strings_release(&terms->policy.host_commands);
	/* The browser would be the target's. */
	terms->policy.open_links = false;
	if (record->recipe.request.harness && carry_files(record, terms, &err) < 0)
		terms->fault = sbx_strdup(err.message);
}

void terms_resolve(const struct sbx_record *record, struct terms *terms)
{
	SBX_AUTO(sbx_resolution) resolution = { 0 };
	struct sbx_error err;

	if (sbx_stage_call(&sbx_policy_resolve, &record->recipe.request, &resolution, &err) == 0) {
		terms_make(record, &resolution.policy, terms);
		return;
	}
	sbx_replace(&terms->home, sbx_place(SBX_PLACE_HOME, ""));
	sbx_replace(&terms->fault, sbx_strdup(err.message));
}

static void stamp_path(const char *path, bool with_entries, struct sbx_buffer *stamps)
{
	SBX_AUTO(sbx_strings) names = { 0 };
	struct stat status = { 0 };
	struct sbx_error ignored;

	stat(path, &status);
	sbx_buffer_add(stamps, &status.st_ino, sizeof(status.st_ino));
	sbx_buffer_add(stamps, &status.st_ctim, sizeof(status.st_ctim));
	if (!with_entries || !S_ISDIR(status.st_mode) ||
	    sbx_folder_list(AT_FDCWD, path, &names, &ignored) < 0)
		return;
	SBX_EACH(name, &names) {
		SBX_AUTO_FREE char *entry = sbx_path_join(path, *name);

		stamp_path(entry, false, stamps);
	}
}

char *terms_stamp(const struct sbx_record *record, const struct terms *terms)
{
	const char *project = sbx_record_project(record);
	SBX_AUTO(sbx_strings) paths = { 0 };
	SBX_AUTO(sbx_buffer) stamps = { 0 };

	sbx_policy_inputs(&terms->policy, project, &paths);
	sbx_rules_folders(project, NULL, &paths);
	SBX_EACH(path, &paths)
		stamp_path(*path, true, &stamps);
	return sbx_digest_hex(stamps.data, stamps.length);
}
