#pragma once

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
