#include "browser.h"

#include "base/places.h"
#include "cli/output.h"
#include "record/reach.h"
#include "record/record.h"
#include "json/lines.h"

#include <ctype.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#define PAGES_PIPE ".sandbox-pages"
#define OPENER_TEXT "#!/bin/sh\nprintf '%s\\n' \"$1\" >~/" PAGES_PIPE "\n"
#define MAX_PAGES 3
#define ADDRESS_MAX_BYTES SBX_KIB

static bool is_page_of(const char *url, const struct sbx_strings *hosts)
{
	const char *authority = sbx_after(url, "https://");

	for (const char *byte = url; *byte; byte++)
		if (!isgraph((unsigned char)*byte))
			return false;
	SBX_EACH(host, hosts) {
		const char *rest = authority ? sbx_after(authority, *host) : NULL;

		if (rest && *rest == '/')
			return true;
	}
	return false;
}

/* The port of a redirect_uri on loopback (RFC 8252), or NULL. The caller frees it. */
static char *callback_port(const char *url)
{
	static const char *const starts[] = { "redirect_uri=http%3A%2F%2Flocalhost%3A",
		                              "redirect_uri=http%3A%2F%2F127.0.0.1%3A" };

	for (size_t i = 0; i < SBX_COUNT(starts); i++) {
		const char *found = strcasestr(url, starts[i]);
		const char *digits = found ? found + strlen(starts[i]) : "";

		if (isdigit((unsigned char)*digits))
			return sbx_strndup(digits, strspn(digits, "0123456789"));
	}
	return NULL;
}

/* On any other port the browser would take the code to whoever holds this one. */
static int publish_callback(const char *sandbox, const char *port, struct sbx_error *err)
{
	SBX_AUTO_FREE char *program = sbx_place(SBX_PLACE_LIBEXEC, "sandbox-publish");
	SBX_AUTO_FREE char *wanted = sbx_format("http://localhost:%s\n", port);
	SBX_AUTO(sbx_buffer) address = { 0 };
	SBX_AUTO(sbx_child) child = { 0 };
	struct sbx_spawn spawn = {
		.program = program,
		.argv = (const char *[]){ program, sandbox, port, NULL },
		.out = SBX_STREAM_PIPE,
		.errors = SBX_STREAM_INHERIT,
	};

	if (sbx_child_start(&child, &spawn, err) < 0 ||
	    sbx_child_exchange(&child, NULL, 0, &address, NULL, ADDRESS_MAX_BYTES, err) < 0)
		return -1;
	if (sbx_child_wait(&child) == 0 && sbx_equal(address.data, wanted))
		return 0;
	return sbx_fail(err, "busy",
	                "the browser cannot call back, as port %s is taken or not allowed: "
	                "free it and try again, or log in with a code",
	                port);
}

static int open_page(const char *sandbox, const char *url, const struct sbx_strings *hosts,
                     struct sbx_error *err)
{
	SBX_AUTO_FREE char *port = callback_port(url);

	if (!is_page_of(url, hosts))
		return sbx_fail(err, "bad_host", "not opening %.80s: it is none of login.pages",
		                url);
	if (port && publish_callback(sandbox, port, err) < 0)
		return -1;
	return sbx_reach_open_page(url, NULL, err);
}

static _Noreturn void attend(int pages, const char *sandbox, const struct sbx_strings *hosts)
{
	struct sbx_lines lines = { pages };
	struct sbx_error err;
	const char *url;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (int n = 0; n < MAX_PAGES && sbx_lines_wait(&lines, &url, &err) > 0; n++)
		if (open_page(sandbox, url, hosts, &err) < 0)
			sbx_warn("%s", err.message);
	_exit(SBX_EXIT_OK);
}

/* No process has run in the sandbox yet, so its home holds only what we put there. */
int browser_start(struct browser *browser, const char *sandbox, const struct sbx_strings *hosts,
                  struct sbx_error *err)
{
	SBX_AUTO_FREE char *opener = sbx_sandbox_path(sandbox, SBX_HOME_FOLDER "/" BROWSER_OPENER);
	SBX_AUTO_FREE char *path = sbx_sandbox_path(sandbox, SBX_HOME_FOLDER "/" PAGES_PIPE);
	SBX_AUTO_FD int pages = mkfifo(path, 0600) < 0 ? -1 : open(path, O_RDWR | O_CLOEXEC);

	if (pages < 0)
		return sbx_fail_errno(err, "make %s", path);
	if (sbx_file_replace(AT_FDCWD, opener, OPENER_TEXT, strlen(OPENER_TEXT), 0700,
	                     SBX_ATOMIC_ONLY, err) < 0)
		return -1;
	if ((browser->pid = fork()) == 0)
		attend(pages, sandbox, hosts);
	return browser->pid < 0 ? sbx_fail_errno(err, "start a process") : 0;
}

void browser_release(struct browser *browser)
{
	if (browser->pid > 0 && kill(browser->pid, SIGKILL) == 0)
		SBX_RETRY(waitpid(browser->pid, NULL, 0));
	browser->pid = 0;
}
