/* The policy: what the sandbox last started with, and every setting as it resolves now. */
#include "report.h"

#include "base/places.h"

#define MAX_ENTRIES 100

static void put_row(struct page *page, const char *title, const char *text)
{
	if (text && *text)
		put(page, "<tr><th>%s<td>%s\n", title, text);
}

static void put_list(struct page *page, const char *title, const struct sbx_strings *list)
{
	SBX_AUTO_FREE char *text = sbx_strings_join(list, ", ");

	put_row(page, title, text);
}

static bool has_changed(const struct report *report)
{
	const struct sbx_policy *policy = &report->policy.resolution.policy;
	SBX_AUTO_FREE char *fingerprint = sbx_policy_fingerprint(policy);

	if (report->first.digest)
		return !sbx_equal(report->first.digest, report->today.digest);
	return !sbx_equal(fingerprint, report->record.fingerprint) ||
	       !sbx_equal(policy->pack, report->record.pack) ||
	       policy->network.mode != report->record.network;
}

static void put_start(struct page *page, const struct report *report)
{
	const struct sbx_record *record = &report->record;
	SBX_AUTO_FREE char *pack = sbx_place_shorten(record->pack ?: "");
	bool is_as_today = report->has_policy && !has_changed(report);
	/* A sandbox that runs follows each edit, and notes its first policy when it does. */
	const char *digest = report->first.digest
	                             ?: record->live && is_as_today ? report->today.digest
	                                                            : NULL;

	if (digest)
		put(page, "<tr><th>Policy digest<td><code>%s</code>\n", digest);
	put_row(page, "Pack", pack);
	if (is_as_today)
		put(page, "<tr><th>Pack digest<td><code>%s</code>\n", report->policy.pack_digest);
	put_row(page, "Network", sbx_network_mode_names[record->network]);
	put_row(page, "Runtime", sbx_record_runtime(record));
	put_row(page, "Image", record->image);
	put_list(page, "Protection", &record->layers);
	put_list(page, "Limits", &record->limits);
	put_list(page, "Hidden files", &sbx_record_stint(record)->masked);
	put_row(page, "Administrator’s limits", report->policy.admin_file);
}

/* A variable's value may be a secret, and so may the command that fetches one. */
static char *shown_value(const struct sbx_origin *entry)
{
	if (sbx_equal(entry->key, "env.set") || sbx_equal(entry->key, "credential_sources"))
		return sbx_strndup(entry->value, strcspn(entry->value, "="));
	return sbx_place_shorten(entry->value);
}

static bool is_with(const struct sbx_origin *entry, const struct sbx_origin *first)
{
	return sbx_equal(entry->key, first->key) && entry->source == first->source;
}

/* A row for what one layer says of one setting. Returns the entry after those. */
static const struct sbx_origin *put_setting(struct page *page, const struct sbx_origin *first,
                                            const struct sbx_origin *end)
{
	const struct sbx_origin *entry = first;

	put(page, "<tr><th><code>%s</code><td class=values>", first->key);
	for (; entry < end && is_with(entry, first); entry++) {
		SBX_AUTO_FREE char *value = shown_value(entry);

		if (entry - first < MAX_ENTRIES)
			put(page, "<code>%s</code> ", value);
	}
	if (entry - first > MAX_ENTRIES)
		put(page, "and %'zu more", (size_t)(entry - first) - MAX_ENTRIES);
	put(page, "<td><span class=tag>%s</span>\n", sbx_source_names[first->source]);
	return entry;
}

/* The runtime is fixed for each sandbox, whoever chose it. */
static bool is_chosen(const struct sbx_origin *entry)
{
	return entry->source > SBX_SOURCE_HARNESS && !sbx_equal(entry->key, "runtime");
}

static void put_settings(struct page *page, const struct sbx_origins *all, bool chosen)
{
	put(page,
	    "<details%s><summary><span class=title>%s</span></summary><table class=settings>\n",
	    chosen ? " open" : "",
	    chosen ? "Set by the user, the project or an administrator" : "All other settings");
	for (const struct sbx_origin *entry = all->items;
	     entry && entry < all->items + all->count;) {
		bool is_unset_limit =
			entry->source == SBX_SOURCE_DEFAULT && sbx_after(entry->key, "admin.");

		if (is_chosen(entry) == chosen && !is_unset_limit)
			entry = put_setting(page, entry, all->items + all->count);
		else
			entry++;
	}
	put(page, "</table></details>\n");
}

static bool has_choices(const struct sbx_origins *all)
{
	SBX_EACH(entry, all)
		if (is_chosen(entry))
			return true;
	return false;
}

static bool is_among(const struct sbx_spelled_setting *setting,
                     const struct sbx_first_policy *policy)
{
	SBX_EACH(other, &policy->settings) {
		if (!sbx_equal(other->key, setting->key))
			continue;

		SBX_AUTO_FREE char *ours = sbx_strings_join(&setting->values, "\n");
		SBX_AUTO_FREE char *theirs = sbx_strings_join(&other->values, "\n");

		return sbx_equal(ours, theirs);
	}
	return false;
}

static void put_past_setting(struct page *page, const char *key, const struct sbx_strings *values)
{
	put(page, "<tr><th><code>%s</code><td class=values>%s", key, values->count ? "" : "none");
	for (size_t i = 0; i < SBX_MIN(values->count, MAX_ENTRIES); i++) {
		SBX_AUTO_FREE char *value = sbx_place_shorten(values->items[i]);

		put(page, "<code>%s</code> ", value);
	}
	if (values->count > MAX_ENTRIES)
		put(page, "and %'zu more", values->count - MAX_ENTRIES);
	put(page, "<td>\n");
}

static bool has_key(const struct sbx_first_policy *policy, const char *key)
{
	SBX_EACH(setting, &policy->settings)
		if (sbx_equal(setting->key, key))
			return true;
	return false;
}

static void put_differences(struct page *page, const struct report *report)
{
	put(page,
	    "<details open><summary><span class=title>What it started with, where that is not as below</span></summary><table class=settings>\n");
	SBX_EACH(setting, &report->first.settings)
		if (!is_among(setting, &report->today) &&
		    (report->has_policy || setting->values.count))
			put_past_setting(page, setting->key, &setting->values);
	SBX_EACH(setting, &report->today.settings)
		if (setting->values.count && !has_key(&report->first, setting->key))
			put_past_setting(page, setting->key, &(struct sbx_strings){ 0 });
	put(page, "</table></details>\n");
}

void put_policy(struct page *page, const struct report *report)
{
	put(page, "<section id=policy><h2>Policy<small>%s</small></h2>\n",
	    report->first.digest ? "of its last start" : "the settings are as of this report");
	if (report->first.has_changed)
		put(page,
		    "<p class=warning>The policy was changed while the sandbox ran, by an answer or an edit.</p>\n");
	if (!report->has_policy)
		put(page,
		    "<p class=warning>The policy cannot be read now; <code>sandbox policy show</code> says why.</p>\n");
	else if (has_changed(report) && !report->first.has_changed)
		put(page,
		    "<p class=warning>The policy has changed since the sandbox last started.</p>\n");
	put(page, "<div class=card><table class=start>\n");
	put_start(page, report);
	put(page, "</table>\n");
	if (report->first.digest && has_changed(report))
		put_differences(page, report);
	if (has_choices(&report->policy.settings))
		put_settings(page, &report->policy.settings, true);
	if (report->has_policy)
		put_settings(page, &report->policy.settings, false);
	put(page, "</div></section>\n");
}
