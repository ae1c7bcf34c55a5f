#include "grant.h"

#include "base/random.h"
#include "base/text.h"
#include "body.h"
#include "http/url.h"
#include "keeper.h"
#include "query.h"

#define BODY_MAX_BYTES (64 * SBX_KIB)
#define UNGUESSABLE_DIGITS 32

/* From a JSON object or a form; NULL if it is not there. */
static char *parameter(const struct sbx_buffer *body, const char *name)
{
	SBX_AUTO_JSON jv object = jv_invalid();
	SBX_AUTO(query) form = { 0 };
	struct sbx_error ignored;

	if (sbx_json_parse(body->data, body->length, &object, &ignored) == 0)
		return sbx_json_text(object, name);

	SBX_AUTO_FREE char *spaced = sbx_text_replace(body->data, "+", " ");
	SBX_AUTO_FREE char *as_query = sbx_format("?%s", spaced);

	query_parse(as_query, &form);
	SBX_EACH(pair, &form)
		if (sbx_equal(pair->name, name))
			return sbx_strdup(pair->value);
	return NULL;
}

static int send_document(struct reply *reply, const char *document, struct sbx_error *err)
{
	SBX_AUTO_FREE char *text = sbx_format(
		"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %zu\r\n\r\n",
		strlen(document));
	SBX_AUTO(sbx_http_head) head = { 0 };

	if (sbx_http_parse_reply(text, strlen(text), &head, err) < 0 ||
	    reply_begin(reply, &head, err) < 0)
		return -1;
	sbx_buffer_add_text(&reply->body, document);
	return reply_flush(reply, SCRUB_LAST) < 0 ? fail_abandoned(err) : 1;
}

static int refuse_trade(struct sbx_error *err)
{
	return sbx_fail(err, "login_inside", "a login cannot be traded for another token");
}

/* The issuer's replies hold real tokens, so the agent never speaks to it itself. */
static int play_issuer(struct request *request, struct reply *reply, struct sbx_error *err)
{
	SBX_AUTO(body) body = { 0 };

	if (body_open(&body, request, &reply->connection->client, err) < 0 ||
	    body_hold_all(&body, BODY_MAX_BYTES, err) < 0)
		return -1;

	SBX_AUTO_FREE char *type = parameter(&body.held, "grant_type");
	SBX_AUTO_FREE char *client_id = parameter(&body.held, "client_id");
	struct sbx_token_request wish = { SBX_TOKEN_RENEW };
	SBX_AUTO(sbx_token) token = { 0 };

	if (sbx_equal(type, "authorization_code"))
		wish = (struct sbx_token_request){
			SBX_TOKEN_EXCHANGE,
			body.held.data,
			(char *)sbx_http_value(&request->head, "Content-Type"),
			(char *)sbx_http_value(&request->head, "User-Agent"),
			client_id,
		};
	else if (!sbx_equal(type, "refresh_token"))
		return refuse_trade(err);
	return keeper_ask(&wish, &token, err) < 0 ? -1 : send_document(reply, token.reply, err);
}

static bool is_for_issuer(const struct sbx_grant *grant, const struct sbx_destination *to,
                          const char *path)
{
	SBX_AUTO_FREE char *url =
		sbx_format("https://%s%.*s", to->host, (int)strcspn(path, "?"), path);

	return grant->kind != SBX_GRANT_KEY_FILE && sbx_equal(url, grant->issuer.token_url);
}

/* By words, which no spelling of slashes can hide. A path that is unclear could hold any. */
static int check_path(const struct sbx_issuer *issuer, const char *target, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_url_path(target, SBX_URL_SPLITS_ESCAPES);

	SBX_EACH(word, &issuer->forbidden)
		if (!path || strcasestr(path, *word))
			return sbx_fail(err, "login_inside",
			                "a sandbox cannot make or revoke the user's credentials");
	return 0;
}

static bool carries(const struct request *request, const char *placeholder)
{
	SBX_EACH(field, &request->head.fields)
		if (strstr(field->value, placeholder))
			return true;
	return strstr(request->path, placeholder);
}

/* What is wrong with a credential was reported when the settings were loaded. */
static void add_usable(struct secrets *secrets, const struct sbx_credential *credential)
{
	struct sbx_error ignored;
	SBX_UNUSED int added = credential->value ? secrets_add(secrets, credential, &ignored) : 0;
}

static void lend(const struct sbx_egress_config *config, struct lease *lease,
                 struct request *request)
{
	/* The previous token goes to no host, but may still be valid, and so is scrubbed. */
	lease->previous.name = sbx_strdup(lease->current.name);
	lease->previous.placeholder = sbx_strdup(lease->current.placeholder);
	lease->previous.value = keeper_recall(KEEPSAKE_PREVIOUS_VALUE);
	SBX_EACH(credential, &config->credentials)
		if (!sbx_equal(credential->name, lease->current.name))
			add_usable(&lease->secrets, credential);
	add_usable(&lease->secrets, &lease->current);
	add_usable(&lease->secrets, &lease->previous);
	request->secrets = &lease->secrets;
}

static const struct sbx_credential *find_granted(const struct sbx_egress_config *config)
{
	SBX_EACH(credential, &config->credentials)
		if (sbx_equal(credential->name, config->grant.credential))
			return credential;
	return NULL;
}

/* Asking every time is how a logout, or another sandbox's renewal, takes effect at once. */
static int take_token(struct sbx_credential *current, const struct request *request, bool is_bound,
                      struct sbx_error *err)
{
	SBX_AUTO_FREE char *handed_in = keeper_recall(KEEPSAKE_PLACEHOLDER);
	SBX_AUTO(sbx_token) token = { 0 };

	if (handed_in && carries(request, handed_in))
		sbx_replace(&current->placeholder, SBX_TAKE(handed_in));
	if (is_bound && carries(request, current->placeholder)) {
		if (keeper_ask(&(struct sbx_token_request){ SBX_TOKEN_CURRENT }, &token, err) < 0)
			return -1;
	} else {
		/* The last token is then only scrubbed, and nothing is swapped for it. */
		token.value = keeper_recall(KEEPSAKE_VALUE);
		sbx_replace(&current->placeholder, sbx_random_hex(UNGUESSABLE_DIGITS));
	}
	if (token.value)
		sbx_replace(&current->value, SBX_TAKE(token.value));
	return 0;
}

int grant_attend(const struct sbx_egress_config *config, struct lease *lease,
                 struct request *request, struct reply *reply, struct sbx_error *err)
{
	const struct sbx_credential *granted = keeper_is_running() ? find_granted(config) : NULL;
	const struct sbx_destination *to = &reply->connection->wanted;

	if (!granted || !request_has_secrets(request))
		return 0;

	bool is_bound = secrets_is_placeholder(request->secrets, to, granted->placeholder);

	if (is_bound && is_for_issuer(&config->grant, to, request->path))
		return play_issuer(request, reply, err);
	if (is_bound && check_path(&config->grant.issuer, request->path, err) < 0)
		return -1;
	sbx_shape_copy(&sbx_credential_shape, granted, &lease->current);
	if (take_token(&lease->current, request, is_bound, err) < 0)
		return -1;
	/* An issuer answers to many paths, but at each a trade needs the token as a parameter. */
	if (config->grant.kind != SBX_GRANT_KEY_FILE &&
	    strstr(request->path, lease->current.placeholder))
		return refuse_trade(err);
	lend(config, lease, request);
	return 0;
}

void lease_release(struct lease *lease)
{
	secrets_release(&lease->secrets);
	sbx_credential_release(&lease->current);
	sbx_credential_release(&lease->previous);
}
