#include "base/text.h"
#include "yaml/yaml.h"

#include <ctype.h>

static bool needs_quotes(const char *text)
{
	if (!isalnum((unsigned char)*text) && *text != '/' && *text != '.')
		return true;
	for (const char *c = text; *c; c++)
		if (!isalnum((unsigned char)*c) && !strchr("._-/=", *c))
			return true;
	return strcasecmp(text, "null") == 0;
}

void sbx_yaml_print_scalar(struct sbx_buffer *out, const char *text)
{
	if (!needs_quotes(text)) {
		sbx_buffer_add_text(out, text);
		return;
	}
	sbx_buffer_add_text(out, "\"");
	for (const char *end = text + strlen(text); text < end;) {
		uint32_t codepoint = 0;
		size_t size = sbx_utf8_next(text, end - text, &codepoint);

		if (size && sbx_codepoint_shows(codepoint))
			sbx_buffer_addf(out, "%s%.*s", strchr("\"\\", *text) ? "\\" : "", (int)size,
			                text);
		else
			sbx_buffer_addf(out, "\\U%08X", size ? codepoint : 0xfffd);
		text += size ? size : 1;
	}
	sbx_buffer_add_text(out, "\"");
}
