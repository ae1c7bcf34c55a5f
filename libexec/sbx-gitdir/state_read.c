#include "state.h"
#include "together.h"

#include <fnmatch.h>

#define REF_FORMAT "--format=%(HEAD)%(refname) %(objectname) %(symref) "
/* To tell this, git reads every working tree's HEAD. */
#define IF_CHECKED_OUT "%(if)%(worktreepath)%(then)checked-out%(end)"

static const struct empty_ids {
	const char *blob, *tree;
} empty_ids[] = {
	{ "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391", "4b825dc642cb6eb9a060e54bf8d69288fbee4904" },
	{ "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813",
	  "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321" },
};

static void add_symbolic(struct state *state, enum part part, const char *key, const char *target)
{
	SBX_AUTO_FREE char *value = sbx_format("ref: %s", target);

	state_add(state, part, key, value);
}

/* For a HEAD that is on no existing branch. */
static int read_head(struct state *state, const struct sbx_git *git, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) line = { 0 };
	int detached = SBX_GIT(git, NULL, &line, err, "symbolic-ref", "--quiet", "HEAD");
	size_t cursor = 0;

	if (detached < 0 ||
	    (detached && SBX_GIT(git, NULL, &line, err, "rev-parse", "--verify", "HEAD") < 0))
		return -1;
	if (detached)
		state_add(state, PART_HEAD, "HEAD", sbx_git_next(&line, &cursor, '\n'));
	else
		add_symbolic(state, PART_HEAD, "HEAD", sbx_git_next(&line, &cursor, '\n'));
	return 0;
}

static int read_stash(struct state *state, const struct sbx_git *git, const char *newest,
                      struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) lines = { 0 };

	if (SBX_GIT(git, NULL, &lines, err, "log", "--walk-reflogs", "--no-show-signature",
	            "--format=%H %gs", "refs/stash", "--") < 0)
		return -1;
	if (lines.length == 0)
		sbx_buffer_addf(&lines, "%s stash\n", newest);
	state_add(state, PART_STASH, "refs/stash", lines.data);
	return 0;
}

static int read_refs(struct state *state, const struct sbx_git *git, const char *format,
                     struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) lines = { 0 };
	const char *stash = NULL, *current = NULL;

	if (SBX_GIT(git, NULL, &lines, err, "for-each-ref", format) < 0)
		return -1;
	SBX_GIT_EACH(line, &lines, '\n') {
		bool is_current = *line++ == '*';
		const char *name = strsep(&line, " "), *id = strsep(&line, " ");
		const char *target = strsep(&line, " ");

		if (!line)
			return sbx_fail(err, "git", "git for-each-ref wrote a short line");
		if (is_current)
			current = name;
		else if (*line)
			sbx_strings_add(&state->elsewhere, name);
		if (sbx_equal(name, "refs/stash"))
			stash = id;
		else if (*target)
			add_symbolic(state, PART_REF, name, target);
		else
			state_add(state, PART_REF, name, id);
	}
	if (current)
		add_symbolic(state, PART_HEAD, "HEAD", current);
	if ((!current && read_head(state, git, err) < 0) ||
	    (stash && read_stash(state, git, stash, err) < 0))
		return -1;
	state_sort(state);
	return 0;
}

int state_read_refs(struct state *state, const struct sbx_git *git, struct sbx_error *err)
{
	return read_refs(state, git, REF_FORMAT, err);
}

void state_read_tracking(struct state *state, const struct config *config)
{
	for (size_t i = config->count; i-- > 0;) {
		const struct setting *setting = &config->items[i];

		/* A URL in place of a remote's name differs inside, where it has no credential. */
		if ((fnmatch("branch.*.remote", setting->key, 0) == 0 ||
		     fnmatch("branch.*.merge", setting->key, 0) == 0) &&
		    !strchr(setting->value, ':'))
			state_add(state, PART_TRACKING, setting->key, setting->value);
	}
	state_sort(state);
}

/* Lists the paths that are really in the index, as keys of *added. */
static int read_added(struct state *added, const struct sbx_git *git, const char *empty_tree,
                      struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) paths = { 0 };

	if (SBX_GIT(git, NULL, &paths, err, "diff-index", "--cached", "--name-only", "-z",
	            "--ita-invisible-in-index", empty_tree, "--") < 0)
		return -1;
	SBX_GIT_EACH(path, &paths, '\0')
		state_add(added, PART_INDEX, path, "");
	state_sort(added);
	return 0;
}

