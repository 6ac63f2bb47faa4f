#include "runtime/symbol.h"

#include "base/error.h"
#include "base/locks.h"
#include "os/lasting.h"
#include "runtime/symbol_search.h"

enum { FIRST_CAPACITY = 1024, LARGE_CAPACITY = 16 * 1024, SPARSENESS = 4 };

/* The well-known symbols cannot fail: they fit this table, and the first of the lasting memory. */
static symbol_record *first_slots[FIRST_CAPACITY * (SPARSENESS + 1)];
static symbol_table first_table = {NULL, FIRST_CAPACITY *SPARSENESS - 1, first_slots,
                                   first_slots + FIRST_CAPACITY *SPARSENESS};

symbol_table *symbols = &first_table;
static size_t count;

__attribute__((noinline)) symbol_record *symbol_lookup(const char *text, size_t size)
{
    return symbol_search(text, size);
}

static size_t capacity_of(const symbol_table *table)
{
    return (table->mask + 1) / SPARSENESS;
}

static void place(symbol_table *table, symbol_record *record)
{
    size_t i = record->hash;
    while (table->by_hash[i & table->mask])
        i++;
    __atomic_store_n(&table->by_hash[i & table->mask], record, __ATOMIC_RELEASE);
}

/* Old tables are never freed, so a small one grows in larger steps. */
static bool grow_table(void)
{
    size_t capacity = capacity_of(symbols) * (capacity_of(symbols) < LARGE_CAPACITY ? 4 : 2);
    symbol_table *table =
        lasting_allocate(sizeof *table + capacity * (SPARSENESS + 1) * sizeof(void *));
    if (!table)
        return false;
    symbol_record **slots = (symbol_record **)(table + 1);
    *table =
        (symbol_table){symbols, capacity * SPARSENESS - 1, slots, slots + capacity * SPARSENESS};
    for (size_t i = 0; i < count; i++)
        place(table, table->by_symbol[i] = symbols->by_symbol[i]);
    __atomic_store_n(&symbols, table, __ATOMIC_RELEASE);
    return true;
}

static symbol_record *add(const char *text, size_t size)
{
    if (count == MAX_SYMBOLS || (count == capacity_of(symbols) && !grow_table()))
        return NULL;
    symbol_record *record = lasting_allocate(offsetof(symbol_record, text) + size + 1);
    if (!record)
        return NULL;
    record->hash = symbol_hash(text, size);
    record->size = (uint32_t)size;
    record->symbol = (tenon_symbol)count + 1;
    memcpy(record->text, text, size);
    /* By number first: whoever finds it by text may ask for its text at once. */
    symbols->by_symbol[count] = record;
    __atomic_store_n(&count, count + 1, __ATOMIC_RELEASE);
    place(symbols, record);
    return record;
}

static __attribute__((noinline)) symbol_record *intern_new(const char *text, size_t size)
{
    if (size > MAX_SYMBOL_SIZE) {
        error_set(TENON_ERROR_LIMIT, "a symbol of %zu bytes is past the limit of %d", size,
                  MAX_SYMBOL_SIZE);
        return NULL;
    }
    lock(LOCK_SYMBOLS);
    symbol_record *record = symbol_lookup(text, size);
    if (!record)
        record = add(text, size);
    unlock(LOCK_SYMBOLS);
    if (!record && symbol_count() == MAX_SYMBOLS)
        error_set(TENON_ERROR_LIMIT, "there are already %d symbols, which is the limit",
                  MAX_SYMBOLS);
    else if (!record)
        error_no_memory();
    return record;
}

symbol_record *symbol_intern(const char *text, size_t size)
{
    symbol_record *record = symbol_lookup(text, size);
    return record ? record : intern_new(text, size);
}

size_t symbol_count(void)
{
    return __atomic_load_n(&count, __ATOMIC_ACQUIRE);
}

symbol_record *symbol_record_of(tenon_symbol symbol)
{
    if (symbol == 0 || symbol > symbol_count())
        return NULL;
    return __atomic_load_n(&symbols, __ATOMIC_ACQUIRE)->by_symbol[symbol - 1];
}

__attribute__((flatten)) tenon_symbol tenon_intern(const char *text)
{
    if (!text) {
        error_set(TENON_ERROR_ARGUMENT, "cannot intern NULL");
        return 0;
    }
    size_t size = strlen(text);
    const symbol_record *record = symbol_lookup_inline(text, size);
    if (__builtin_expect(!record, 0))
        record = intern_new(text, size);
    return record ? record->symbol : 0;
}

AT_LIBRARY_LOAD static void intern_well_known(void)
{
#define INTERN(id, text) add(text, sizeof text - 1);
    TENON_WELL_KNOWN_SYMBOLS(INTERN)
}

tenon_symbol tenon_symbol_find(const char *text)
{
    const symbol_record *record = text ? symbol_lookup(text, strlen(text)) : NULL;
    return record ? record->symbol : 0;
}

const char *tenon_symbol_text(tenon_symbol symbol)
{
    const symbol_record *record = symbol_record_of(symbol);
    return record ? record->text : NULL;
}
