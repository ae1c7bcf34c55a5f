/* Numbers with units. */
#include "policy/setting.h"

#include <math.h>

struct unit {
	const char *suffix;
	double size;
};

/* Reads a number and its unit, and moves *text past them. Longer suffixes come first. */
static double take_amount(const char **text, const struct unit *units)
{
	size_t digits = strspn(*text, "0123456789.");
	SBX_AUTO_FREE char *number = sbx_strndup(*text, digits);
	char *end;
	double value = strtod(number, &end);

	for (const struct unit *unit = units; digits && digits < 20 && !*end && unit->suffix;
	     unit++) {
		const char *rest = sbx_after(*text + digits, unit->suffix);

		if (rest) {
			*text = rest;
			return value * unit->size;
		}
	}
	return NAN;
}

int sbx_amount_or_none(const char *text, double *amount, SBX_UNUSED struct sbx_error *err)
{
	*amount = sbx_equal(text, "0") ? INFINITY : strtod(text, NULL);
	return 0;
}

int sbx_amount_duration(const char *text, double *amount, struct sbx_error *err)
{
	static const struct unit units[] = {
		{ "s", 1 }, { "m", 60 }, { "h", 3600 }, { "d", 86400 }, { "w", 7 * 86400 }, { 0 },
	};

	for (*amount = *text ? 0 : NAN; *text && !isnan(*amount);)
		*amount += take_amount(&text, units);
	if (!isnan(*amount))
		return 0;
	return sbx_fail(err, "bad_value", "must be a time with its unit, such as 90s, 1h30m or 7d");
}

int sbx_amount_seconds(const char *text, double *amount, struct sbx_error *err)
{
	if (sbx_amount_duration(text, amount, err) == 0 && *amount >= 60 && *amount <= 24 * 3600)
		return 0;
	return sbx_fail(err, "bad_value", "must be a time from 1m to 24h, such as 90s or 1h30m");
}

int sbx_amount_timeout(const char *text, double *amount, struct sbx_error *err)
{
	if (sbx_amount_duration(text, amount, err) < 0)
		return -1;
	return *amount > 0 ? 0 : sbx_fail(err, "bad_value", "must be longer than no time");
}

int sbx_amount_cores(const char *text, double *amount, struct sbx_error *err)
{
	static const struct unit units[] = { { "m", 1e-3 }, { "", 1 }, { 0 } };

	*amount = take_amount(&text, units);
	if (*amount > 0 && !*text)
		return 0;
	return sbx_fail(err, "bad_value", "must be a number of cores, such as 2, 1.5 or 500m");
}

int sbx_amount_bytes(const char *text, double *amount, struct sbx_error *err)
{
	static const struct unit units[] = {
		{ "Ki", 0x1p10 },
		{ "Mi", 0x1p20 },
		{ "Gi", 0x1p30 },
		{ "Ti", 0x1p40 },
		{ "k", 1e3 },
		{ "K", 1e3 },
		{ "M", 1e6 },
		{ "G", 1e9 },
		{ "T", 1e12 },
		{ "", 1 },
		{ 0 },
	};

	*amount = take_amount(&text, units);
	if (*amount >= 16e6 && !*text)
		return 0;
	return sbx_fail(err, "bad_value",
	                "must be a number of bytes, such as 512Mi or 4G, and at least 16M");
}
