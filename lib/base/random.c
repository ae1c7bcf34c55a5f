#include "base/random.h"

char *sbx_random_hex(size_t digits)
{
	char *text = sbx_alloc(digits + 1);

	if (getentropy(text, digits) < 0)
		sbx_bug("the kernel gives no random bytes");
	for (size_t i = 0; i < digits; i++)
		text[i] = "0123456789abcdef"[text[i] & 15];
	return text;
}
