/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A MAC or a hash under way.  Each algorithm's own state follows this. */
#ifndef _LIBCWC_MAC_H
#define _LIBCWC_MAC_H

#include "object.h"

struct cwc_mac_stream {
	/*
	 * Takes @len bytes.  With a @tag, it also ends the message, and wipes the algorithm's
	 * state.  If it fails, it has done nothing.  It is NULL once the message has ended.
	 */
	int (*process)(struct cwc_mac_stream *stream, const u8 *data, size_t len, u8 *tag);
	size_t tag_size;
	size_t size;		/* of the whole object, if it is on the heap */
};

/* Returns a @type, which begins with a struct cwc_mac_stream named mac, and is otherwise zeros. */
#define NEW_STREAM(type, process, tag_size) ({						\
	struct type *_new = NEW(type);							\
											\
	if (_new)									\
		_new->mac = (struct cwc_mac_stream){ process, tag_size, sizeof(*_new) };\
	_new;										\
})

/* These take the last @len bytes, and write or check the tag.  All three clear the registers. */
int mac_finish(struct cwc_mac_stream *stream, const u8 *data, size_t len, u8 *tag, size_t tag_len);
int mac_check(struct cwc_mac_stream *stream, const u8 *data, size_t len, const u8 *tag,
	      size_t tag_len);
/* Compares in constant time, unless @err says that there is nothing to, and wipes @right. */
int mac_compare(int err, u8 right[CWC_MAC_SIZE], const u8 *tag, size_t tag_len);

#endif /* _LIBCWC_MAC_H */
