/* The run over time: a lane of bars for each kind of activity, above one clock. */
#include "report.h"

#define MAX_COLUMNS 120
#define MIN_COLUMNS 40
#define SECOND_MS INT64_C(1000)
#define MINUTE_MS (60 * SECOND_MS)
#define HOUR_MS (60 * MINUTE_MS)
/* A pause that is longer than this, and than twice as many columns, is drawn this narrow. */
#define PAUSE_MS (10 * MINUTE_MS)
#define PAUSE_COLUMNS 4
#define MAX_LABELS 6

/* In pixels. Across, all is in percent, so that the picture fits any page and its text does too. */
#define LANE_HEIGHT 72
#define BAR_HEIGHT 36
#define BAR_MIN_HEIGHT 3
#define CLOCK_HEIGHT 24

static const struct {
	const char *class, *title, *noun;
} lanes[] = {
	[CALLS] = { "calls", "Tool calls", "call" },
	[FILES] = { "files", "File changes", "change" },
	[TRAFFIC] = { "traffic", "Traffic" },
	[REFUSALS] = { "refusals", "Refusals", "refusal" },
};

struct column {
	int64_t time_ms; /* 0 within a pause */
	int64_t amounts[LANE_COUNT];
};

struct chart {
	struct points points;
	int64_t totals[LANE_COUNT];
	struct column columns[MAX_COLUMNS];
	size_t column_count;
	int64_t column_ms;
	bool has_pause;
};

static void chart_release(struct chart *chart)
{
	free(chart->points.items);
}

static void add_point(struct points *points, enum lane lane, int64_t time_ms, int64_t amount)
{
	if (amount > 0 && time_ms > 0)
		*SBX_PUSH(points) = (struct point){ time_ms, amount, lane };
}

void note_points(struct report *report, const struct sbx_event *event)
{
	add_point(&report->points, TRAFFIC, event->time_ms,
	          event->sent_bytes + event->received_bytes);
	if (event->kind == SBX_EVENT_REFUSED || event->kind == SBX_EVENT_DENIED)
		add_point(&report->points, REFUSALS, event->time_ms, sbx_event_times(event));
}

static int by_time(const void *a, const void *b)
{
	const struct point *first = a, *second = b;

	return (first->time_ms > second->time_ms) - (first->time_ms < second->time_ms);
}

static void add_points(struct chart *chart, const struct report *report)
{
	SBX_EACH(step, &report->steps) {
		if (step->kind != SBX_STEP_CALL && step->kind != SBX_STEP_BETWEEN)
			continue;
		add_point(&chart->points, CALLS, step->time_ms, step->kind == SBX_STEP_CALL);
		add_point(&chart->points, FILES, step->ended_ms ?: step->time_ms, step->file_count);
	}
	SBX_EACH(point, &report->points)
		*SBX_PUSH(&chart->points) = *point;
	SBX_EACH(point, &chart->points)
		chart->totals[point->lane] += point->amount;
	if (!chart->points.count)
		return;
	/* The clock spans the last run, however quiet its ends were. */
	*SBX_PUSH(&chart->points) = (struct point){ report->record.started_ms };
	if (!report->record.live && report->record.stopped_ms)
		*SBX_PUSH(&chart->points) = (struct point){ report->record.stopped_ms };
	SBX_SORT(&chart->points, by_time);
}

static bool add_column(struct chart *chart, int64_t time_ms)
{
	if (chart->column_count == MAX_COLUMNS)
		return false;
	chart->columns[chart->column_count++] = (struct column){ time_ms };
	return true;
}

/* Adds columns up to the one that starts at that time. False if there is no room for them. */
static bool extend(struct chart *chart, int64_t start_ms)
{
	int64_t last_ms = chart->columns[chart->column_count - 1].time_ms;

	if (start_ms - last_ms > SBX_MAX(PAUSE_MS, chart->column_ms * 2 * PAUSE_COLUMNS)) {
		chart->has_pause = true;
		for (size_t i = 0; i < PAUSE_COLUMNS; i++)
			add_column(chart, 0);
		return add_column(chart, start_ms);
	}
	while ((last_ms += chart->column_ms) <= start_ms)
		if (!add_column(chart, last_ms))
			return false;
	return true;
}

static bool fit(struct chart *chart, int64_t column_ms)
{
	chart->column_ms = column_ms;
	chart->column_count = 0;
	chart->has_pause = false;
	add_column(chart, chart->points.items->time_ms / column_ms * column_ms);
	SBX_EACH(point, &chart->points) {
		if (!extend(chart, point->time_ms / column_ms * column_ms))
			return false;
		chart->columns[chart->column_count - 1].amounts[point->lane] += point->amount;
	}
	while (chart->column_count < MIN_COLUMNS)
		add_column(chart, chart->columns[chart->column_count - 1].time_ms + column_ms);
	return true;
}

/* Takes the shortest round time for a column with which all of the run fits. */
static void lay_out(struct chart *chart)
{
	static const int64_t units_ms[] = { 10, SECOND_MS, MINUTE_MS };
	static const int64_t multiples[] = { 1, 2, 5, 10, 20 };

	for (size_t unit = 0; unit < SBX_COUNT(units_ms); unit++)
		for (size_t i = 0; i < SBX_COUNT(multiples); i++)
			if (fit(chart, units_ms[unit] * multiples[i]))
				return;
	for (int64_t column_ms = HOUR_MS; !fit(chart, column_ms);)
		column_ms *= 2;
}

