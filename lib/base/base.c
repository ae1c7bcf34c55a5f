#include "base/base.h"

void sbx_bug(const char *what)
{
	fprintf(stderr, "%s: internal error: %s\n", program_invocation_short_name, what);
	abort();
}

static void *allocated(void *memory)
{
	if (!memory)
		sbx_bug("out of memory");
	return memory;
}

void *sbx_alloc(size_t bytes)
{
	return allocated(calloc(1, SBX_MAX(bytes, 1)));
}

void *sbx_resize(void *memory, size_t count, size_t item_bytes)
{
	return allocated(reallocarray(memory, SBX_MAX(count, 1), item_bytes));
}

char *sbx_strdup(const char *text)
{
	return text ? allocated(strdup(text)) : NULL;
}

char *sbx_strndup(const char *text, size_t length)
{
	return allocated(strndup(text, length));
}

char *sbx_vformat(const char *format, va_list arguments)
{
	char *text;

	return allocated(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *sbx_format(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *text = sbx_vformat(format, arguments);
	va_end(arguments);
	return text;
}

void sbx_replace(char **owner, char *text)
{
	free(*owner);
	*owner = text;
}

void sbx_free_at(void *pointer_variable)
{
	void *memory;

	memcpy(&memory, pointer_variable, sizeof(memory));
	free(memory);
	memset(pointer_variable, 0, sizeof(memory));
}

void sbx_close(int *fd)
{
	int saved = errno;

	if (*fd >= 0)
		close(sbx_take_fd(fd));
	errno = saved;
}
