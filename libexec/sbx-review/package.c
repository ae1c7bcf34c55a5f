/* package.json: which script changed, and what else in it makes code run. */
#include "review.h"

#include "base/path.h"

#define MANIFEST "package.json"
#define WORD_BREAKS " \t\n\"'`;&|()<>="

static const char *const dependency_keys[] = {
	"dependencies",     "devDependencies", "optionalDependencies",
	"peerDependencies", "overrides",       "resolutions",
};

/* Returns 1 with the object that one side holds, or else 0 or -1. */
static int read_manifest(const struct subject *subject, const struct sbx_entry *side, jv *manifest,
                         struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) text = { 0 };
	int readable = read_text(subject, side, &text, err);
	struct sbx_error ignored;

	if (readable <= 0)
		return readable;
	return sbx_json_parse(text.data, text.length, manifest, &ignored) == 0 &&
	       jv_get_kind(*manifest) == JV_KIND_OBJECT;
}

/* Borrows `object`, which may be anything. Invalid if it has no such member. */
static jv member_of(jv object, const char *key)
{
	return jv_get_kind(object) == JV_KIND_OBJECT ? sbx_json_member(object, key) : jv_invalid();
}

static void list_keys(jv object, struct sbx_strings *keys)
{
	if (jv_get_kind(object) != JV_KIND_OBJECT)
		return;
	for (int i = jv_object_iter(object); jv_object_iter_valid(object, i);
	     i = jv_object_iter_next(object, i)) {
		SBX_AUTO_JSON jv key = jv_object_iter_key(object, i);

		sbx_strings_add(keys, jv_string_value(key));
	}
}

/* A member as text, or NULL if it is absent. The caller frees it. */
static char *text_of(jv object, const char *key)
{
	SBX_AUTO_JSON jv value = member_of(object, key);
	struct sbx_buffer text = { 0 };

	if (!jv_is_valid(value))
		return NULL;
	if (jv_get_kind(value) == JV_KIND_STRING)
		return sbx_strdup(jv_string_value(value));
	sbx_json_print(&text, value, SBX_JSON_COMPACT);
	text.data[--text.length] = '\0';
	return sbx_buffer_take(&text);
}

/* The same object, before and after. */
struct versions {
	jv older, newer;
};

static void versions_release(struct versions *versions)
{
	sbx_json_release(&versions->older);
	sbx_json_release(&versions->newer);
}

static struct versions versions_of(const struct versions *object, const char *key)
{
	return (struct versions){ member_of(object->older, key), member_of(object->newer, key) };
}

/* The member's new text, or NULL if it is absent or as it was. The caller frees it. */
static char *changed_text(const struct versions *object, const char *key)
{
	SBX_AUTO_FREE char *older = text_of(object->older, key);
	SBX_AUTO_FREE char *newer = text_of(object->newer, key);

	return sbx_equal(older, newer) ? NULL : SBX_TAKE(newer);
}

static void review_scripts(const struct subject *subject, const struct versions *manifest)
{
	SBX_AUTO(versions) scripts = versions_of(manifest, "scripts");
	SBX_AUTO(sbx_strings) names = { 0 };

	list_keys(scripts.newer, &names);
	SBX_EACH(name, &names) {
		SBX_AUTO_FREE char *older = text_of(scripts.older, *name);
		SBX_AUTO_FREE char *command = changed_text(&scripts, *name);
		bool unasked = sbx_strings_has(&subject->rules->lifecycle_scripts, *name);

		if (command)
			flag(subject, "package-scripts",
			     unasked ? SBX_SEVERITY_HIGH : SBX_SEVERITY_MEDIUM,
			     "%s script \"%.60s\"%s: %s", older ? "changed" : "new", *name,
			     unasked ? ", which runs unasked" : "", command);
	}
}

/* A range or a tag has none of these; an address, a path, an alias or a repository has. */
static bool is_from_elsewhere(const char *source)
{
	return !sbx_after(source, "workspace:") && !sbx_after(source, "catalog:") &&
	       (strpbrk(source, ":/") || *source == '.' || strstr(source, ".tgz"));
}

