#include "base/text.h"
#include "stage/stage.h"

struct fault {
	char *code, *message, *hint;
};

struct document {
	struct fault error;
};

SBX_SHAPED(fault)
SBX_SHAPED(document)

SBX_SHAPE(fault, SBX_TEXT(fault, code, .required = true),
          SBX_TEXT(fault, message, .required = true), SBX_TEXT(fault, hint));
SBX_SHAPE(document, SBX_STRUCT(document, error, fault, .required = true));

/* A message may quote a file name that is no UTF-8, which JSON cannot carry. */
static char *escaped(const char *bytes)
{
	struct sbx_buffer text = { 0 };

	sbx_text_escape(&text, bytes, strlen(bytes));
	return sbx_buffer_take(&text);
}

void sbx_stage_print_error(const struct sbx_error *err, struct sbx_buffer *out)
{
	SBX_AUTO(document) document = {
		{ sbx_strdup(err->code), escaped(err->message), escaped(err->hint) },
	};

	sbx_shape_print(&document_shape, &document, out);
}

bool sbx_stage_parse_error(const char *text, size_t length, struct sbx_error *err)
{
	SBX_AUTO(document) document = { 0 };
	struct sbx_error ignored;

	if (sbx_shape_parse(&document_shape, text, length, &document, &ignored) < 0)
		return false;
	sbx_fail(err, document.error.code, "%s", document.error.message);
	if (document.error.hint)
		sbx_hint(err, "%s", document.error.hint);
	return true;
}
