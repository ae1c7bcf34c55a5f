#include "store/pack.h"

#include "base/random.h"

#include <endian.h>
#include <libdeflate.h>
#include <sys/mman.h>

#define PACK_MAGIC "PACK\0\0\0\2"
#define INDEX_MAGIC "\377tOc\0\0\0\2"
#define MAGIC_BYTES 8
#define PACK_HEAD_BYTES (MAGIC_BYTES + sizeof(uint32_t))
#define INDEX_HEAD_BYTES (MAGIC_BYTES + 256 * sizeof(uint32_t))
#define INDEX_ROW_BYTES (SBX_ID_BYTES + 2 * sizeof(uint32_t))
#define OBJECT_HEAD_MAX_BYTES 5
/* What a write that bypasses the page cache is aligned to, in memory and in length. */
#define BLOCK_BYTES (64 * SBX_KIB)

int sbx_mapping_open(struct sbx_mapping *mapping, int at, const char *path)
{
	SBX_AUTO_FD int file = openat(at, path, O_RDONLY | O_CLOEXEC);
	struct stat status;

	if (file < 0 || fstat(file, &status) < 0)
		return -1;

	void *bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);

	if (bytes == MAP_FAILED)
		return -1;
	*mapping = (struct sbx_mapping){ bytes, status.st_size, status.st_ino };
	return 0;
}

void sbx_mapping_release(struct sbx_mapping *mapping)
{
	if (mapping->bytes)
		munmap((void *)mapping->bytes, mapping->length);
	*mapping = (struct sbx_mapping){ 0 };
}

static uint32_t number_at(const uint8_t *bytes)
{
	uint32_t number;

	memcpy(&number, bytes, sizeof(number));
	return be32toh(number);
}

bool sbx_pack_open(struct sbx_pack *pack, int folder, const char *name)
{
	SBX_AUTO_FREE char *objects_name = sbx_format("%s.pack", name);
	SBX_AUTO_FREE char *index_name = sbx_format("%s.idx", name);
	struct sbx_mapping *objects = &pack->objects, *index = &pack->index;

	pack->name = sbx_strdup(name);
	if (sbx_mapping_open(objects, folder, objects_name) < 0 ||
	    sbx_mapping_open(index, folder, index_name) < 0 ||
	    objects->length < PACK_HEAD_BYTES + SBX_ID_BYTES)
		return false;
	pack->count = number_at(objects->bytes + MAGIC_BYTES);
	pack->ids = (const void *)(index->bytes + INDEX_HEAD_BYTES);
	/* The index repeats the checksum that the pack ends with. */
	return index->length ==
	               INDEX_HEAD_BYTES + pack->count * INDEX_ROW_BYTES + 2 * SBX_ID_BYTES &&
	       sbx_id_compare(objects->bytes + objects->length - SBX_ID_BYTES,
	                      index->bytes + index->length - 2 * SBX_ID_BYTES) == 0;
}

void sbx_pack_release(struct sbx_pack *pack)
{
	sbx_mapping_release(&pack->objects);
	sbx_mapping_release(&pack->index);
	sbx_replace(&pack->name, NULL);
}

/* The index begins with how many ids there are up to each first byte. */
ssize_t sbx_pack_find(const struct sbx_pack *pack, const struct sbx_id *id)
{
	const uint8_t *fan_out = pack->index.bytes + MAGIC_BYTES + id->bytes[0] * sizeof(uint32_t);
	size_t end = SBX_MIN(number_at(fan_out), pack->count);
	size_t first = id->bytes[0] ? SBX_MIN(number_at(fan_out - sizeof(uint32_t)), end) : 0;
	const struct sbx_id *found =
		bsearch(id, pack->ids + first, end - first, sizeof(*id), sbx_id_compare);

	return found ? found - pack->ids : -1;
}

/* Returns where the object's compressed bytes start, or 0 if its head is damaged. */
static size_t read_head(const struct sbx_pack *pack, size_t position, enum sbx_object_type *type,
                        size_t *length)
{
	const uint8_t *offsets = (const uint8_t *)(pack->ids + pack->count) + 4 * pack->count;
	const uint8_t *bytes = pack->objects.bytes;
	size_t at = number_at(offsets + 4 * position);

	if (at + OBJECT_HEAD_MAX_BYTES > pack->objects.length)
		return 0;
	*type = bytes[at] >> 4 & 7;
	*length = bytes[at] & 15;
	for (int shift = 4; bytes[at++] & 128; shift += 7) {
		if (shift > 4 + 7 * (OBJECT_HEAD_MAX_BYTES - 2))
			return 0;
		*length |= (size_t)(bytes[at] & 127) << shift;
	}
	return *length <= SBX_OBJECT_MAX_BYTES ? at : 0;
}

