#include "convert.h"

#include "cli/output.h"

// clang-format off
SBX_SHAPE(conversion,
	SBX_TEXT(conversion, text),
	SBX_BYTES_LIST(conversion, left_out),
	SBX_BYTES_LIST(conversion, wider));
// clang-format on

bool conversion_may_widen(struct conversion *conversion, const char *rule, const char *limit)
{
	if (conversion->allow_wider)
		sbx_strings_addf(&conversion->wider, "%s: it loses %s", rule, limit);
	else
		sbx_strings_addf(&conversion->left_out,
		                 "%s: it would lose %s; --allow-wider carries it over", rule,
		                 limit);
	return conversion->allow_wider;
}

void conversion_print(const struct conversion *conversion, const struct sbx_report_flags *report)
{
	if (sbx_report_as_json(report, &conversion_shape, conversion))
		return;
	fputs(conversion->text, stdout);
	fflush(stdout);
	SBX_EACH(sentence, &conversion->left_out)
		sbx_line(stderr, SBX_DIM, "left out: %s", *sentence);
	SBX_EACH(sentence, &conversion->wider)
		sbx_line(stderr, SBX_YELLOW, "wider: %s", *sentence);
}
