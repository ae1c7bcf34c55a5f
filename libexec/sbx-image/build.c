/* The verb `build`. */
#include "verbs.h"

#include "base/clock.h"
#include "base/path.h"
#include "base/random.h"
#include "cli/output.h"
#include "engine/engine.h"
#include "policy/setting.h"
#include "stage/progress.h"

#include <poll.h>

struct build {
	const struct sbx_image_order *order;
	char *folder, *log_path;
	int log;
};

static void build_release(struct build *build)
{
	free(build->folder);
	free(build->log_path);
	sbx_close(&build->log);
}

static void show_lines(struct sbx_buffer *pending)
{
	for (char *end; pending->length && (end = memchr(pending->data, '\n', pending->length));) {
		sbx_line(stderr, SBX_DIM, "  %.*s", (int)(end - pending->data), pending->data);
		sbx_buffer_consume(pending, end + 1 - pending->data);
	}
}

/* Returns false at the end of the stream. */
static bool log_some(struct build *build, int stream, struct sbx_buffer *pending)
{
	ssize_t got = sbx_buffer_read(pending, stream);

	if (got <= 0 || sbx_write_all(build->log, pending->data + pending->length - got, got) < 0)
		return false;
	if (build->order->verbose)
		show_lines(pending);
	else
		sbx_buffer_consume(pending, pending->length);
	return true;
}

static void follow(struct build *build, const struct sbx_child *child)
{
	struct pollfd streams[] = { { child->out, POLLIN }, { child->errors, POLLIN } };
	struct sbx_buffer pending[SBX_COUNT(streams)] = { 0 };

	while ((streams[0].fd >= 0 || streams[1].fd >= 0) &&
	       SBX_RETRY(poll(streams, SBX_COUNT(streams), -1)) > 0)
		for (size_t i = 0; i < SBX_COUNT(streams); i++)
			if (streams[i].revents && !log_some(build, streams[i].fd, &pending[i]))
				streams[i].fd = -1;
	for (size_t i = 0; i < SBX_COUNT(streams); i++)
		sbx_buffer_release(&pending[i]);
}

static int run_logged(struct build *build, const char *activity, const char *const *words,
                      struct sbx_error *err)
{
	SBX_AUTO(sbx_child) child = { 0 };

	if (!build->order->verbose)
		sbx_progress_announce(activity);
	if (sbx_engine_start(&child, build->order->recipe.engine, words, err) < 0)
		return -1;
	follow(build, &child);
	if (sbx_child_wait(&child) == 0)
		return 0;
	sbx_fail(err, "build_failed", "%s failed", activity);
	return sbx_hint(err, "%s says why", build->log_path);
}

/* A base with no digest has its id on record. */
static int pin_base(struct build *build, char **from, char **pinned, struct sbx_error *err)
{
	const struct sbx_image_recipe *recipe = &build->order->recipe;
	SBX_AUTO(sbx_engine_image) base = { 0 };

	if (sbx_engine_inspect(recipe->engine, recipe->base, &base, err) < 0 &&
	    (run_logged(build, "pulling the base", SBX_WORDS("pull", recipe->base), err) < 0 ||
	     sbx_engine_inspect(recipe->engine, recipe->base, &base, err) < 0))
		return -1;
	*from = sbx_strdup(base.digest && !strchr(recipe->base, '@') ? base.digest : recipe->base);
	*pinned = sbx_strdup(strchr(*from, '@') ? *from : base.id);
	return 0;
}

/* The label gives each build an id of its own, so that removing one takes nobody else's. */
static int write_dockerfile(const struct build *build, const char *from, const char *tag,
                            struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_path_join(build->folder, "Dockerfile");
	SBX_AUTO_JSON jv command = JV_ARRAY(jv_string("/bin/sh"), jv_string("-ec"),
	                                    jv_string(build->order->recipe.install));
	SBX_AUTO(sbx_buffer) text = { 0 };

	sbx_buffer_addf(&text, "FROM %s\nLABEL sandbox.image=%s\nUSER 0:0\nRUN ", from, tag);
	sbx_json_print(&text, command, SBX_JSON_COMPACT);
	return sbx_file_replace(AT_FDCWD, path, text.data, text.length, 0600, SBX_FLEETING, err);
}

static int check_recipe(const struct sbx_image_recipe *recipe, struct sbx_error *err)
{
	SBX_AUTO_FREE char *written = sbx_format("%s=%s", recipe->harness, recipe->version);
	SBX_AUTO_FREE char *pin = sbx_clean_pin(written, err);
	SBX_AUTO_FREE char *base = pin ? sbx_clean_image(recipe->base, err) : NULL;

	return base ? 0 : -1;
}

static int begin(struct build *build, struct sbx_error *err)
{
	const struct sbx_image_recipe *recipe = &build->order->recipe;

	build->folder = sbx_image_path(recipe->harness, "");
	build->log_path = sbx_image_path(recipe->harness, ".log");
	if (check_recipe(recipe, err) < 0 || sbx_folder_make(build->folder, err) < 0)
		return -1;
	/* Podman would keep an image for each step, even of a build that fails. */
	setenv("BUILDAH_LAYERS", "false", true);
	build->log = open(build->log_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	return build->log < 0 ? sbx_fail_errno(err, "write %s", build->log_path) : 0;
}

int build_image(const void *request, void *reply, struct sbx_error *err)
{
	SBX_AUTO(build) build = { request, .log = -1 };
	const struct sbx_image_recipe *recipe = &build.order->recipe;
	struct sbx_image *image = reply;
	SBX_AUTO_FREE char *suffix = sbx_random_hex(8);
	SBX_AUTO_FREE char *from = NULL;
	SBX_AUTO(sbx_engine_image) built = { 0 };

	image->tag =
		sbx_format("localhost/sandbox-%s:%s-%s", recipe->harness, recipe->version, suffix);
	if (begin(&build, err) < 0 || pin_base(&build, &from, &image->pinned_base, err) < 0 ||
	    write_dockerfile(&build, from, image->tag, err) < 0 ||
	    run_logged(&build, "installing the agent",
	               SBX_WORDS("build", "--pull=false", "--no-cache", "--force-rm", "--tag",
	                         image->tag, build.folder),
	               err) < 0 ||
	    sbx_engine_inspect(recipe->engine, image->tag, &built, err) < 0)
		return -1;
	image->id = SBX_TAKE(built.id);
	image->size_bytes = built.size_bytes;
	image->built_ms = sbx_clock_ms(CLOCK_REALTIME);
	sbx_shape_copy(&sbx_image_recipe_shape, recipe, &image->recipe);
	return record_save(image, err);
}
