/* A reply is a line with its status and the lengths of its two texts, and then those texts. */
#include "wire/hook.h"

#define MAGIC "verdict "

void sbx_hook_reply_pack(const struct sbx_hook_reply *reply, struct sbx_buffer *packed)
{
	const char *out = reply->out ?: "", *err = reply->err ?: "";

	sbx_buffer_addf(packed, MAGIC "%d %zu %zu\n%s\n%s\n", (int)reply->status, strlen(out),
	                strlen(err), out, err);
}

/* Reads digits and the byte that must follow them. After a failure *at is NULL. */
static size_t take_number(char **at, char follower)
{
	size_t digits = *at ? strspn(*at, "0123456789") : 0;
	size_t number = digits ? strtoul(*at, NULL, 10) : 0;

	*at = digits && digits < 8 && (*at)[digits] == follower ? *at + digits + 1 : NULL;
	return number;
}

bool sbx_hook_reply_unpack(char *text, struct sbx_hook_reply *reply)
{
	char *at = (char *)sbx_after(text, MAGIC);
	size_t status = take_number(&at, ' ');
	size_t out_bytes = take_number(&at, ' ');
	size_t err_bytes = take_number(&at, '\n');

	if (!at || status > UINT8_MAX || strlen(at) != out_bytes + 1 + err_bytes + 1)
		return false;
	*reply = (struct sbx_hook_reply){ at, at + out_bytes + 1, (int64_t)status };
	reply->out[out_bytes] = reply->err[err_bytes] = '\0';
	return true;
}
