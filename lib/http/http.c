#include "http/http.h"

#include "base/text.h"

#include <ctype.h>

#define DIGITS "0123456789"
#define TOKEN DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ!#$%&'*+-.^_`|~"
#define BLANK " \t"
#define BODY_MAX_BYTES (INT64_C(1) << 52)

#define malformed(err, what) sbx_fail(err, "malformed", "malformed HTTP: %s", what)

size_t sbx_http_head_length(const char *bytes, size_t length, size_t searched)
{
	for (size_t i = SBX_MAX(searched, 1); i < length; i++)
		if (bytes[i] == '\n' && (bytes[i - 1] == '\n' ||
		                         (i > 1 && bytes[i - 1] == '\r' && bytes[i - 2] == '\n')))
			return i + 1;
	return 0;
}

static bool is_token(const char *text)
{
	return *text && !text[strspn(text, TOKEN)];
}

static bool is_control(unsigned char byte)
{
	return (byte < ' ' && byte != '\t') || byte == 0x7f;
}

static int check_bytes(const char *bytes, size_t length, struct sbx_error *err)
{
	if (length > SBX_HTTP_HEAD_MAX_BYTES)
		return sbx_fail(err, "too_large", "the HTTP headers are larger than %zu KiB",
		                SBX_HTTP_HEAD_MAX_BYTES / SBX_KIB);
	for (size_t i = 0; i < length; i++) {
		if (bytes[i] == '\r' && i + 1 < length && bytes[i + 1] == '\n')
			i++;
		else if (is_control(bytes[i]))
			return malformed(
				err, "a control character, or a line that does not end in CRLF");
	}
	return 0;
}

/* Cuts the next line off *rest. Past the last one, it is empty. */
static char *next_line(char **rest)
{
	char *line = *rest, *end = strchrnul(line, '\r');

	*rest = *end ? end + 2 : end;
	*end = '\0';
	return line;
}

static char *trim(char *text)
{
	char *end = strchr(text, '\0');

	while (end > text && strchr(BLANK, end[-1]))
		*--end = '\0';
	return text + strspn(text, BLANK);
}

static bool says_how_to_read(const char *name)
{
	return sbx_http_same(name, "Content-Length") || sbx_http_same(name, "Content-Encoding") ||
	       sbx_http_same(name, "Transfer-Encoding");
}

/*
 * A proxy drops the blanks before a colon in a reply (RFC 9112, 5.1). But libcurl overlooks such a
 * field, and would read the body otherwise than we announce it.
 */
static bool mend_name(char *name)
{
	return trim(name) == name && is_token(name) && !says_how_to_read(name);
}

enum direction {
	REQUEST,
	REPLY
};

/* Returns the first line, or NULL. */
static char *split(const char *bytes, size_t length, enum direction direction,
                   struct sbx_http_head *head, struct sbx_error *err)
{
	if (check_bytes(bytes, length, err) < 0)
		return NULL;
	head->text = sbx_strndup(bytes, length);

	char *rest = head->text, *first = next_line(&rest);

	for (char *line; *(line = next_line(&rest));) {
		char *name = strsep(&line, ":");

		if (!line || !(is_token(name) || (direction == REPLY && mend_name(name)))) {
			malformed(err, "a header has no valid name");
			return NULL;
		}
		if (head->fields.count == SBX_HTTP_MAX_FIELDS) {
			sbx_fail(err, "too_large", "more than %d HTTP headers",
			         SBX_HTTP_MAX_FIELDS);
			return NULL;
		}
		*SBX_PUSH(&head->fields) = (struct sbx_http_field){ name, trim(line) };
	}
	return first;
}

static size_t count_fields(const struct sbx_http_head *head, const char *name)
{
	size_t count = 0;

	SBX_EACH(field, &head->fields)
		count += sbx_http_same(field->name, name);
	return count;
}

