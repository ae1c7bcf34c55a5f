#include "vigil.h"

#include "base/base.h"
#include "base/clock.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sched.h>

#define NEAR_US 200
#define VIGIL_US 400
/* A turn that takes this long means that others want the processor, and then sleep is quicker. */
#define CROWDED_US 500
#define REST_US 100000

static _Atomic int64_t rest_until_us;

static int64_t now_us(void)
{
	return sbx_clock_us(CLOCK_MONOTONIC);
}

static bool is_near(int server)
{
	struct tcp_info info;
	socklen_t size = sizeof(info);

	return getsockopt(server, IPPROTO_TCP, TCP_INFO, &info, &size) == 0 &&
	       info.tcpi_rtt < NEAR_US;
}

struct vigil vigil_begin(int server)
{
	int64_t began_us = now_us();

	return (struct vigil){ began_us >= rest_until_us && is_near(server) ? began_us + VIGIL_US
		                                                            : 0 };
}

static void give_way(int64_t since_us)
{
	sched_yield();
	if (now_us() - since_us > CROWDED_US)
		rest_until_us = now_us() + REST_US;
}

int vigil_poll(struct vigil vigil, struct pollfd *watched, nfds_t count, int timeout_ms)
{
	for (int64_t turn_us; timeout_ms && (turn_us = now_us()) < vigil.until_us;
	     give_way(turn_us)) {
		int ready = poll(watched, count, 0);

		if (ready > 0)
			return ready;
	}
	return (int)SBX_RETRY(poll(watched, count, timeout_ms));
}