static void review_dependencies(const struct subject *subject, const struct versions *manifest,
                                const char *key)
{
	SBX_AUTO(versions) dependencies = versions_of(manifest, key);
	SBX_AUTO(sbx_strings) names = { 0 };

	list_keys(dependencies.newer, &names);
	SBX_EACH(name, &names) {
		SBX_AUTO_FREE char *older = text_of(dependencies.older, *name);
		SBX_AUTO_FREE char *source = changed_text(&dependencies, *name);

		if (source && is_from_elsewhere(source))
			flag(subject, "dependencies", SBX_SEVERITY_MEDIUM,
			     "\"%.60s\" comes from %s", *name, source);
		else if (source && !older)
			flag(subject, "dependencies", SBX_SEVERITY_INFO,
			     "new dependency \"%.60s\": %s", *name, source);
	}
}

static void review_key(const struct subject *subject, const struct versions *manifest,
                       const char *key, enum sbx_severity severity)
{
	SBX_AUTO_FREE char *text = changed_text(manifest, key);

	if (text)
		flag(subject, "package-scripts", severity, "\"%s\" is now %s", key, text);
}

int package_review(const struct subject *subject, struct sbx_error *err)
{
	SBX_AUTO(versions) manifest = { 0 };

	if (strcasecmp(sbx_path_name(subject->change->path), MANIFEST) != 0)
		return 0;

	int readable = read_manifest(subject, subject->newer, &manifest.newer, err);

	if (readable < 0 || read_manifest(subject, subject->older, &manifest.older, err) < 0)
		return -1;
	if (!readable) {
		flag(subject, "package-scripts", SBX_SEVERITY_HIGH,
		     "cannot be read as plain JSON, so any script may have changed");
		return 0;
	}
	review_scripts(subject, &manifest);
	SBX_EACH(key, &subject->rules->hook_keys)
		review_key(subject, &manifest, *key, SBX_SEVERITY_HIGH);
	review_key(subject, &manifest, "bin", SBX_SEVERITY_MEDIUM);
	for (size_t i = 0; i < SBX_COUNT(dependency_keys); i++)
		review_dependencies(subject, &manifest, dependency_keys[i]);
	return 0;
}

/* Takes each word for a file, and for a script that is run in turn. Each script is used up. */
static void list_words(jv *scripts, const struct sbx_strings *first, const char *folder,
                       struct sbx_strings *paths)
{
	SBX_AUTO(sbx_strings) waiting = { 0 };

	sbx_strings_add_all(&waiting, first);
	for (size_t i = 0; i < waiting.count; i++) {
		SBX_AUTO_FREE char *command = text_of(*scripts, waiting.items[i]);
		char *rest = command;

		if (command)
			*scripts = jv_object_delete(*scripts, jv_string(waiting.items[i]));
		for (const char *word; rest && (word = strtok_r(rest, WORD_BREAKS, &rest));) {
			SBX_AUTO_FREE char *path =
				sbx_path_join(folder, sbx_after(word, "./") ?: word);

			sbx_strings_add(&waiting, word);
			sbx_strings_add(paths, path);
			sbx_strings_addf(paths, "%s.js", path);
		}
	}
}

int package_list_run_files(const struct sbx_store *store, const struct rules *rules,
                           const struct sbx_difference *folder, struct sbx_strings *paths,
                           struct sbx_error *err)
{
	struct subject subject = { store, rules, &(struct sbx_change){ 0 } };
	SBX_AUTO(sbx_tree) tree = { 0 };
	SBX_AUTO_JSON jv manifest = jv_invalid();

	if (sbx_tree_read(store, folder->newer, &tree, err) < 0 ||
	    read_manifest(&subject, sbx_tree_find(&tree, MANIFEST), &manifest, err) < 0)
		return -1;

	SBX_AUTO_JSON jv scripts = member_of(manifest, "scripts");

	list_words(&scripts, &rules->lifecycle_scripts, folder->path, paths);
	return 0;
}