size_t sbx_pack_object_bytes(const struct sbx_pack *pack, size_t position)
{
	enum sbx_object_type type;
	size_t length;

	return read_head(pack, position, &type, &length) ? length : 0;
}

bool sbx_inflate(const uint8_t *bytes, size_t available, uint64_t length, struct sbx_buffer *out)
{
	if (length > SBX_OBJECT_MAX_BYTES)
		return false;
	sbx_buffer_release(out);
	*out = (struct sbx_buffer){ sbx_alloc(length + 1), length, length + 1 };

	struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();

	if (!decompressor)
		sbx_bug("out of memory");

	enum libdeflate_result result =
		libdeflate_zlib_decompress(decompressor, bytes, available, out->data, length, NULL);

	libdeflate_free_decompressor(decompressor);
	return result == LIBDEFLATE_SUCCESS;
}

bool sbx_pack_read(const struct sbx_pack *pack, size_t position, enum sbx_object_type *type,
                   struct sbx_buffer *out)
{
	size_t length, at = read_head(pack, position, type, &length);

	if (!at || !sbx_inflate(pack->objects.bytes + at, pack->objects.length - at, length, out))
		return false;
	if (*type == SBX_OBJECT_BORROWED)
		return true;

	struct sbx_id id = sbx_id_of_object(*type, out->data, length);

	return sbx_id_equal(&id, &pack->ids[position]);
}

/* A tree is mostly ids, which do not compress. */
static struct libdeflate_compressor *compressor_of(struct sbx_draft *draft,
                                                   enum sbx_object_type type)
{
	int level = !draft->hurried && type == SBX_OBJECT_BLOB;

	if (!draft->compressors[level])
		draft->compressors[level] = libdeflate_alloc_compressor(level);
	if (!draft->compressors[level])
		sbx_bug("out of memory");
	return draft->compressors[level];
}

/* Makes room for `length` more bytes, and for the head and the checksum of the pack. */
static uint8_t *reserve(struct sbx_draft *draft, size_t length)
{
	draft->length = SBX_MAX(draft->length, PACK_HEAD_BYTES);
	if (draft->length + length + SBX_ID_BYTES > draft->capacity) {
		size_t blocks = 2 * (draft->length + length + SBX_ID_BYTES) / BLOCK_BYTES + 1;
		uint8_t *bytes = aligned_alloc(BLOCK_BYTES, blocks * BLOCK_BYTES);

		if (!bytes)
			sbx_bug("out of memory");
		if (draft->bytes)
			memcpy(bytes, draft->bytes, draft->length);
		free(draft->bytes);
		draft->bytes = bytes;
		draft->capacity = blocks * BLOCK_BYTES;
	}
	return draft->bytes + draft->length;
}

/* The slot that leads to the object, or the empty one where it belongs. */
static uint32_t *slot_of(const struct sbx_draft *draft, const struct sbx_id *id)
{
	size_t at = number_at(id->bytes) % draft->slot_count;

	while (draft->slots[at] &&
	       !sbx_id_equal(&draft->objects.items[draft->slots[at] - 1].id, id))
		at = (at + 1) % draft->slot_count;
	return &draft->slots[at];
}

static void keep_slots_half_empty(struct sbx_draft *draft)
{
	if (2 * draft->objects.count < draft->slot_count)
		return;
	free(draft->slots);
	draft->slot_count = 4 * draft->objects.count + 64;
	draft->slots = sbx_alloc(draft->slot_count * sizeof(*draft->slots));
	for (size_t i = 0; i < draft->objects.count; i++)
		*slot_of(draft, &draft->objects.items[i].id) = i + 1;
}

void sbx_draft_add(struct sbx_draft *draft, const struct sbx_id *id, enum sbx_object_type type,
                   const void *bytes, size_t length)
{
	keep_slots_half_empty(draft);

	uint32_t *slot = slot_of(draft, id);

	if (*slot)
		return;

	struct libdeflate_compressor *compressor = compressor_of(draft, type);
	size_t bound = libdeflate_zlib_compress_bound(compressor, length);
	uint8_t *start = reserve(draft, OBJECT_HEAD_MAX_BYTES + bound), *end = start;

	*end = type << 4 | (length & 15);
	for (size_t rest = length >> 4; rest; rest >>= 7) {
		*end++ |= 128;
		*end = rest & 127;
	}
	end++;
	end += libdeflate_zlib_compress(compressor, length ? bytes : "", length, end, bound);
	*SBX_PUSH(&draft->objects) =
		(struct sbx_draft_object){ *id, libdeflate_crc32(0, start, end - start),
		                           draft->length };
	draft->length += end - start;
	*slot = draft->objects.count;
}

