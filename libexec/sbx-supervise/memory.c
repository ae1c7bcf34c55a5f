/* The limit on memory where there is no cgroup: adding up what is used, and ending the largest. */
#include "supervisor.h"

#include "base/clock.h"

#include <ctype.h>
#include <signal.h>
#include <sys/pidfd.h>
#include <sys/statvfs.h>

/* The next look comes before a program that fills memory this fast would reach the limit. */
#define GROWTH_BYTES_PER_MS ((int64_t)(4 * SBX_MIB))
#define MIN_PAUSE_MS 50
#define MAX_PAUSE_MS 1000

/* Where the kernel says what a process holds that no file on a disk backs, in KiB. */
struct gauge {
	const char *file, *own, *swapped, *shared;
};

/* This one is quick, but counts a page again for each process that has it. */
static const struct gauge rough = { "status", "\nRssAnon:", "\nVmSwap:", "\nRssShmem:" };
static const struct gauge exact = { "smaps_rollup", "\nPss_Anon:", "\nSwapPss:", "\nPss_Shmem:" };

struct census {
	int64_t own_bytes, shared_bytes;
	int64_t largest_bytes;
	int largest; /* its folder in /proc, which serves as a pidfd */
};

static void census_release(struct census *census)
{
	sbx_close(&census->largest);
}

int64_t number_after(const struct sbx_buffer *text, const char *label)
{
	const char *found = text->length ? strstr(text->data, label) : NULL;

	return found ? strtoll(found + strlen(label), NULL, 10) : 0;
}

static void count_process(struct census *census, int proc, const char *pid,
                          const struct gauge *gauge)
{
	SBX_AUTO_FD int process = openat(proc, pid, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	SBX_AUTO(sbx_buffer) text = { 0 };
	struct sbx_error gone;

	if (process < 0 || sbx_file_read(process, gauge->file, SBX_MIB, &text, &gone) < 0)
		return;

	int64_t own =
		1024 * (number_after(&text, gauge->own) + number_after(&text, gauge->swapped));
	int64_t shared = 1024 * number_after(&text, gauge->shared);

	census->own_bytes += own;
	census->shared_bytes += shared;
	if (own + shared > census->largest_bytes) {
		census->largest_bytes = own + shared;
		sbx_close(&census->largest);
		census->largest = sbx_take_fd(&process);
	}
}

/* Returns how many bytes are left below the limit. */
static int64_t take_census(struct supervisor *self, const struct gauge *gauge,
                           struct census *census)
{
	SBX_AUTO_FD int proc = sbx_open_beneath(self->limits.root, "proc", O_PATH, 0);
	SBX_AUTO_FD int scratch = sbx_open_beneath(self->limits.root, "dev/shm", O_PATH, 0);
	SBX_AUTO(sbx_strings) names = { 0 };
	struct statvfs files = { 0 };
	struct sbx_error err;

	if (sbx_folder_list(proc, ".", &names, &err) < 0 || fstatvfs(scratch, &files) < 0)
		loop_stop(self, "its memory could not be measured");
	SBX_EACH(name, &names)
		if (isdigit((unsigned char)**name) && !sbx_equal(*name, "1"))
			count_process(census, proc, *name, gauge);

	/* What is shared is often these same files. */
	int64_t file_bytes = (int64_t)((files.f_blocks - files.f_bfree) * files.f_frsize);

	return self->limits.memory_bytes - census->own_bytes -
	       SBX_MAX(census->shared_bytes, file_bytes);
}

static void end_largest_if_over(struct supervisor *self)
{
	SBX_AUTO(census) census = { .largest = -1 };

	if (take_census(self, &exact, &census) < 0 &&
	    pidfd_send_signal(census.largest, SIGKILL, NULL, 0) == 0)
		log_notice(self, OUT_OF_MEMORY);
}

void memory_check(struct supervisor *self)
{
	SBX_AUTO(census) census = { .largest = -1 };
	int64_t began_ms = sbx_clock_ms(CLOCK_THREAD_CPUTIME_ID);
	int64_t left_bytes = take_census(self, &rough, &census);

	if (left_bytes < 0)
		end_largest_if_over(self);

	/* However many processes there are, looking takes at most a fifth of a core. */
	int64_t rest_ms = 4 * (sbx_clock_ms(CLOCK_THREAD_CPUTIME_ID) - began_ms);
	int64_t pause_ms = SBX_MIN(left_bytes / GROWTH_BYTES_PER_MS, MAX_PAUSE_MS);

	loop_after(self, TIMER_MEMORY, SBX_MAX(pause_ms, MIN_PAUSE_MS + rest_ms), memory_check);
}
