#include "errand.h"

#include "base/digest.h"
#include "base/places.h"
#include "yaml/owner.h"

static const char *const verbs[] = {
	"probe", "start", "rejoin", "fetch", "changes", "remove", NULL
};

// clang-format off
SBX_SHAPE(part_name, SBX_BYTES(part_name, path, .required = true), SBX_BOOL(part_name, writable));

SBX_SHAPE(log_mark, SBX_INT(log_mark, size_bytes), SBX_TEXT(log_mark, tail));

SBX_SHAPE(errand,
	SBX_ENUM(errand, verb, verbs, .required = true),
	SBX_TEXT(errand, sandbox),
	SBX_TEXT(errand, guest),
	SBX_BYTES(errand, program),
	SBX_TEXT(errand, install),
	SBX_TEXT(errand, admin_digest),
	SBX_BOOL(errand, keeps_home),
	SBX_BOOL(errand, keeps_copy),
	SBX_STRUCT_LIST(errand, parts, part_name),
	SBX_STRUCT_LIST(errand, logs, log_mark),
	SBX_STRUCT(errand, span, sbx_remote_span));

SBX_SHAPE(reading,
	SBX_INT(reading, sandboxes),
	SBX_INT(reading, cores),
	SBX_INT(reading, load_percent),
	SBX_BOOL(reading, has_copy),
	SBX_BOOL(reading, runs));

SBX_SHAPE(carried_file,
	SBX_BYTES(carried_file, path, .required = true),
	SBX_BYTES(carried_file, text, .required = true));

SBX_SHAPE(terms,
	SBX_STRUCT(terms, policy, sbx_policy),
	SBX_BYTES(terms, fault),
	SBX_BYTES(terms, home, .required = true),
	SBX_STRUCT_LIST(terms, files, carried_file));

SBX_SHAPE(order,
	SBX_STRUCT(order, launch, sbx_launch, .required = true),
	SBX_STRUCT(order, terms, terms, .required = true),
	SBX_STRUCT(order, gitdir, sbx_gitdir),
	SBX_TEXT(order, seed, .required = true),
	SBX_TEXT(order, setup_command));
// clang-format on

char *admin_digest(void)
{
	SBX_AUTO_FREE char *path = sbx_place(SBX_PLACE_ADMIN, SBX_ADMIN_FILE);
	SBX_AUTO(sbx_buffer) text = { 0 };
	struct sbx_error err;

	if (sbx_file_read(AT_FDCWD, path, SBX_MIB, &text, &err) < 0 && err.number == ENOENT)
		return NULL;
	return sbx_digest_hex(text.data ?: "", text.length);
}
