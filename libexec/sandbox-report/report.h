/* What `sandbox report` knows of a sandbox, and the sections of its page. */
#pragma once

#include "page.h"

#include "event/tally.h"
#include "record/first_policy.h"
#include "record/timeline.h"
#include "review/offer.h"
#include "review/show.h"
#include "review/stints.h"

enum lane {
	CALLS,
	FILES,
	TRAFFIC,
	REFUSALS,
	LANE_COUNT
};

struct point {
	int64_t time_ms, amount;
	enum lane lane;
};

struct points {
	SBX_LIST(struct point);
};

/* Like events, joined. */
struct incident {
	char *text;
	int64_t first_ms;
	size_t events, times;
};

/* Of one kind. */
struct incidents {
	SBX_LIST(struct incident);
	size_t events; /* with those that found no room */
};

struct report {
	struct sbx_record record;
	struct sbx_reviewed review;  /* of a copy: what was applied, and then what is on offer */
	struct sbx_pull_report pull; /* of a copy, but for its changes */
	struct sbx_totals totals;
	struct sbx_steps steps;
	struct sbx_tally hosts;
	struct incidents incidents[SBX_EVENT_KIND_COUNT];
	struct points points;          /* of the events */
	struct sbx_explanation policy; /* as it resolves now */
	bool has_policy;
	struct sbx_first_policy first, today; /* each has no digest if it is not known */
};

SBX_MUST_CHECK int report_read(struct report *report, const char *name, struct sbx_error *err);
void report_release(struct report *report);

/* The log is not kept: each section takes what it needs of an event as that goes by. */
void note_incident(struct report *report, const struct sbx_event *event);
void note_points(struct report *report, const struct sbx_event *event);

/* In the order of the page. */
void put_summary(struct page *page, const struct report *report);
void put_chart(struct page *page, const struct report *report);
void put_flagged(struct page *page, const struct report *report);
void put_incidents(struct page *page, const struct report *report);
void put_steps(struct page *page, const struct report *report);
void put_changes(struct page *page, const struct report *report);
void put_hosts(struct page *page, const struct report *report);
void put_policy(struct page *page, const struct report *report);

/* report_files.c */
void put_change_kind(struct page *page, enum sbx_change_kind kind);
void put_line_counts(struct page *page, int64_t added, int64_t deleted);
