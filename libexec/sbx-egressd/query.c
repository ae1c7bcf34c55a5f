#include "query.h"

#include "http/url.h"

/* Some servers part parameters at a semicolon too. */
#define SEPARATORS "&;"

static char *decoded(const char *text, size_t length)
{
	struct sbx_buffer out = { 0 };

	sbx_url_decode(text, length, &out);
	return sbx_buffer_take(&out);
}

void query_parse(const char *target, struct query *query)
{
	size_t length;

	for (const char *at = strchrnul(target, '?'); *at++; at += length) {
		size_t name_length = strcspn(at, SEPARATORS "=");

		length = strcspn(at, SEPARATORS);
		if (name_length < length)
			*SBX_PUSH(query) = (struct parameter){
				decoded(at, name_length),
				decoded(at + name_length + 1, length - name_length - 1),
			};
	}
}

void query_release(struct query *query)
{
	SBX_EACH(parameter, query) {
		free(parameter->name);
		free(parameter->value);
	}
	free(query->items);
	*query = (struct query){ 0 };
}
