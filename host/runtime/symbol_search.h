/* Searching the symbol table inline, for the few callers that a function call would slow. */
#ifndef HOST_RUNTIME_SYMBOL_SEARCH_H
#define HOST_RUNTIME_SYMBOL_SEARCH_H

#include "base/hash.h"
#include "base/hot_path.h"
#include "runtime/symbol.h"

typedef struct symbol_table {
    struct symbol_table *older; /* kept for the readers still in it */
    size_t mask;
    symbol_record **by_hash, **by_symbol;
} symbol_table;

extern __attribute__((visibility("hidden"))) symbol_table *symbols;

enum { LONGEST_SHORT_NAME = 32 };

static inline bool is_short_name(size_t size)
{
    return __builtin_expect(size >= 1 && size <= LONGEST_SHORT_NAME, 1);
}

static inline uint64_t word_at(const char *text, size_t size)
{
    uint64_t word = 0;
    memcpy(&word, text, size);
    return word;
}

/* The first and last bytes of a text, which overlap or meet if it has from 1 to 16. */
typedef struct text_ends {
    uint64_t first, last;
} text_ends;

static inline text_ends ends_of(const char *text, size_t size)
{
    if (RARELY(size < 4))
        return (text_ends){word_at(text, 1) << 8 | word_at(text + size / 2, 1),
                           word_at(text + size - 1, 1)};
    if (RARELY(size < 8))
        return (text_ends){word_at(text, 4), word_at(text + size - 4, 4)};
    return (text_ends){word_at(text, 8), word_at(text + size - 8, 8)};
}

/* What ends_of leaves out of a text of 17 to 32 bytes. */
static inline text_ends middle_of(const char *text, size_t size)
{
    return (text_ends){word_at(text + 8, 8), word_at(text + size - 16, 8)};
}

static inline bool same_ends(text_ends a, text_ends b)
{
    return !((a.first ^ b.first) | (a.last ^ b.last));
}

/* A short name needs no loop or call. */
static inline bool same_text(const char *a, const char *b, size_t size)
{
    if (!is_short_name(size))
        return memcmp(a, b, size) == 0;
    return same_ends(ends_of(a, size), ends_of(b, size)) &&
           (!RARELY(size > 16) || same_ends(middle_of(a, size), middle_of(b, size)));
}

static inline uint32_t folded_product(uint64_t a, uint64_t b)
{
    __extension__ unsigned __int128 product = (unsigned __int128)a * b;
    return (uint32_t)product ^ (uint32_t)(product >> 64);
}

/* A call by name waits for this, and a general hash takes more steps for a short name. The
 * constants are the fractions of the square roots of 2, 3, 5 and 7. */
static inline uint32_t symbol_hash(const char *text, size_t size)
{
    if (!is_short_name(size))
        return (uint32_t)hash_bytes(text, size);
    text_ends outer = ends_of(text, size);
    uint32_t hash =
        folded_product(outer.first ^ 0x6a09e667f3bcc908 ^ size, outer.last ^ 0xbb67ae8584caa73b);
    if (!RARELY(size > 16))
        return hash;
    text_ends inner = middle_of(text, size);
    return hash + folded_product(inner.first ^ 0x3c6ef372fe94f82b, inner.last ^ 0xa54ff53a5f1d36f1);
}

static inline symbol_record *symbol_search(const char *text, size_t size)
{
    uint32_t hash = symbol_hash(text, size);
    const symbol_table *table = __atomic_load_n(&symbols, __ATOMIC_ACQUIRE);
    symbol_record *const *slots = table->by_hash;
    for (size_t i = hash, mask = table->mask;; i++) {
        symbol_record *found = __atomic_load_n(&slots[i & mask], __ATOMIC_ACQUIRE);
        if (__builtin_expect(!found, 0) ||
            __builtin_expect(found->hash == hash && found->size == size &&
                                 same_text(found->text, text, size),
                             1))
            return found;
    }
}

/* As symbol_lookup. Its callers are `flatten`ed, so that the search for a short name inlines. */
static inline symbol_record *symbol_lookup_inline(const char *text, size_t size)
{
    return is_short_name(size) ? symbol_search(text, size) : symbol_lookup(text, size);
}

#endif
