/*
 * sbx-tokend - keep one grant's access token fresh, for sbx-egressd
 * Input:  an sbx_grant, then an sbx_token_request a line (login/grant.h).
 * Output: an sbx_token or an error document a line.
 * Trust:  it alone holds refresh tokens and writes logins, which sbx-egressd cannot. A sandbox
 *         decides when it is asked; only during 'sandbox login' does it pass on a sandbox's bytes.
 */
#include "base/clock.h"
#include "disguise.h"
#include "key_file.h"
#include "json/lines.h"

#include <sys/prctl.h>

#define MARGIN_MS (INT64_C(5) * 60 * 1000)
/* However often a sandbox asks, the issuer hears from us no more often than this. */
#define PAUSE_MS 5000

struct keeper {
	struct sbx_grant grant;
	struct sbx_login login; /* of a key file, only the tokens */
	bool is_unsaved;        /* so the stored refresh token is a spent one */
	int64_t failed_ms;
	struct sbx_error failure;
};

static bool has_expired(const struct sbx_tokens *tokens, int64_t margin_ms)
{
	return !tokens->access || (tokens->expires_ms &&
	                           sbx_clock_ms(CLOCK_REALTIME) >= tokens->expires_ms - margin_ms);
}

static bool is_recent(int64_t time_ms)
{
	return llabs(sbx_clock_ms(CLOCK_REALTIME) - time_ms) < PAUSE_MS;
}

static bool is_due(const struct sbx_tokens *tokens, enum sbx_token_verb verb)
{
	int64_t half_life_ms = (tokens->expires_ms - tokens->issued_ms) / 2;

	if (verb == SBX_TOKEN_RENEW)
		return !is_recent(tokens->issued_ms);
	return has_expired(tokens, SBX_MIN(MARGIN_MS, half_life_ms));
}

static int save(struct keeper *self, struct sbx_error *err)
{
	self->is_unsaved = sbx_stored_save(&sbx_stored_login, self->grant.file, &self->login,
	                                   SBX_DURABLE, err) < 0;
	return self->is_unsaved ? -1 : 0;
}

/* Another sandbox may have renewed it, and the user may have replaced or removed it. */
static int load(struct keeper *self, struct sbx_error *err)
{
	SBX_AUTO(sbx_login) stored = { 0 };

	if (sbx_stored_load(&sbx_stored_login, self->grant.file, &stored, err) < 0)
		return err->number == ENOENT ? sbx_fail(err, "logged_out", "nobody is logged in")
		                             : -1;
	if (self->is_unsaved && sbx_equal(stored.placeholder, self->login.placeholder))
		return 0;
	self->is_unsaved = false;
	sbx_login_release(&self->login);
	self->login = stored;
	stored = (struct sbx_login){ 0 };
	return 0;
}

/* A refresh token works once. Whoever gets the lock second finds the first one's tokens. */
static int renew_login(struct keeper *self, enum sbx_token_verb verb, struct sbx_error *err)
{
	SBX_AUTO_FD int lock = sbx_logins_lock(err);
	struct sbx_login *login = &self->login;

	if (lock < 0 || load(self, err) < 0)
		return -1;
	if (!is_due(&login->tokens, verb))
		return self->is_unsaved ? save(self, err) : 0;

	const struct parameter parameters[] = {
		{ "grant_type", "refresh_token" },
		{ "refresh_token", login->tokens.refresh },
		{ "client_id", login->client_id },
		{ 0 },
	};

	if (issuer_ask(&self->grant.issuer, parameters, login->user_agent, &login->tokens, err) < 0)
		return -1;
	return save(self, err);
}

static int renew(struct keeper *self, enum sbx_token_verb verb)
{
	if (is_recent(self->failed_ms))
		return -1;
	if (self->grant.kind == SBX_GRANT_KEY_FILE
	            ? key_file_renew(&self->grant, &self->login.tokens, &self->failure) == 0
	            : renew_login(self, verb, &self->failure) == 0)
		return 0;
	self->failed_ms = sbx_clock_ms(CLOCK_REALTIME);
	return -1;
}

