#include "range.h"

#include "base/text.h"

#include <inttypes.h>

#define FARTHEST (INT64_C(1) << 60)
#define ABSENT (-1)

/* Without `first`, `last` is a number of bytes at the end. */
struct range {
	int64_t first, last;
};

/* Takes the number that comes before `separator`, or before the end. */
static bool take_number(char **rest, const char *separator, int64_t *number)
{
	const char *text = strsep(rest, separator);

	*number = ABSENT;
	return text &&
	       (!*text || sbx_equal(text, "*") || sbx_text_to_int(text, 0, FARTHEST, number));
}

static bool parse_asked(const char *asked, struct range *range)
{
	SBX_AUTO_FREE char *text = sbx_strdup(asked);
	char *rest = text;

	return strcasecmp(strsep(&rest, "="), "bytes") == 0 &&
	       take_number(&rest, "-", &range->first) && take_number(&rest, "", &range->last) &&
	       (range->last == ABSENT ? range->first != ABSENT : range->first <= range->last);
}

static bool parse_sent(const char *content_range, struct range *range, int64_t *total)
{
	SBX_AUTO_FREE char *text = sbx_strdup(content_range);
	char *rest = text;

	strsep(&rest, " ");
	return take_number(&rest, "-", &range->first) && take_number(&rest, "/", &range->last) &&
	       take_number(&rest, "", total) && range->first != ABSENT;
}

char *range_widen(const char *asked, int64_t margin_bytes)
{
	struct range range;

	/* Some hosts count rows with this header. Several ranges at once, a server may ignore. */
	if (!parse_asked(asked, &range))
		return strchr(asked, ',') ? NULL : sbx_strdup(asked);
	if (range.first == ABSENT)
		return sbx_format("bytes=-%" PRId64, range.last + margin_bytes);

	int64_t first = SBX_MAX(range.first - margin_bytes, 0);

	if (range.last == ABSENT)
		return sbx_format("bytes=%" PRId64 "-", first);
	return sbx_format("bytes=%" PRId64 "-%" PRId64, first, range.last + margin_bytes);
}

static struct range find_wanted(const char *asked, int64_t total)
{
	struct range range;

	if (!parse_asked(asked, &range))
		return (struct range){ 0, FARTHEST };
	if (range.first == ABSENT)
		return (struct range){ total - range.last, FARTHEST };
	return (struct range){ range.first, range.last == ABSENT ? FARTHEST : range.last };
}

/* The server may have sent less than it was asked for, so the margins are those of what came. */
int range_narrow(const char *asked, const char *content_range, int64_t margin_bytes,
                 struct excerpt *excerpt, struct sbx_error *err)
{
	struct range sent;
	int64_t total;

	if (!parse_sent(content_range, &sent, &total))
		return sbx_fail(err, "malformed", "Content-Range is not valid");

	struct range wanted = find_wanted(asked, total);
	int64_t first = SBX_MAX(wanted.first, sent.first ? sent.first + margin_bytes : 0);
	int64_t last =
		SBX_MIN(wanted.last, sent.last - (sent.last == total - 1 ? 0 : margin_bytes));
	const char *size = strchr(content_range, '/');

	if (total != ABSENT && wanted.first >= total) {
		*excerpt = (struct excerpt){ 0 };
		snprintf(excerpt->content_range, sizeof(excerpt->content_range), "bytes *%s", size);
		return 0;
	}
	if (first > last)
		return sbx_fail(err, "malformed", "the range is too short to be scrubbed");
	*excerpt = (struct excerpt){ first - sent.first, last - first + 1 };
	snprintf(excerpt->content_range, sizeof(excerpt->content_range),
	         "bytes %" PRId64 "-%" PRId64 "%s", first, last, size);
	return 0;
}