static double percent(const struct chart *chart, double columns)
{
	return 100 * columns / (double)chart->column_count;
}

static void put_amount(struct page *page, enum lane lane, int64_t amount)
{
	if (lane == TRAFFIC)
		put_size(page, amount);
	else
		put_count(page, amount, lanes[lane].noun);
}

static void put_bar(struct page *page, const struct chart *chart, enum lane lane, size_t position,
                    int64_t peak, size_t base_y)
{
	const struct column *column = &chart->columns[position];
	size_t height = SBX_MAX(BAR_MIN_HEIGHT, BAR_HEIGHT * column->amounts[lane] / peak);

	put(page, "<rect x=\"%.2f%%\" width=\"%.2f%%\" y=%zu height=%zu rx=1.5><title>",
	    percent(chart, (double)position + 0.12), percent(chart, 0.76), base_y - height, height);
	put_time(page, "%T: ", column->time_ms);
	put_amount(page, lane, column->amounts[lane]);
	put(page, "</title></rect>\n");
}

static void put_lane(struct page *page, const struct chart *chart, enum lane lane, size_t base_y)
{
	size_t title = base_y - BAR_HEIGHT - 8;
	int64_t peak = 0;

	for (size_t i = 0; i < chart->column_count; i++)
		peak = SBX_MAX(peak, chart->columns[i].amounts[lane]);
	sbx_buffer_addf(&page->html, "<g class=\"%s\"><text class=lane y=%zu>%s<tspan dx=8>",
	                lanes[lane].class, title, lanes[lane].title);
	if (lane == TRAFFIC)
		put_size(page, chart->totals[lane]);
	else
		put(page, "%'zu", (size_t)chart->totals[lane]);
	put(page, "</tspan></text>");
	if (peak) {
		put(page, "<text class=peak x=100%% y=%zu>peak ", title);
		put_amount(page, lane, peak);
		put(page, "</text>");
	}
	put(page, "<line x2=100%% y1=%zu.5 y2=%zu.5></line>\n", base_y, base_y);
	for (size_t i = 0; peak && i < chart->column_count; i++)
		if (chart->columns[i].amounts[lane])
			put_bar(page, chart, lane, i, peak, base_y);
	put(page, "</g>\n");
}

static void put_label(struct page *page, const struct chart *chart, size_t position, size_t base_y)
{
	int64_t time_ms = chart->columns[position].time_ms;
	int64_t span_ms =
		chart->points.items[chart->points.count - 1].time_ms - chart->points.items->time_ms;
	double x = percent(chart, (double)position);

	put(page, "<line x1=%.2f%% x2=%.2f%% y1=%zu y2=%zu></line><text x=%.2f%% dx=4 y=%zu>", x, x,
	    base_y, base_y + 18, x, base_y + 17);
	put_time(page,
	         span_ms > 12 * HOUR_MS              ? "%-d %b %H:%M"
	         : chart->column_ms < 20 * SECOND_MS ? "%T"
	                                             : "%R",
	         time_ms);
	if (chart->column_ms * MIN_COLUMNS < 5 * SECOND_MS)
		put(page, ".%zu", (size_t)(time_ms % SECOND_MS / 100));
	put(page, "</text>\n");
}

/* A label stands at a round time, or where a pause ends. */
static void put_clock(struct page *page, const struct chart *chart, size_t base_y)
{
	size_t spacing = SBX_MAX(chart->column_count / MAX_LABELS, 5), next = 0;
	int64_t round_ms = chart->column_ms * (spacing > 15   ? 30
	                                       : spacing > 10 ? 15
	                                       : spacing > 5  ? 10
	                                                      : 5);

	for (size_t i = 0; i < chart->column_count; i++) {
		int64_t time_ms = chart->columns[i].time_ms;
		bool resumes = i && time_ms && !chart->columns[i - 1].time_ms;
		double x = percent(chart, (double)i - PAUSE_COLUMNS / 2.0);

		if (resumes)
			put(page, "<line class=pause x1=%.2f%% x2=%.2f%% y1=20 y2=%zu></line>\n", x,
			    x, base_y);
		if (time_ms && (resumes || time_ms % round_ms == 0) && i >= next &&
		    percent(chart, (double)i) < 90) {
			put_label(page, chart, i, base_y);
			next = i + spacing;
		}
	}
}

void put_chart(struct page *page, const struct report *report)
{
	SBX_AUTO(chart) chart = { 0 };
	/* Without hooks, nothing tells when a file changed. */
	enum lane first = report->steps.count ? CALLS : TRAFFIC;
	size_t base_y = 0, height = (size_t)(LANE_COUNT - first) * LANE_HEIGHT + CLOCK_HEIGHT;

	add_points(&chart, report);
	if (!chart.points.count)
		return;
	lay_out(&chart);
	put(page, "<section id=run><h2>The run<small>each bar is ");
	put_duration(page, chart.column_ms);
	put(page, "%s</small></h2>\n", chart.has_pause ? "; a dashed line is a long pause" : "");
	put(page,
	    "<div class=\"card chart\"><svg role=img aria-label=\"The run over time\" width=100%% height=%zu>\n",
	    height);
	for (enum lane lane = first; lane < LANE_COUNT; lane++)
		put_lane(page, &chart, lane, base_y += LANE_HEIGHT);
	put_clock(page, &chart, base_y);
	put(page, "</svg></div></section>\n");
}