/* Repeats that agree are harmless. */
static bool is_ambiguous(const struct sbx_http_head *head, const char *name)
{
	const char *first = sbx_http_value(head, name);

	SBX_EACH(field, &head->fields)
		if (sbx_http_same(field->name, name) && !sbx_equal(field->value, first))
			return true;
	return false;
}

int sbx_http_parse_request(const char *bytes, size_t length, struct sbx_http_head *head,
                           struct sbx_error *err)
{
	char *line = split(bytes, length, REQUEST, head, err);

	if (!line)
		return -1;
	head->method = strsep(&line, " ");
	head->target = strsep(&line, " ");
	head->is_1_0 = sbx_equal(line, "HTTP/1.0");
	if (!head->is_1_0 && !sbx_equal(line, "HTTP/1.1"))
		return malformed(err, "the request is not in version 1.0 or 1.1");
	if (!is_token(head->method) || !*head->target || strpbrk(head->target, "\t#"))
		return malformed(err, "the method or the target is not valid");
	if (count_fields(head, "Host") > 1)
		return malformed(err, "more than one Host header");
	return 0;
}

int sbx_http_parse_reply(const char *bytes, size_t length, struct sbx_http_head *head,
                         struct sbx_error *err)
{
	char *line = split(bytes, length, REPLY, head, err);
	int64_t status;

	if (!line)
		return -1;

	const char *version = strsep(&line, " "), *code = strsep(&line, " ");

	if (!sbx_after(version, "HTTP/") || !code || !sbx_text_to_int(code, 100, 999, &status))
		return malformed(err, "the reply has no status");
	head->status = (int)status;
	head->reason = line ?: "";
	return 0;
}

void sbx_http_head_release(struct sbx_http_head *head)
{
	free(head->text);
	free(head->fields.items);
	*head = (struct sbx_http_head){ 0 };
}

bool sbx_http_same(const char *a, const char *b)
{
	return a && b && strcasecmp(a, b) == 0;
}

const char *sbx_http_value(const struct sbx_http_head *head, const char *name)
{
	SBX_EACH(field, &head->fields)
		if (sbx_http_same(field->name, name))
			return field->value;
	return NULL;
}

static bool has_token(const char *list, const char *token)
{
	size_t wanted = strlen(token);

	for (size_t length; *(list += strspn(list, BLANK ",")); list += length) {
		length = strcspn(list, BLANK ",");
		if (length == wanted && strncasecmp(list, token, length) == 0)
			return true;
	}
	return false;
}

bool sbx_http_lists(const struct sbx_http_head *head, const char *name, const char *token)
{
	SBX_EACH(field, &head->fields)
		if (sbx_http_same(field->name, name) && has_token(field->value, token))
			return true;
	return false;
}

bool sbx_http_is_local(const struct sbx_http_head *head, const char *name)
{
	static const char *const always[] = {
		"Connection",          "Content-Length",   "Keep-Alive", "Proxy-Authenticate",
		"Proxy-Authorization", "Proxy-Connection", "TE",         "Trailer",
		"Transfer-Encoding",   "Upgrade",
	};

	for (size_t i = 0; i < SBX_COUNT(always); i++)
		if (sbx_http_same(name, always[i]))
			return true;
	return sbx_http_lists(head, "Connection", name);
}

int sbx_http_body_start(const struct sbx_http_head *head, struct sbx_http_body *body,
                        struct sbx_error *err)
{
	const char *size = sbx_http_value(head, "Content-Length");
	const char *coding = sbx_http_value(head, "Transfer-Encoding");

	*body = (struct sbx_http_body){ 0 };
	if ((size && coding) || (coding && head->is_1_0) || is_ambiguous(head, "Content-Length") ||
	    is_ambiguous(head, "Transfer-Encoding"))
		return malformed(err, "the length of the body is ambiguous");
	if (coding && !sbx_http_same(coding, "chunked"))
		return malformed(err, "a Transfer-Encoding other than chunked");
	if (size && (size[strspn(size, DIGITS)] ||
	             !sbx_text_to_int(size, 0, BODY_MAX_BYTES, &body->left_bytes)))
		return malformed(err, "Content-Length is not a number");
	if (coding) {
		body->framing = SBX_HTTP_CHUNKED;
		body->state = SBX_HTTP_BODY_SIZE_START;
	} else if (size) {
		body->framing = SBX_HTTP_SIZED;
		body->state = body->left_bytes ? SBX_HTTP_BODY_DATA : SBX_HTTP_BODY_DONE;
	}
	return 0;
}

