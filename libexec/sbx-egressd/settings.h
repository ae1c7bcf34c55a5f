/* The last config line, made ready for use. Settings never change; new ones replace them. */
#pragma once

#include "egress/decide.h"
#include "tls.h"

struct settings {
	struct sbx_egress_config config;
	struct sbx_rules *rules;
	struct secrets secrets;
	SSL_CTX *server; /* NULL without credentials */
	_Atomic unsigned holders;
};

SBX_MUST_CHECK int settings_replace(const char *line, struct sbx_error *err);

/* Declares `name` as the current settings, which last until its scope ends. */
#define HOLD_SETTINGS(name)                                                                        \
	__attribute__((cleanup(settings_drop))) struct settings *(name) = settings_hold()
struct settings *settings_hold(void);
void settings_drop(struct settings **held);

/* sbx_decide(), with a refusal as an error that names the rule and the remedy. */
SBX_MUST_CHECK int settings_check(const struct settings *settings, const struct sbx_destination *to,
                                  const struct in6_addr *answer, struct sbx_error *err);
