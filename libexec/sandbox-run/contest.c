/* Two commands may start one sandbox at once, or one may come just as it stops. */
#include "session.h"

#include "base/clock.h"

#define PATIENCE_MS 10000
#define PAUSE_US 50000
#define CONTESTED "contested"

int mark_if_contested(const struct session *session, struct sbx_error *err)
{
	if (sbx_equal(err->code, "busy") || sbx_equal(err->code, "not_running") ||
	    (session->launch.order.create && sbx_equal(err->code, "name_taken")))
		snprintf(err->code, sizeof(err->code), CONTESTED);
	return -1;
}

bool should_try_again(struct contest *contest, const struct sbx_error *err)
{
	int64_t now_ms = sbx_clock_ms(CLOCK_MONOTONIC);

	if (!contest->began_ms)
		contest->began_ms = now_ms;
	if (!sbx_equal(err->code, CONTESTED) || now_ms - contest->began_ms > PATIENCE_MS)
		return false;
	usleep(PAUSE_US);
	return true;
}
