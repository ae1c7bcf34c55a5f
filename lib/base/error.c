#include "base/error.h"

/* Declares `text` as the formatted arguments, which may point into the error being rewritten. */
#define FORMAT_INTO(text, format)                                                                  \
	va_list arguments;                                                                         \
	va_start(arguments, format);                                                               \
	SBX_AUTO_FREE char *(text) = sbx_vformat(format, arguments);                               \
	va_end(arguments)

void sbx_error_set(struct sbx_error *err, const char *code, const char *format, ...)
{
	struct sbx_error fresh = { 0 };
	FORMAT_INTO(text, format);

	snprintf(fresh.code, sizeof(fresh.code), "%s", code);
	snprintf(fresh.message, sizeof(fresh.message), "%s", text);
	*err = fresh;
}

void sbx_error_set_errno(struct sbx_error *err, const char *format, ...)
{
	int number = errno;
	FORMAT_INTO(text, format);

	sbx_error_set(err, "system", "cannot %.900s: %s", text, strerror(number));
	errno = err->number = number;
}

void sbx_error_set_hint(struct sbx_error *err, const char *format, ...)
{
	FORMAT_INTO(text, format);

	snprintf(err->hint, sizeof(err->hint), "%s", text);
}

void sbx_error_add_prefix(struct sbx_error *err, const char *format, ...)
{
	FORMAT_INTO(text, format);
	SBX_AUTO_FREE char *whole = sbx_format("%s: %s", text, err->message);

	snprintf(err->message, sizeof(err->message), "%s", whole);
}

enum sbx_exit sbx_error_status(const struct sbx_error *err)
{
	if (sbx_equal(err->code, "usage"))
		return SBX_EXIT_USAGE;
	if (sbx_equal(err->code, "unsupported"))
		return SBX_EXIT_UNSUPPORTED;
	if (sbx_equal(err->code, "conflict"))
		return SBX_EXIT_CONFLICT;
	if (sbx_equal(err->code, "interrupted"))
		return SBX_EXIT_INTERRUPTED;
	return SBX_EXIT_ERROR;
}

bool sbx_errno_is_absence(int number)
{
	return number == ENOENT || number == ENOTDIR || number == EACCES || number == ELOOP ||
	       number == ENAMETOOLONG;
}