static void add_stage(struct state *state, const char *path, const char *line)
{
	struct entry *last =
		state->entries.count ? &state->entries.items[state->entries.count - 1] : NULL;

	if (last && last->part == PART_INDEX && sbx_equal(last->key, path))
		sbx_replace(&last->value, sbx_format("%.300s\n%s", last->value, line));
	else
		state_add(state, PART_INDEX, path, line);
}

int state_read_index(struct state *state, const struct sbx_git *git, bool sha256,
                     struct sbx_error *err)
{
	const struct empty_ids *empty = &empty_ids[sha256];
	SBX_AUTO(sbx_buffer) lines = { 0 };
	SBX_AUTO(state) added = { 0 };

	if (SBX_GIT(git, NULL, &lines, err, "ls-files", "--stage", "-t", "-z") < 0)
		return -1;
	if (lines.length && memmem(lines.data, lines.length, empty->blob, strlen(empty->blob)) &&
	    read_added(&added, git, empty->tree, err) < 0)
		return -1;
	SBX_GIT_EACH(path, &lines, '\0') {
		const char *line = strsep(&path, "\t");

		if (path && (!strstr(line, empty->blob) || state_get(&added, PART_INDEX, path)))
			add_stage(state, path, line);
	}
	state_sort(state);
	return 0;
}

static char *index_value(const char *mode, const char *id)
{
	return sbx_equal(mode, "000000") ? NULL : sbx_format("H %s %s 0", mode, id);
}

int state_parse_diff(struct sbx_buffer *lines, struct changes *changes, struct sbx_error *err)
{
	size_t cursor = 0;
	char *fields, *path;

	while ((fields = sbx_git_next(lines, &cursor, '\0')) &&
	       (path = sbx_git_next(lines, &cursor, '\0'))) {
		const char *old_mode = strsep(&fields, " ") + 1, *new_mode = strsep(&fields, " ");
		const char *old_id = strsep(&fields, " "), *new_id = strsep(&fields, " ");

		if (!fields)
			return sbx_fail(err, "git", "git wrote a short line");
		*SBX_PUSH(changes) = (struct change){ PART_INDEX, sbx_strdup(path),
			                              index_value(old_mode, old_id),
			                              index_value(new_mode, new_id) };
	}
	return 0;
}

int state_read_staged(struct changes *staged, const struct repo *repo, const struct state *refs,
                      struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) lines = { 0 };

	if (SBX_GIT(&repo->git, NULL, &lines, err, "diff-index", "--cached", "--raw", "-z",
	            state_head_commit(refs) ?: empty_ids[repo->sha256].tree, "--") < 0)
		return -1;
	return state_parse_diff(&lines, staged, err);
}

int state_read_between(struct changes *changes, const struct repo *repo, const struct sbx_git *git,
                       const char *from, const char *to, struct sbx_error *err)
{
	const char *empty = empty_ids[repo->sha256].tree;
	SBX_AUTO(sbx_buffer) lines = { 0 };

	if (!sbx_equal(from, to) && SBX_GIT(git, NULL, &lines, err, "diff-tree", "-r", "--raw",
	                                    "-z", from ?: empty, to ?: empty, "--") < 0)
		return -1;
	return state_parse_diff(&lines, changes, err);
}

struct reading {
	const struct sbx_git *git;
	bool sha256;
	struct state *refs, *index;
};

static int read_all_refs(void *context, struct sbx_error *err)
{
	const struct reading *reading = context;
	struct sbx_git git = *reading->git;

	/* Git only warns of a broken ref, and a sandbox's would then look deleted. */
	git.no_warnings = git.is_scratch;
	return read_refs(reading->refs, &git, REF_FORMAT IF_CHECKED_OUT, err);
}

static int read_whole_index(void *context, struct sbx_error *err)
{
	const struct reading *reading = context;

	return state_read_index(reading->index, reading->git, reading->sha256, err);
}

int state_read_from(struct state *state, const struct sbx_git *git, bool sha256,
                    struct sbx_error *err)
{
	SBX_AUTO(state) index = { 0 };
	struct reading reading = { git, sha256, state, &index };

	if (together(read_all_refs, read_whole_index, &reading, err) < 0)
		return -1;
	SBX_EACH(entry, &index.entries)
		*SBX_PUSH(&state->entries) = *entry;
	index.entries.count = 0;
	return 0;
}

int state_read(struct state *state, const struct repo *repo, const struct changes *about,
               struct sbx_error *err)
{
	state_read_tracking(state, &repo->config);
	if (about && !changes_touch(about, PART_INDEX))
		return read_refs(state, &repo->git, REF_FORMAT IF_CHECKED_OUT, err);
	return state_read_from(state, &repo->git, repo->sha256, err);
}
