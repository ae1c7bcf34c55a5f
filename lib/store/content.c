#include "store/content.h"

static int read_piece(int file, size_t length, struct sbx_buffer *piece)
{
	if (length >= piece->capacity) {
		piece->capacity = length + 1;
		piece->data = sbx_resize(piece->data, piece->capacity, 1);
	}
	for (piece->length = 0; piece->length < length;) {
		ssize_t got =
			SBX_RETRY(read(file, piece->data + piece->length, length - piece->length));

		if (got < 0)
			return -1;
		if (got == 0)
			break;
		piece->length += got;
	}
	piece->data[piece->length] = '\0';
	return 0;
}

int sbx_content_add(const struct sbx_store *store, struct sbx_draft *draft, int file, size_t length,
                    struct sbx_buffer *piece, struct sbx_entry *entry, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) ids = { 0 };
	size_t done = 0;

	do {
		if (read_piece(file, SBX_MIN(length - done, SBX_PIECE_BYTES), piece) < 0)
			return sbx_fail_errno(err, "read %s", entry->name);
		entry->id =
			sbx_store_add(store, draft, SBX_OBJECT_BLOB, piece->data, piece->length);
		if (sbx_store_spill(store, draft, err) < 0)
			return -1;
		if (length > SBX_PIECE_BYTES)
			sbx_buffer_add(&ids, &entry->id, SBX_ID_BYTES);
		done += SBX_PIECE_BYTES;
	} while (done < length);
	if (ids.length) {
		entry->id = sbx_store_add(store, draft, SBX_OBJECT_BLOB, ids.data, ids.length);
		entry->mode |= SBX_IN_PIECES;
	}
	return 0;
}

int sbx_content_pieces(const struct sbx_store *store, const struct sbx_entry *entry,
                       struct sbx_buffer *ids, struct sbx_error *err)
{
	if (entry->mode & SBX_IN_PIECES)
		return sbx_store_read(store, &entry->id, SBX_OBJECT_BLOB, ids, err);
	ids->length = 0;
	sbx_buffer_add(ids, &entry->id, SBX_ID_BYTES);
	return 0;
}

static bool is_hole(const struct sbx_buffer *piece)
{
	return piece->length == SBX_PIECE_BYTES && !piece->data[0] &&
	       memcmp(piece->data, piece->data + 1, piece->length - 1) == 0;
}

static int write_piece(int file, const struct sbx_buffer *piece)
{
	if (!is_hole(piece))
		return sbx_write_all(file, piece->data, piece->length);

	off_t end = lseek(file, piece->length, SEEK_CUR);

	return end < 0 ? -1 : ftruncate(file, end);
}

int sbx_content_write(const struct sbx_store *store, const struct sbx_entry *entry, int file,
                      struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) ids = { 0 };
	SBX_AUTO(sbx_buffer) piece = { 0 };

	if (sbx_content_pieces(store, entry, &ids, err) < 0)
		return -1;
	for (size_t at = 0; at + SBX_ID_BYTES <= ids.length; at += SBX_ID_BYTES) {
		if (sbx_store_read(store, (void *)(ids.data + at), SBX_OBJECT_BLOB, &piece, err) <
		    0)
			return -1;
		if (file >= 0 && write_piece(file, &piece) < 0)
			return sbx_fail_errno(err, "write %s", entry->name);
	}
	return 0;
}

int sbx_content_read(const struct sbx_store *store, const struct sbx_entry *entry,
                     struct sbx_buffer *out, struct sbx_error *err)
{
	if (sbx_entry_is_blob(entry) && !(entry->mode & SBX_IN_PIECES))
		return sbx_store_read(store, &entry->id, SBX_OBJECT_BLOB, out, err);
	out->length = 0;
	sbx_buffer_add(out, NULL, 0);
	return 0;
}
