#include "trim.h"

#include <malloc.h>
#include <stdatomic.h>
#include <sys/timerfd.h>

#define DELAY_SECONDS 2

static int timer;
static _Atomic bool is_armed;

int trim_open(struct sbx_error *err)
{
	timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	return timer < 0 ? sbx_fail_errno(err, "make a timer") : timer;
}

void trim_soon(void)
{
	if (!atomic_exchange(&is_armed, true))
		timerfd_settime(timer, 0, &(struct itimerspec){ .it_value.tv_sec = DELAY_SECONDS },
		                NULL);
}

void trim_now(void)
{
	timerfd_settime(timer, 0, &(struct itimerspec){ 0 }, NULL);
	is_armed = false;
	malloc_trim(0);
}
