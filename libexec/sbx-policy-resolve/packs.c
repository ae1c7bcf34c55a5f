/* Chooses the packs, and stacks the layers on them. */
#include "resolver.h"

#include "base/path.h"
#include "policy/pack.h"

static void apply_all(struct draft *draft, const struct sbx_layers *layers)
{
	SBX_EACH(layer, layers)
		draft_apply(draft, layer);
}

static void apply_chain(struct draft *draft, const struct sbx_layers *chain)
{
	for (size_t i = chain->count; i--;)
		draft_apply(draft, &chain->items[i]);
}

static struct draft draft_from_pack(const struct resolver *resolver, const struct sbx_layers *pack)
{
	struct draft draft = draft_new(resolver->harness.name ? &resolver->harness : NULL);

	apply_all(&draft, &resolver->defaults);
	apply_chain(&draft, pack);
	/* A pack that has no use for an allow list would leave the balanced profile without one. */
	if (!value_has(draft_value(&draft, SBX_SETTING(network.mode)), "allowlist") &&
	    !draft_value(&draft, SBX_SETTING(egress.lists))->whence.place)
		draft_apply(&draft, &resolver->curated_lists);
	return draft;
}

struct draft draft_wanted(const struct resolver *resolver)
{
	struct draft draft = draft_from_pack(resolver, &resolver->pack);

	apply_chain(&draft, &resolver->held_pack);
	apply_all(&draft, &resolver->company);
	apply_all(&draft, &resolver->user);
	apply_all(&draft, &resolver->admin);
	return draft;
}

struct draft draft_baseline(const struct resolver *resolver)
{
	struct draft draft = draft_from_pack(resolver, &resolver->company_pack);

	apply_all(&draft, &resolver->company);
	apply_all(&draft, &resolver->admin);

	const struct value *required = draft_value(&draft, SBX_SETTING(admin.required_pack));

	if (required->count)
		*draft_value(&draft, SBX_SETTING(pack))->items = *required->items;
	return draft;
}

/* A pack that the admin names must be root's, unless its digest vouches for it. */
static int load(const struct resolver *resolver, const struct sbx_entry *choice,
                struct sbx_layers *chain, struct sbx_error *err)
{
	const char *project = resolver->request->project;
	const char *pinned = choice->whence.source == SBX_SOURCE_ADMIN
	                             ? resolver->limits.admin.required_pack_digest
	                             : NULL;
	SBX_AUTO_FREE char *folder =
		sbx_path_parent(choice->whence.line ? choice->whence.place : "");
	SBX_AUTO_FREE char *whence = sbx_whence_spell(&choice->whence);
	struct sbx_pack_reference reference = {
		.text = choice->text,
		.folder = *folder ? folder : project,
		.owner = is_administrators(choice) && !pinned ? SBX_OWNER_ROOT : SBX_OWNER_USER,
		.project = pinned ? NULL : project,
	};

	if (sbx_pack_load(&reference, chain, err) < 0)
		return whence && sbx_equal(err->code, "no_pack") ? sbx_prefix(err, "%s", whence)
		                                                 : -1;

	SBX_AUTO_FREE char *digest = pinned ? sbx_pack_digest(chain) : NULL;

	if (!sbx_equal(digest, pinned))
		return sbx_fail(err, "admin_limit",
		                "%s has the digest %s, but admin.required_pack_digest is %s",
		                chain->items->path, digest, pinned);
	expand_paths(chain, project);
	return 0;
}

static const char *first_hold(const struct sbx_layers *chain)
{
	SBX_EACH(layer, chain)
		if (layer->held_by)
			return layer->held_by;
	return NULL;
}

/* Makes the pack that was asked for a layer on the company's, which it can only tighten. */
static int demote(struct resolver *resolver, const struct sbx_entry *company, const char *held_by,
                  struct sbx_error *err)
{
	resolver->held_pack = resolver->pack;
	resolver->pack = (struct sbx_layers){ 0 };
	SBX_EACH(layer, &resolver->held_pack)
		layer->held_by = held_by;
	return load(resolver, company, &resolver->pack, err);
}

int gather_packs(struct resolver *resolver, struct sbx_error *err)
{
	SBX_AUTO(draft) wanted = draft_wanted(resolver);
	SBX_AUTO(draft) baseline = draft_baseline(resolver);
	const struct sbx_entry *asked = draft_value(&wanted, SBX_SETTING(pack))->items;
	const struct sbx_entry *company = draft_value(&baseline, SBX_SETTING(pack))->items;
	const char *lock = lock_on(&resolver->limits, SBX_SETTING(pack));

	if (resolver->admin.count && load(resolver, company, &resolver->company_pack, err) < 0)
		return -1;
	if (asked->whence.source < SBX_SOURCE_USER ||
	    (lock && sbx_equal(asked->text, company->text)))
		return load(resolver, company, &resolver->pack, err);
	if (load(resolver, asked, &resolver->pack, err) < 0 ||
	    hold_untrusted(resolver, &resolver->pack, err) < 0)
		return -1;

	const char *held_by = lock ? lock : first_hold(&resolver->pack);

	return held_by ? demote(resolver, company, held_by, err) : 0;
}
