#include "host/set.h"

/* The reach of a key is the length of an address's prefix, or one of these. */
enum {
	REACH_NAME = SBX_ADDRESS_BITS + 1,
	REACH_SUBDOMAINS
};

struct key {
	const void *bytes;
	size_t length;
	unsigned reach;
	uint16_t port;
};

struct sbx_host_entry {
	struct key key;
	char *label;
	char bytes[];
};

/* FNV-1a. A sandbox chooses what is searched for but not what is stored, so it cannot crowd it. */
static size_t hash(const struct key *key)
{
	uint64_t value = 0xcbf29ce484222325 ^ (key->reach << 24 | key->port << 8);

	for (size_t i = 0; i < key->length; i++)
		value = (value ^ ((const uint8_t *)key->bytes)[i]) * 0x100000001b3;
	return value ^ value >> 32;
}

static bool same(const struct key *a, const struct key *b)
{
	return a->reach == b->reach && a->port == b->port && a->length == b->length &&
	       memcmp(a->bytes, b->bytes, a->length) == 0;
}

/* Where the key is, or where it belongs. */
static struct sbx_host_entry **slot_of(const struct sbx_host_set *set, const struct key *key)
{
	for (size_t i = hash(key);; i++) {
		struct sbx_host_entry **slot = &set->slots[i & (set->capacity - 1)];

		if (!*slot || same(&(*slot)->key, key))
			return slot;
	}
}

static void grow(struct sbx_host_set *set)
{
	SBX_AUTO_FREE struct sbx_host_entry **old = set->slots;
	size_t old_capacity = set->capacity;

	set->capacity = SBX_MAX(16, 2 * old_capacity);
	set->slots = sbx_alloc(set->capacity * sizeof(void *));
	for (size_t i = 0; i < old_capacity; i++)
		if (old[i])
			*slot_of(set, &old[i]->key) = old[i];
}

static struct key key_of(const struct sbx_host_pattern *pattern)
{
	const struct sbx_destination *base = &pattern->base;

	if (base->is_address)
		return (struct key){ &base->address, sizeof(base->address), pattern->prefix_bits,
			             base->port };
	return (struct key){ base->host, strlen(base->host),
		             pattern->subdomains ? REACH_SUBDOMAINS : REACH_NAME, base->port };
}

void sbx_host_set_add(struct sbx_host_set *set, const struct sbx_host_pattern *pattern,
                      const char *label)
{
	struct key key = key_of(pattern);

	if (4 * set->count >= set->capacity)
		grow(set);

	struct sbx_host_entry **slot = slot_of(set, &key);

	if (*slot)
		return;
	*slot = sbx_alloc(sizeof(**slot) + key.length);
	key.bytes = memcpy((*slot)->bytes, key.bytes, key.length);
	(*slot)->key = key;
	(*slot)->label = sbx_strdup(label);
	set->count++;
	if (pattern->base.is_address)
		set->has_prefix[key.reach] = true;
}

void sbx_host_set_release(struct sbx_host_set *set)
{
	for (size_t i = 0; i < set->capacity; i++) {
		if (set->slots[i])
			free(set->slots[i]->label);
		free(set->slots[i]);
	}
	free(set->slots);
	*set = (struct sbx_host_set){ 0 };
}

static const char *find_key(const struct sbx_host_set *set, struct key key, unsigned search)
{
	const struct sbx_host_entry *entry = *slot_of(set, &key);

	key.port = 0;
	if (!entry && !(search & SBX_SEARCH_WITH_PORT))
		entry = *slot_of(set, &key);
	return entry ? entry->label : NULL;
}

static const char *find_address(const struct sbx_host_set *set, const struct sbx_destination *to,
                                unsigned search)
{
	const char *label = NULL;

	for (unsigned bits = SBX_ADDRESS_BITS + 1; !label && bits--;) {
		if (!set->has_prefix[bits])
			continue;

		struct in6_addr prefix = sbx_address_prefix(&to->address, bits);

		label = find_key(set, (struct key){ &prefix, sizeof(prefix), bits, to->port },
		                 search);
	}
	return label;
}

static const char *find_name(const struct sbx_host_set *set, const struct sbx_destination *to,
                             unsigned search)
{
	const char *name = to->host;
	const char *label =
		find_key(set, (struct key){ name, strlen(name), REACH_NAME, to->port }, search);

	while (!label && !(search & SBX_SEARCH_NO_WILDCARD) && (name = sbx_name_parent(name)))
		label = find_key(set,
		                 (struct key){ name, strlen(name), REACH_SUBDOMAINS, to->port },
		                 search);
	return label;
}

const char *sbx_host_set_find(const struct sbx_host_set *set,
                              const struct sbx_destination *destination, unsigned search)
{
	if (!set->count)
		return NULL;
	return (destination->is_address ? find_address : find_name)(set, destination, search);
}
