#include "engine/engine.h"

#include "base/path.h"

#include <fnmatch.h>

#define OUTPUT_MAX_BYTES (64 * SBX_MIB)

/* An engine's helpers outlive it with its environment, so they get none of the user's keys. */
// clang-format off
static const char *const variables[] = {
	"PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_*", "TZ", "TMPDIR", "XDG_*",
	"DBUS_SESSION_BUS_ADDRESS", "SSH_AUTH_SOCK", "SSL_CERT_*",
	"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy",
	"CONTAINER_HOST", "CONTAINER_CONNECTION", "CONTAINERS_*", "_CONTAINERS_*", "STORAGE_DRIVER",
	"STORAGE_OPTS", "REGISTRY_AUTH_FILE", "BUILDAH_*", "BUILDKIT_*", "DOCKER_HOST", "DOCKER_CONTEXT",
	"DOCKER_CONFIG", "DOCKER_BUILDKIT", "DOCKER_API_VERSION", "DOCKER_CERT_PATH", "DOCKER_TLS*",
	"DOCKER_DEFAULT_PLATFORM", "AWS_PROFILE", "AWS_REGION", "CLOUDSDK_CONFIG",
};
// clang-format on

static void choose_environment(struct sbx_strings *environment)
{
	for (char **entry = environ; *entry; entry++) {
		SBX_AUTO_FREE char *name = sbx_strndup(*entry, strcspn(*entry, "="));

		for (size_t i = 0; i < SBX_COUNT(variables); i++)
			if (fnmatch(variables[i], name, 0) == 0)
				sbx_strings_add(environment, *entry);
	}
}

static char *find(const char *name)
{
	if (strchr(name, '/'))
		return *name == '/' && access(name, X_OK) == 0 ? sbx_strdup(name) : NULL;
	return sbx_program_find(name, getenv("PATH"));
}

char *sbx_engine_find(const char *wanted, struct sbx_error *err)
{
	char *engine = wanted ? find(wanted) : find("podman") ?: find("docker");

	if (engine)
		return engine;
	sbx_fail(err, "not_installed", "cannot find %s, which containers need",
	         wanted ?: "podman or docker");
	sbx_hint(err, "install it, or give --container-engine a name on PATH or an absolute path");
	return NULL;
}

/* Warnings and progress come before the cause, and Docker adds a pointer to its help after it. */
static const char *cause_in(const struct sbx_strings *lines)
{
	for (size_t i = lines->count; i--;)
		if (!strstr(lines->items[i], " --help'"))
			return lines->items[i];
	return "it failed, and did not say why";
}

int sbx_engine_start(struct sbx_child *child, const char *engine, const char *const *words,
                     struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) argv = { 0 };
	SBX_AUTO(sbx_strings) environment = { 0 };

	choose_environment(&environment);
	sbx_strings_add(&argv, engine);
	for (; *words; words++)
		sbx_strings_add(&argv, *words);

	struct sbx_spawn spawn = {
		.program = engine,
		.argv = (const char *const *)argv.items,
		.environment = (const char *const *)environment.items ?: (const char *[]){ NULL },
		.directory = "/",
		.out = SBX_STREAM_PIPE,
		.errors = SBX_STREAM_PIPE,
	};

	return sbx_child_start(child, &spawn, err);
}

int sbx_engine_run(const char *engine, const char *const *words, struct sbx_buffer *out,
                   struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) lines = { 0 };
	SBX_AUTO(sbx_buffer) unwanted = { 0 };
	SBX_AUTO(sbx_buffer) errors = { 0 };
	SBX_AUTO(sbx_child) child = { 0 };

	if (sbx_engine_start(&child, engine, words, err) < 0 ||
	    sbx_child_exchange(&child, NULL, 0, out ?: &unwanted, &errors, OUTPUT_MAX_BYTES, err) <
	            0)
		return -1;
	if (sbx_child_wait(&child) == 0)
		return 0;
	sbx_strings_split(&lines, errors.data, '\n');
	return sbx_fail(err, "engine", "%s: %s", sbx_path_name(engine), cause_in(&lines));
}

void sbx_engine_image_release(struct sbx_engine_image *image)
{
	free(image->id);
	free(image->digest);
}

int sbx_engine_inspect(const char *engine, const char *name, struct sbx_engine_image *image,
                       struct sbx_error *err)
{
	const char *format = "--format={{.Id}} {{.Size}} {{range .RepoDigests}}{{.}} {{end}}";
	SBX_AUTO(sbx_strings) words = { 0 };
	SBX_AUTO(sbx_buffer) text = { 0 };

	if (sbx_engine_run(engine, SBX_WORDS("image", "inspect", format, name), &text, err) < 0)
		return -1;
	if (text.length)
		text.data[strcspn(text.data, "\n")] = '\0';
	sbx_strings_split(&words, text.data, ' ');
	if (words.count < 2)
		return sbx_fail(err, "engine", "%s does not describe %s", engine, name);

	const char *id = words.items[0];

	image->id = sbx_format(SBX_IMAGE_ID_PREFIX "%s", sbx_after(id, SBX_IMAGE_ID_PREFIX) ?: id);
	image->size_bytes = strtoll(words.items[1], NULL, 10);
	image->digest = sbx_strdup(words.items[2]);
	return 0;
}
