/* The record of each image, and how it stands with its engine and with the sandboxes. */
#include "verbs.h"

#include "base/clock.h"
#include "engine/engine.h"
#include "record/record.h"
#include "json/stored.h"

#include <poll.h>

#define SUFFIX ".json"
#define REMOVE_TRIES 6
#define REMOVE_PAUSE_MS 200

static const struct sbx_stored stored = { &sbx_image_shape, .format = 1 };

static char *path_of(const char *id, struct sbx_error *err)
{
	const char *hex = sbx_after(id, SBX_IMAGE_ID_PREFIX);

	if (hex && *hex && !hex[strspn(hex, "0123456789abcdef")])
		return sbx_image_path(hex, SUFFIX);
	sbx_fail(err, "bad_value", "'%.100s' is no id of an image", id);
	return NULL;
}

int record_save(const struct sbx_image *image, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = path_of(image->id, err);

	return path ? sbx_stored_save(&stored, path, image, SBX_DURABLE, err) : -1;
}

static int record_load(const char *id, struct sbx_image *image, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = path_of(id, err);

	return path ? sbx_stored_load(&stored, path, image, err) : -1;
}

static bool passes(const struct sbx_image_filter *filter, const struct sbx_image_recipe *recipe)
{
	return (!filter->engine || sbx_equal(filter->engine, recipe->engine)) &&
	       (!filter->harness || sbx_equal(filter->harness, recipe->harness));
}

static int load_all(const struct sbx_image_filter *filter, struct sbx_images *all,
                    struct sbx_error *err)
{
	SBX_AUTO_FREE char *folder = sbx_image_path("", "");
	SBX_AUTO(sbx_strings) names = { 0 };

	if (sbx_folder_list(AT_FDCWD, folder, &names, err) < 0)
		return -1;
	SBX_EACH(name, &names) {
		SBX_AUTO_FREE char *path = sbx_image_path(*name, "");
		SBX_AUTO(sbx_image) image = { 0 };

		if (!sbx_equal(strchr(*name, '.'), SUFFIX))
			continue;
		if (sbx_stored_load(&stored, path, &image, err) < 0 && err->number != ENOENT)
			return sbx_hint(err, "remove that file, and the image is built again");
		if (image.id && passes(filter, &image.recipe))
			sbx_shape_copy(&sbx_image_shape, &image, SBX_PUSH(&all->images));
	}
	return 0;
}

/* An engine that is no longer installed has no image. One that fails may well have them all. */
static int ask_engine(const char *engine, struct sbx_images *all, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) ids = { 0 };

	if (access(engine, F_OK) == 0 &&
	    sbx_engine_run(engine, SBX_WORDS("images", "--quiet", "--no-trunc"), &ids, err) < 0)
		return -1;
	SBX_EACH(image, &all->images)
		if (sbx_equal(image->recipe.engine, engine))
			image->missing = !ids.length ||
			                 !strstr(ids.data, sbx_after(image->id, SBX_IMAGE_ID_PREFIX)
			                                           ?: image->id);
	return 0;
}

static int find_missing(struct sbx_images *all, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) engines = { 0 };

	SBX_EACH(image, &all->images)
		sbx_strings_add(&engines, image->recipe.engine);
	sbx_strings_sort_unique(&engines);
	SBX_EACH(engine, &engines)
		if (ask_engine(*engine, all, err) < 0)
			return -1;
	return 0;
}

static int find_users(struct sbx_images *all, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) names = { 0 };

	if (all->images.count && sbx_sandbox_names(&names, err) < 0)
		return -1;
	SBX_EACH(name, &names) {
		SBX_AUTO(sbx_record) record = { 0 };
		struct sbx_error damaged;

		if (sbx_record_load(*name, &record, &damaged) < 0 || record.removed)
			continue;
		SBX_EACH(image, &all->images)
			if (sbx_equal(record.image, image->id) ||
			    sbx_equal(record.image, image->tag))
				sbx_strings_add(&image->sandboxes, *name);
	}
	return 0;
}

static bool is_current(const struct sbx_image *image, const struct sbx_images *all)
{
	const struct sbx_image_filter rivals = { image->recipe.engine, image->recipe.harness };

	SBX_EACH(other, &all->images)
		if (passes(&rivals, &other->recipe) && !other->missing &&
		    other->chosen_ms > image->chosen_ms)
			return false;
	return image->chosen_ms && !image->missing;
}

static int newest_first(const void *left, const void *right)
{
	const struct sbx_image *a = left, *b = right;

	return (a->built_ms < b->built_ms) - (a->built_ms > b->built_ms);
}

int list_images(const void *request, void *reply, struct sbx_error *err)
{
	struct sbx_images *all = reply;

	if (load_all(request, all, err) < 0 || find_missing(all, err) < 0 ||
	    find_users(all, err) < 0)
		return -1;
	SBX_EACH(image, &all->images)
		image->current = is_current(image, all);
	SBX_SORT(&all->images, newest_first);
	return 0;
}

int choose_images(const void *request, void *reply, struct sbx_error *err)
{
	SBX_EACH(id, &((const struct sbx_image_choice *)request)->ids) {
		SBX_AUTO(sbx_image) image = { 0 };

		if (record_load(*id, &image, err) < 0)
			return -1;
		image.chosen_ms = sbx_clock_ms(CLOCK_REALTIME);
		if (record_save(&image, err) < 0)
			return -1;
		sbx_strings_add(&((struct sbx_image_choice *)reply)->ids, *id);
	}
	return 0;
}

/*
 * An engine that went down with its machine leaves containers of ours that hold on to the image.
 * So does, for a moment, the container of a sandbox that has just stopped.
 */
static int remove_from_engine(const struct sbx_image *image, struct sbx_error *err)
{
	const char *engine = image->recipe.engine;
	const char *const *remove = SBX_WORDS("rmi", image->id);
	const char *const *prune =
		SBX_WORDS("container", "prune", "--force", "--filter=label=" SBX_ENGINE_LABEL);

	for (int try = 0; !image->missing && sbx_engine_run(engine, remove, NULL, err) != 0;
	     try++) {
		if (try == REMOVE_TRIES || sbx_engine_run(engine, prune, NULL, err) < 0)
			return -1;
		poll(NULL, 0, try * REMOVE_PAUSE_MS);
	}
	return 0;
}

static int remove_one(const struct sbx_image *image, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = path_of(image->id, err);

	if (!path || remove_from_engine(image, err) < 0)
		return -1;
	return unlink(path) < 0 && errno != ENOENT ? sbx_fail_errno(err, "remove %s", path) : 0;
}

int remove_images(const void *request, void *reply, struct sbx_error *err)
{
	SBX_AUTO(sbx_images) doomed = { 0 };

	SBX_EACH(id, &((const struct sbx_image_choice *)request)->ids)
		if (record_load(*id, SBX_PUSH(&doomed.images), err) < 0)
			return -1;
	if (find_missing(&doomed, err) < 0 || find_users(&doomed, err) < 0)
		return -1;
	SBX_EACH(image, &doomed.images)
		if (sbx_image_check_unused(image, err) < 0)
			return -1;
	SBX_EACH(image, &doomed.images) {
		if (remove_one(image, err) < 0)
			return -1;
		sbx_strings_add(&((struct sbx_image_choice *)reply)->ids, image->id);
	}
	return 0;
}
