/* The policy that a sandbox would get today. Sandboxes that are alike share one resolution. */
#pragma once

#include "record/record.h"

struct today {
	char *request; /* as JSON */
	struct sbx_resolution resolution;
	char *refusal; /* why it does not resolve, or NULL */
};

struct todays {
	SBX_LIST(struct today);
};

/* Both results are valid until the next call. */
const struct today *today_of(struct todays *cache, const struct sbx_record *record);
/* The same for the settings that name no path, which most projects have in common. */
const struct today *today_in_outline(struct todays *cache, const struct sbx_record *record);
void todays_release(struct todays *cache);

/* Fails with the reason if the sandbox could not start under today's policy. */
SBX_MUST_CHECK int check_would_start(const struct sbx_record *record, struct sbx_error *err);