static int freshen(struct keeper *self, enum sbx_token_verb verb, struct sbx_error *err)
{
	const struct sbx_tokens *tokens = &self->login.tokens;

	if (self->grant.kind != SBX_GRANT_KEY_FILE && load(self, err) < 0)
		return -1;
	if (!(is_due(tokens, verb) || self->is_unsaved) || renew(self, verb) == 0)
		return 0;
	/* Renewal begins early, so that an issuer can be down for a while. */
	if (verb == SBX_TOKEN_CURRENT && !has_expired(tokens, 0))
		return 0;
	*err = self->failure;
	return -1;
}

static int exchange(struct keeper *self, const struct sbx_token_request *request,
                    struct sbx_error *err)
{
	struct issuer_request post = { request->content_type, request->body, request->user_agent };
	struct sbx_login *login = &self->login;
	SBX_AUTO_JSON jv reply = jv_invalid();
	SBX_AUTO(sbx_buffer) text = { 0 };

	if (self->grant.kind != SBX_GRANT_NEW_LOGIN || login->placeholder || !post.body ||
	    !post.content_type)
		return sbx_fail(err, "login_inside", "a login cannot be made or changed in here");
	if (issuer_post(&self->grant.issuer, &post, &reply, err) < 0 ||
	    issuer_read_tokens(reply, &login->tokens, err) < 0)
		return -1;

	SBX_AUTO_JSON jv disguised = disguise(reply);

	sbx_json_print(&text, disguised, SBX_JSON_COMPACT);
	login->reply = sbx_buffer_take(&text);
	login->placeholder = sbx_json_text(disguised, "access_token");
	login->client_id = sbx_strdup(request->client_id);
	login->user_agent = sbx_strdup(request->user_agent);
	return save(self, err);
}

static void answer(struct keeper *self, const char *line, struct sbx_buffer *out)
{
	SBX_AUTO(sbx_token_request) request = { 0 };
	const struct sbx_login *login = &self->login;
	struct sbx_error err;

	if (sbx_shape_parse(&sbx_token_request_shape, line, strlen(line), &request, &err) < 0 ||
	    (request.verb == SBX_TOKEN_EXCHANGE ? exchange(self, &request, &err)
	                                        : freshen(self, request.verb, &err)) < 0) {
		if (!*err.hint && self->grant.remedy && !sbx_equal(err.code, "unreachable"))
			sbx_hint(&err, "%s", self->grant.remedy);
		sbx_stage_print_error(&err, out);
		return;
	}
	sbx_shape_print(
		&sbx_token_shape,
		&(struct sbx_token){ login->tokens.access, login->placeholder, login->reply }, out);
}

static int run(SBX_UNUSED const void *request, SBX_UNUSED void *reply, struct sbx_error *err)
{
	static struct keeper self;
	SBX_AUTO(sbx_lines) lines = { STDIN_FILENO };
	const char *line;
	int more = sbx_lines_wait(&lines, &line, err);

	/* A core dump would put the tokens on the disk. */
	prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
	if (more > 0 && sbx_shape_parse(&sbx_grant_shape, line, strlen(line), &self.grant, err) < 0)
		return -1;
	if (more >= 0 && (!self.grant.file || !self.grant.issuer.token_url))
		return sbx_fail(err, "usage", "sbx-tokend needs a grant on stdin; see its manual");
	while (more > 0 && (more = sbx_lines_wait(&lines, &line, err)) > 0) {
		SBX_AUTO(sbx_buffer) out = { 0 };

		answer(&self, line, &out);
		if (sbx_write_all(STDOUT_FILENO, out.data, out.length) < 0)
			return sbx_fail_errno(err, "answer");
	}
	return more;
}

int main(int argc, char **argv)
{
	static const struct sbx_verb verbs[] = { { &sbx_token_serve, run }, { 0 } };

	return sbx_stage_main(argc, argv, verbs);
}
