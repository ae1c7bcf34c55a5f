#include "image/image.h"

#include "base/places.h"

// clang-format off
SBX_SHAPE(sbx_image_recipe,
	SBX_BYTES(sbx_image_recipe, engine, .required = true),
	SBX_TEXT(sbx_image_recipe, harness, .required = true),
	SBX_TEXT(sbx_image_recipe, version, .required = true),
	SBX_TEXT(sbx_image_recipe, base, .required = true),
	SBX_TEXT(sbx_image_recipe, install, .required = true));

SBX_SHAPE(sbx_image,
	SBX_TEXT(sbx_image, id, .required = true),
	SBX_TEXT(sbx_image, tag, .required = true),
	SBX_STRUCT(sbx_image, recipe, sbx_image_recipe, .required = true),
	SBX_TEXT(sbx_image, pinned_base, .required = true),
	SBX_INT(sbx_image, size_bytes),
	SBX_INT(sbx_image, built_ms),
	SBX_INT(sbx_image, chosen_ms),
	SBX_BOOL(sbx_image, missing, .sparse = true),
	SBX_BOOL(sbx_image, current, .sparse = true),
	SBX_TEXT_LIST(sbx_image, sandboxes, .sparse = true));

SBX_SHAPE(sbx_images, SBX_STRUCT_LIST(sbx_images, images, sbx_image));

SBX_SHAPE(sbx_image_order,
	SBX_STRUCT(sbx_image_order, recipe, sbx_image_recipe, .required = true),
	SBX_BOOL(sbx_image_order, verbose, .sparse = true));

SBX_SHAPE(sbx_image_filter, SBX_BYTES(sbx_image_filter, engine), SBX_TEXT(sbx_image_filter, harness));
SBX_SHAPE(sbx_image_choice, SBX_TEXT_LIST(sbx_image_choice, ids));

const struct sbx_call
	sbx_image_build  = { "image", "build",  &sbx_image_order_shape,  &sbx_image_shape },
	sbx_image_list   = { "image", "list",   &sbx_image_filter_shape, &sbx_images_shape },
	sbx_image_choose = { "image", "choose", &sbx_image_choice_shape, &sbx_image_choice_shape },
	sbx_image_remove = { "image", "remove", &sbx_image_choice_shape, &sbx_image_choice_shape };
// clang-format on

char *sbx_image_path(const char *name, const char *suffix)
{
	SBX_AUTO_FREE char *path = sbx_format("images/%s%s", name, suffix);

	return sbx_place(SBX_PLACE_STATE, path);
}

int sbx_image_lock(const char *harness, enum sbx_lock_wait wait, struct sbx_error *err)
{
	SBX_AUTO_FREE char *folder = sbx_image_path(harness, "");

	return sbx_folder_make(folder, err) < 0 ? -1 : sbx_lock(AT_FDCWD, folder, wait, err);
}

int sbx_image_check_unused(const struct sbx_image *image, struct sbx_error *err)
{
	SBX_AUTO_FREE char *names = sbx_strings_join(&image->sandboxes, " ");

	if (image->missing || !image->sandboxes.count)
		return 0;
	sbx_fail(err, "in_use", "%s is used by %s", image->tag, names);
	return sbx_hint(err, "nothing was removed; first run: sandbox delete %s", names);
}