static void add_number(struct sbx_buffer *out, uint32_t number)
{
	uint32_t big_endian = htobe32(number);

	sbx_buffer_add(out, &big_endian, sizeof(big_endian));
}

static void make_index(struct sbx_draft *draft, const struct sbx_id *checksum,
                       struct sbx_buffer *index)
{
	size_t below = 0;

	SBX_SORT(&draft->objects, sbx_id_compare);
	sbx_buffer_add(index, INDEX_MAGIC, MAGIC_BYTES);
	for (int first = 0; first < 256; first++) {
		while (below < draft->objects.count &&
		       draft->objects.items[below].id.bytes[0] == first)
			below++;
		add_number(index, below);
	}
	SBX_EACH(object, &draft->objects)
		sbx_buffer_add(index, &object->id, SBX_ID_BYTES);
	SBX_EACH(object, &draft->objects)
		add_number(index, object->crc);
	SBX_EACH(object, &draft->objects)
		add_number(index, object->offset);
	sbx_buffer_add(index, checksum, SBX_ID_BYTES);

	struct sbx_id own = sbx_id_of_bytes(index->data, index->length);

	sbx_buffer_add(index, &own, SBX_ID_BYTES);
}

static void empty(struct sbx_draft *draft)
{
	free(SBX_TAKE(draft->slots));
	draft->slot_count = draft->objects.count = draft->length = 0;
}

/* Where it can, it bypasses the page cache: that is faster, and leaves the project's files there.
 */
static int write_blocks(int file, const uint8_t *bytes, size_t length)
{
	ssize_t done = 0;

	if (length >= SBX_MIB && fcntl(file, F_SETFL, O_DIRECT) == 0) {
		done = write(file, bytes, length - length % BLOCK_BYTES);
		done = SBX_MAX(done, 0);
		if (fcntl(file, F_SETFL, 0) < 0)
			return -1;
	}
	return sbx_write_all(file, bytes + done, length - done);
}

/* The folder is flushed along with the index, which comes next and is what makes a pack count. */
static int write_pack(int folder, const char *name, const uint8_t *bytes, size_t length,
                      struct sbx_error *err)
{
	SBX_AUTO_FREE char *suffix = sbx_random_hex(8);
	SBX_AUTO_FREE char *unfinished = sbx_format("%s.%s.tmp", name, suffix);
	SBX_AUTO_FD int file =
		openat(folder, unfinished, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0400);

	if (file >= 0 && write_blocks(file, bytes, length) == 0 && fsync(file) == 0 &&
	    renameat(folder, unfinished, folder, name) == 0)
		return 0;
	sbx_fail_errno(err, "write %s", name);
	unlinkat(folder, unfinished, 0);
	return -1;
}

int sbx_draft_write(struct sbx_draft *draft, int folder, struct sbx_error *err)
{
	uint32_t count = htobe32(draft->objects.count);
	SBX_AUTO(sbx_buffer) index = { 0 };

	if (!count)
		return 0;
	memcpy(draft->bytes, PACK_MAGIC, MAGIC_BYTES);
	memcpy(draft->bytes + MAGIC_BYTES, &count, sizeof(count));

	struct sbx_id checksum = sbx_id_of_bytes(draft->bytes, draft->length);
	SBX_AUTO_FREE char *name = sbx_format("pack-%s.pack", sbx_id_format(&checksum).text);
	SBX_AUTO_FREE char *index_name = sbx_format("pack-%s.idx", sbx_id_format(&checksum).text);
	size_t length = draft->length + SBX_ID_BYTES;

	memcpy(draft->bytes + draft->length, &checksum, SBX_ID_BYTES);
	make_index(draft, &checksum, &index);
	empty(draft);
	if (write_pack(folder, name, draft->bytes, length, err) < 0)
		return -1;
	return sbx_file_replace(folder, index_name, index.data, index.length, 0400, SBX_DURABLE,
	                        err);
}

void sbx_draft_release(struct sbx_draft *draft)
{
	empty(draft);
	free(draft->bytes);
	free(draft->objects.items);
	for (size_t level = 0; level < SBX_COUNT(draft->compressors); level++)
		libdeflate_free_compressor(draft->compressors[level]);
	*draft = (struct sbx_draft){ 0 };
}
