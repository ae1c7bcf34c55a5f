#include "admit.h"

#include "base/digest.h"
#include "cli/output.h"
#include "engine/engine.h"
#include "image/provide.h"
#include "json/stored.h"

/* The note of a check that was passed. Its name is a digest of all that the check is about. */
struct pass {
	char *harness, *image;
};
SBX_SHAPED(pass)

SBX_SHAPE(pass, SBX_TEXT(pass, harness), SBX_TEXT(pass, image));

static const struct sbx_stored stored = { &pass_shape, .format = 1 };

static char *path_of(const struct sbx_harness *harness, const char *id)
{
	SBX_AUTO(sbx_buffer) subject = { 0 };

	sbx_buffer_addf(&subject, "%s " SBX_VERSION " ", id);
	sbx_shape_print(&sbx_harness_shape, harness, &subject);

	SBX_AUTO_FREE char *digest = sbx_digest_hex(subject.data, subject.length);

	return sbx_image_path(digest, ".passed");
}

/* A tag can move between the check and the start, and an id cannot. */
static int identify(const char *engine, const char *name, struct sbx_engine_image *image,
                    struct sbx_error *err)
{
	if (sbx_engine_inspect(engine, name, image, err) == 0)
		return 0;
	sbx_line(stderr, SBX_PLAIN, "Pulling %s.", name);
	if (sbx_engine_run(engine, SBX_WORDS("pull", name), NULL, err) < 0)
		return sbx_prefix(err, "cannot get %s", name);
	return sbx_engine_inspect(engine, name, image, err);
}

static int check_once(const struct sbx_harness *harness, const struct sbx_policy *policy,
                      const char *engine, char *id, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = path_of(harness, id);

	if (access(path, F_OK) == 0)
		return 0;

	SBX_AUTO_FD int lock = sbx_image_await_turn(harness->name, err);

	if (lock < 0 || access(path, F_OK) == 0)
		return lock < 0 ? -1 : 0;
	sbx_line(stderr, SBX_PLAIN, "Checking that the hooks of %s work in %s.", harness->title,
	         policy->image.name);

	int passed = sbx_image_check(harness->name, policy->runtime, engine, id, err);

	if (passed > 0)
		return sbx_stored_save(&stored, path, &(struct pass){ harness->name, id },
		                       SBX_ATOMIC_ONLY, err);
	if (passed < 0)
		return -1;
	sbx_fail(err, "check_failed", "%s did not pass its check in %s, so it is not started",
	         harness->title, policy->image.name);
	return sbx_hint(err, "mend the image, or name none and have one built");
}

char *admit_image(const struct sbx_harness *harness, const struct sbx_policy *policy,
                  struct sbx_error *err)
{
	SBX_AUTO_FREE char *engine = sbx_image_engine(policy, err);
	SBX_AUTO(sbx_engine_image) image = { 0 };

	if (!engine || identify(engine, policy->image.name, &image, err) < 0)
		return NULL;
	return check_once(harness, policy, engine, image.id, err) < 0 ? NULL : SBX_TAKE(image.id);
}
