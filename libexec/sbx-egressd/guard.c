#include "guard.h"

#include "base/text.h"
#include "foreign.h"
#include "http/url.h"
#include "query.h"
#include "remedy.h"

#include <ctype.h>

/* With these a server acts on another method or path than that of the request line. */
static const char *const method_fields[] = { "x-http-method-override", "x-http-method",
	                                     "x-method-override", NULL };
static const char *const path_fields[] = { "x-original-url", "x-rewrite-url", NULL };
#define METHOD_PARAMETER "_method"
#define MAX_OVERRIDES 4

/* Behind CGI, an underscore is as good as a dash. */
static bool is_among(const char *const *names, const char *field)
{
	SBX_AUTO_FREE char *name = sbx_strdup(field);

	for (char *at = name; *at; at++)
		*at = (char)(*at == '_' ? '-' : tolower((uint8_t)*at));
	return sbx_text_index(names, name) >= 0;
}

static void add_methods(struct sbx_strings *methods, const char *list)
{
	for (size_t length; *(list += strspn(list, " \t,+")); list += length) {
		length = strcspn(list, " \t,+");
		*SBX_PUSH(methods) = sbx_strndup(list, length);
	}
}

static void list_meanings(const struct request *request, struct sbx_strings *methods,
                          struct sbx_strings *paths)
{
	SBX_AUTO(query) query = { 0 };

	sbx_strings_add(methods, request->head.method);
	sbx_strings_add(paths, request->path);
	if (sbx_http_lists(&request->head, "Upgrade", "websocket"))
		sbx_strings_add(methods, SBX_WEBSOCKET);
	SBX_EACH(field, &request->head.fields) {
		if (is_among(method_fields, field->name))
			add_methods(methods, field->value);
		if (is_among(path_fields, field->name))
			sbx_strings_add(paths, field->value);
	}
	query_parse(request->path, &query);
	SBX_EACH(parameter, &query)
		if (sbx_http_same(parameter->name, METHOD_PARAMETER))
			add_methods(methods, parameter->value);
}

/* A method that no rule can name is covered only by all of them. */
static int offer_exception(const struct settings *settings, const char *method,
                           const struct sbx_destination *to, struct sbx_error *err)
{
	SBX_AUTO_FREE char *rule =
		sbx_format("%s %s", sbx_method_is_known(method) ? method : SBX_ANY, to->host);

	return remedy_unblock(settings, "requests.allow", "--request", rule, NULL, err);
}

/* The path stays out of the message, and so out of the log: it may hold anything. */
static int refuse(const struct settings *settings, const struct sbx_decision *decision,
                  const char *method, const struct sbx_destination *to, struct sbx_error *err)
{
	SBX_AUTO_FREE char *reason = sbx_decision_reason(decision);

	sbx_fail(err, decision->code, "%.10s is refused: %s", method, reason);
	if (!sbx_equal(decision->key, "requests.block"))
		return offer_exception(settings, method, to, err);
	return remedy_unblock(settings, "requests.unblocked", "--rule", decision->rule, NULL, err);
}

static int check_rules(const struct settings *settings, const struct request *request,
                       const struct sbx_destination *to, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) methods = { 0 };
	SBX_AUTO(sbx_strings) paths = { 0 };

	if (!sbx_request_rules_cover(settings->requests, to))
		return 0;
	list_meanings(request, &methods, &paths);
	if (methods.count > MAX_OVERRIDES || paths.count > MAX_OVERRIDES)
		return sbx_fail(err, "malformed", "it names too many methods or paths");
	SBX_EACH(method, &methods) {
		SBX_EACH(path, &paths) {
			struct sbx_decision decision =
				sbx_decide_request(settings->requests, to, *method, *path);

			if (!decision.allowed)
				return refuse(settings, &decision, *method, to, err);
		}
	}
	return 0;
}

/* All of the head that the sandbox chose, before any placeholder is swapped. */
static void print_head(const struct request *request, struct sbx_buffer *out)
{
	sbx_buffer_addf(out, "%s %s\n", request->head.method, request->path);
	SBX_EACH(field, &request->head.fields)
		sbx_buffer_addf(out, "%s: %s\n", field->name, field->value);
}

static int search_head(const struct search *search, const struct sbx_buffer *head,
                       struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) decoded = { 0 };

	if (!search->leaks)
		return 0;
	if (strchr(head->data, '%'))
		sbx_url_decode(head->data, head->length, &decoded);
	if (search_bytes(search, head->data, head->length, 0, err) < 0)
		return -1;
	return search_bytes(search, decoded.data, decoded.length, 0, err);
}

static bool takes_only_own_login(const struct settings *settings, const struct sbx_destination *to)
{
	const struct sbx_policy *policy = &settings->config.policy;

	return !policy->requests.foreign_tokens &&
	       secrets_bind_host(&settings->secrets, to->host) &&
	       !sbx_strings_has(&policy->requests.foreign_token_hosts, to->host);
}

static int check_login(const struct settings *settings, const struct request *request,
                       const struct sbx_destination *to, struct sbx_error *err)
{
	if (foreign_check(request, to, err) == 0)
		return 0;
	return remedy_unblock(settings, "requests.foreign_token_hosts", "--foreign-tokens", NULL,
	                      to->host, err);
}

int guard_request(const struct settings *settings, struct connection *connection,
                  struct request *request, struct sbx_error *err)
{
	const struct sbx_destination *to = &connection->route.to;
	bool wants_own_login = takes_only_own_login(settings, to);
	SBX_AUTO(sbx_buffer) head = { 0 };

	if (wants_own_login)
		foreign_drop_cookies(request);
	print_head(request, &head);
	/* This comes first, because the other refusals quote the request. */
	if (search_head(request->search, &head, err) < 0 ||
	    check_rules(settings, request, to, err) < 0 ||
	    (wants_own_login && check_login(settings, request, to, err) < 0) ||
	    uploads_open(&connection->meter, &connection->route, err) < 0)
		return -1;
	return uploads_charge(&connection->meter, head.length, err);
}

int guard_tunnel(const struct sbx_destination *to, struct sbx_error *err)
{
	HOLD_SETTINGS(settings);

	if (!sbx_request_rules_cover(settings->requests, to))
		return 0;
	sbx_fail(err, "uninspectable",
	         "%s has request rules, so only HTTP that we can read may go there", to->host);

	SBX_AUTO_FREE char *destination = sbx_destination_format(to);

	return remedy_unblock(settings, "requests.exempt", "--exempt", NULL, destination, err);
}
