/* Telling git inside to sign with the user's key, which it knows by its public half. */
#include "base/file.h"
#include "base/path.h"
#include "parts.h"

#define KEY_FILE_MAX_BYTES (64 * SBX_KIB)
#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

/* Nothing else of a file gets in, so a private key that is named by mistake stays out. */
static char *parse_public_key(const char *text)
{
	size_t type_length = strspn(text, ALPHANUMERIC "-@.");
	const char *blob = text + type_length + strspn(text + type_length, " \t");

	if ((!sbx_after(text, "ssh-") && !sbx_after(text, "ecdsa-") && !sbx_after(text, "sk-")) ||
	    !sbx_after(blob, "AAAA"))
		return NULL;
	return sbx_format("%.*s %.*s", (int)type_length, text,
	                  (int)strspn(blob, ALPHANUMERIC "+/="), blob);
}

char *public_key_of(const char *path)
{
	SBX_AUTO_FREE char *public =
		sbx_format("%s%s", path, sbx_equal(strrchr(path, '.'), ".pub") ? "" : ".pub");
	SBX_AUTO(sbx_buffer) text = { 0 };
	struct sbx_error ignored;

	if (sbx_file_read(AT_FDCWD, public, KEY_FILE_MAX_BYTES, &text, &ignored) < 0 ||
	    !text.length)
		return NULL;
	return parse_public_key(text.data);
}

/* NULL if it is not set. The caller frees it. */
static char *setting(const struct sbx_git *git, const char *key)
{
	SBX_AUTO(sbx_buffer) value = { 0 };
	struct sbx_error ignored;

	if (SBX_GIT(git, NULL, &value, &ignored, "config", "--null", "--type=path", "--get", key))
		return NULL;
	return sbx_buffer_take(&value);
}

static char *signing_key(const struct sbx_git *git, const char *written)
{
	SBX_AUTO_FREE char *path = sbx_path_join(*written == '/' ? "" : git->worktree, written);

	return parse_public_key(sbx_after(written, "key::") ?: written) ?: public_key_of(path);
}

void share_signing(const struct sbx_git *git, struct sbx_ssh_setup *setup)
{
	SBX_AUTO_FREE char *format = setting(git, "gpg.format");

	if (!sbx_equal(format, "ssh"))
		return;

	SBX_AUTO_FREE char *written = setting(git, "user.signingkey");
	SBX_AUTO_FREE char *key = written ? signing_key(git, written) : NULL;
	SBX_AUTO_FREE char *choice =
		key ? sbx_format("[user]\n\tsigningkey = key::%s", key)
		    : sbx_strdup("[gpg \"ssh\"]\n\tdefaultKeyCommand = ssh-add -L");

	if (written && !key)
		sbx_strings_add(
			&setup->notices,
			"nothing can be signed: user.signingkey is no public key, and has no "
			".pub file beside it");
	else
		sbx_mounts_add(&setup->mounts, SBX_MOUNT_TEXT, SBX_SSH_SIGNING_CONFIG, NULL)->text =
			sbx_format("[gpg]\n\tformat = ssh\n%s\n", choice);
}
