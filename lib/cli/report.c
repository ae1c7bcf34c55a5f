#include "cli/report.h"

const struct sbx_option sbx_report_options[] = {
	{ "output", 'o', "text|json", "the format of the report",
	  SBX_INTO(sbx_report_flags, format),
	  .choices = (const char *const[]){ "text", "json", NULL } },
	{ 0 },
};

bool sbx_report_as_json(const struct sbx_report_flags *flags, const struct sbx_shape *shape,
                        const void *value)
{
	SBX_AUTO(sbx_buffer) text = { 0 };

	if (flags->format != SBX_OUTPUT_JSON)
		return false;

	SBX_AUTO_JSON jv json = sbx_shape_encode(shape, value);

	sbx_json_print(&text, json, SBX_JSON_INDENTED);
	fputs(text.data, stdout);
	return true;
}