static bool end_line(struct sbx_http_body *body)
{
	switch (body->state) {
	case SBX_HTTP_BODY_DATA_END:
		body->state = SBX_HTTP_BODY_SIZE_START;
		return true;
	case SBX_HTTP_BODY_SIZE:
	case SBX_HTTP_BODY_EXTENSION:
		body->state = body->left_bytes ? SBX_HTTP_BODY_DATA : SBX_HTTP_BODY_TRAILER_START;
		return true;
	case SBX_HTTP_BODY_TRAILER:
		body->state = SBX_HTTP_BODY_TRAILER_START;
		return true;
	case SBX_HTTP_BODY_TRAILER_START:
		body->state = SBX_HTTP_BODY_DONE;
		return true;
	default:
		return false;
	}
}

/* Blanks may come between a chunk's size and its extensions. */
static bool end_size(struct sbx_http_body *body, unsigned char byte)
{
	body->state = byte == ';' ? SBX_HTTP_BODY_EXTENSION : SBX_HTTP_BODY_SIZE_END;
	return byte == ';' || isblank(byte);
}

static bool add_to_size(struct sbx_http_body *body, unsigned char byte)
{
	if (!isxdigit(byte))
		return body->state == SBX_HTTP_BODY_SIZE && end_size(body, byte);
	if (body->left_bytes > BODY_MAX_BYTES)
		return false;
	body->left_bytes *= 16;
	body->left_bytes += isdigit(byte) ? byte - '0' : tolower(byte) - 'a' + 10;
	body->state = SBX_HTTP_BODY_SIZE;
	return true;
}

static bool add_framing(struct sbx_http_body *body, unsigned char byte)
{
	bool after_cr = body->after_cr;

	body->after_cr = byte == '\r';
	if (after_cr)
		return byte == '\n' && end_line(body);
	if (is_control(byte))
		return byte == '\r';
	if (body->state == SBX_HTTP_BODY_SIZE_START || body->state == SBX_HTTP_BODY_SIZE)
		return add_to_size(body, byte);
	if (body->state == SBX_HTTP_BODY_SIZE_END)
		return end_size(body, byte);
	if (body->state == SBX_HTTP_BODY_TRAILER_START)
		body->state = SBX_HTTP_BODY_TRAILER;
	return body->state != SBX_HTTP_BODY_DATA_END;
}

static size_t add_data(struct sbx_http_body *body, const char *bytes, size_t available,
                       struct sbx_buffer *out)
{
	size_t length = SBX_MIN(available, (size_t)body->left_bytes);

	sbx_buffer_add(out, bytes, length);
	body->left_bytes -= (int64_t)length;
	body->framing_bytes = 0;
	if (body->left_bytes == 0)
		body->state = body->framing == SBX_HTTP_CHUNKED ? SBX_HTTP_BODY_DATA_END
		                                                : SBX_HTTP_BODY_DONE;
	return length;
}

int sbx_http_body_move(struct sbx_http_body *body, struct sbx_buffer *in, struct sbx_buffer *out,
                       struct sbx_error *err)
{
	size_t used = 0;

	while (used < in->length && body->state != SBX_HTTP_BODY_DONE) {
		if (body->state == SBX_HTTP_BODY_DATA)
			used += add_data(body, in->data + used, in->length - used, out);
		else if (!add_framing(body, in->data[used++]) ||
		         ++body->framing_bytes > SBX_HTTP_HEAD_MAX_BYTES)
			return malformed(err, "a chunk of the body is not framed as one");
	}
	sbx_buffer_consume(in, used);
	return 0;
}
