#pragma once

#include "base/base.h"

#include <stdint.h>
#include <time.h>

static inline int64_t sbx_timespec_ms(struct timespec time)
{
	return (int64_t)time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

/* CLOCK_REALTIME for what is stored or shown, CLOCK_MONOTONIC for deadlines. */
static inline int64_t sbx_clock_us(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static inline int64_t sbx_clock_ms(clockid_t clock)
{
	return sbx_clock_us(clock) / 1000;
}

/* As a timeout for poll(2). The deadline is on CLOCK_MONOTONIC; with 0 there is none. */
static inline int sbx_clock_until_ms(int64_t deadline_ms)
{
	int64_t left_ms = deadline_ms - sbx_clock_ms(CLOCK_MONOTONIC);

	return deadline_ms ? (int)SBX_MIN(SBX_MAX(left_ms, 0), INT32_MAX) : -1;
}
