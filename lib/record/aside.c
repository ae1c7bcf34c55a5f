#include "record/aside.h"

#include "base/sorted.h"

int sbx_aside_add(struct sbx_record *record, const struct sbx_strings *paths,
                  const struct sbx_interval *span, enum sbx_aside_cause cause,
                  struct sbx_error *err)
{
	const struct sbx_aside aside = { *paths, *span, cause };

	sbx_shape_copy(&sbx_aside_shape, &aside, SBX_PUSH(&record->asides));
	return sbx_record_save(record, SBX_DURABLE, err);
}

static void drop_paths(struct sbx_aside *aside, const struct sbx_strings *paths)
{
	SBX_AUTO(sbx_strings) all = aside->paths;

	aside->paths = (struct sbx_strings){ 0 };
	SBX_EACH(path, &all)
		if (!sbx_sorted_covers(paths, *path))
			sbx_strings_add(&aside->paths, *path);
}

void sbx_aside_forget(struct sbx_record *record, const struct sbx_strings *paths,
                      enum sbx_aside_cause cause)
{
	size_t kept = 0;

	SBX_EACH(aside, &record->asides) {
		if (aside->cause == cause)
			drop_paths(aside, paths);
		if (aside->paths.count)
			record->asides.items[kept++] = *aside;
		else
			sbx_aside_release(aside);
	}
	record->asides.count = kept;
}

bool sbx_aside_holds(const struct sbx_record *record, const char *path)
{
	SBX_EACH(aside, &record->asides)
		if (aside->cause == SBX_ASIDE_SENSITIVE && sbx_sorted_has(&aside->paths, path))
			return true;
	return false;
}

void sbx_aside_list_sensitive(const struct sbx_record *record, struct sbx_strings *paths)
{
	SBX_EACH(aside, &record->asides)
		if (aside->cause == SBX_ASIDE_SENSITIVE)
			sbx_strings_add_all(paths, &aside->paths);
	sbx_strings_sort_unique(paths);
}
