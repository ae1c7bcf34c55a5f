/* A harness is an agent's CLI, described by a YAML file. No harness is named in C. */
#pragma once

#include "bring/section.h"
#include "harness/hooks.h"
#include "login/key.h"

enum sbx_harness_when {
	SBX_WHEN_ALWAYS,
	SBX_WHEN_KEYED, /* there is a model key */
	SBX_WHEN_SAFE,  /* the agent keeps its own prompts */
};

struct sbx_harness_file {
	char *path; /* absolute and read-only, or below "~/" and written once for the agent to
	               change */
	char *text;
	enum sbx_harness_when when;
	char *llm; /* only with this provider */
};
SBX_SHAPED(sbx_harness_file)

struct sbx_harness_args {
	struct sbx_strings start;       /* come before all else */
	struct sbx_strings yolo;        /* skip the agent's own prompts */
	struct sbx_strings safe;        /* keep them */
	struct sbx_strings unsafe;      /* each "FLAG" or "FLAG VALUE"; a safe run drops them */
	struct sbx_strings unhooked;    /* the same; they turn hooks off, so every run does */
	struct sbx_strings interactive; /* come first unless the user names a command */
	struct sbx_strings headless;    /* come first when there is a prompt */
	struct sbx_strings prompt;      /* come just before its text, joined to it by a last "=" */
	struct sbx_strings headless_marks; /* any of these means that there is no terminal UI */
	struct sbx_strings resume;         /* continue the last conversation */
	struct sbx_strings switches;       /* options that take no value */
	struct sbx_strings transient;   /* options that are not remembered for the next session */
	struct sbx_strings on_host;     /* start no agent, so a shell wrapper runs them outside */
	char *model, *provider, *agent; /* the options that choose these */
	bool headless_never_asks;       /* and so takes no `yolo`, and cannot be safe */
};
SBX_SHAPED(sbx_harness_args)

/* How the agent logs in to a subscription. */
struct sbx_harness_login {
	char *llm;                /* the provider that this counts as */
	char *title;              /* of the subscription */
	struct sbx_strings args;  /* that make the agent log in and exit; none if it cannot */
	struct sbx_strings pages; /* the hosts that it may send the browser to */
	struct sbx_strings files; /* below the home, where it keeps the result */
	char *api_url;
	struct sbx_issuer issuer;
};
SBX_SHAPED(sbx_harness_login)

/* What makes the agent take its replies from the scripted model at "{{url}}". */
struct sbx_harness_check {
	struct sbx_strings env, args;
};
SBX_SHAPED(sbx_harness_check)

struct sbx_harness {
	int64_t version;
	char *name;
	struct sbx_strings aliases;
	char *title;
	char *command;
	char *install;
	char *install_pinned; /* installs the release {{version}} in an image */
	char *verified;       /* the version of the agent that our tests run */
	char *login_hint;
	char *api_url;
	char *api_url_variable; /* the host's variable that names another API, such as a gateway */
	struct sbx_strings hosts; /* the provider's own, for the API and for logging in */
	struct sbx_keys keys;
	struct sbx_strings
		providers; /* of the keyring, whose keys follow `keys` once it is loaded */
	struct sbx_harness_login login;
	struct sbx_harness_args args;
	struct sbx_bring_section bring;
	struct sbx_strings env;
	struct {
		SBX_LIST(struct sbx_harness_file);
	} files;
	struct sbx_harness_hooks hooks;
	struct sbx_harness_check check;
};
SBX_SHAPED(sbx_harness)

/* How the name of the sandbox in which a harness is checked starts. */
#define SBX_CHECK_SANDBOX_PREFIX "harness-check-"

static inline bool sbx_harness_has_check(const struct sbx_harness *harness)
{
	return harness->hooks.tier && (harness->check.env.count || harness->check.args.count);
}

/* Finds it by name or alias, among the user's harnesses and then ours. */
SBX_MUST_CHECK int sbx_harness_load(const char *name, struct sbx_harness *harness,
                                    struct sbx_error *err);

struct sbx_harnesses {
	SBX_LIST(struct sbx_harness);
};

/* Adds those that we ship, as their files have them. */
SBX_MUST_CHECK int sbx_harness_load_ours(struct sbx_harnesses *harnesses, struct sbx_error *err);
void sbx_harnesses_release(struct sbx_harnesses *harnesses);
/* Returns 1 with the harness of ours whose agent `program` is, by its name; 0 if none; or -1. */
SBX_MUST_CHECK int sbx_harness_find_ours(const char *program, struct sbx_harness *harness,
                                         struct sbx_error *err);
/* Adds the name of every harness, sorted. */
SBX_MUST_CHECK int sbx_harness_list(struct sbx_strings *names, struct sbx_error *err);
/* Fails, with the command that installs it, if the agent is not in `search_path`. */
SBX_MUST_CHECK int sbx_harness_check_installed(const struct sbx_harness *harness,
                                               const char *search_path, struct sbx_error *err);
/* From how the agent is installed, with nothing of it run; NULL if that does not tell. */
SBX_MUST_CHECK char *sbx_harness_version(const struct sbx_harness *harness);
