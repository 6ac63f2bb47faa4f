/* Columns lined up with spaces, and on a terminal fitted to its width. */
#include "old_builds.h"
#include "output.h"
#include "table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    GAP = 2,
    NARROWEST = 8,     /* no column is cut to less */
    COMFORTABLE = 32,  /* dispensable columns go before any is cut to less */
    WIDEST_PADDED = 60 /* off a terminal, a longer cell only pushes the rest of its own row along */
};

static const char ellipsis[] = "...";

typedef struct cell {
    tenon_value text;
    size_t size;  /* of the part that is shown */
    size_t width; /* of that part */
    bool alarming;
} cell;

typedef struct lane {
    const column *column;
    cell *cells; /* one for each row */
    size_t width;
    bool shown, numeric, is_description, is_reason, is_old_builds;
} lane;

static bool is_named(const lane *l, const char *name)
{
    return strcmp(l->column->name, name) == 0;
}

/* A terminal has no room for a column that is nearly always empty. */
static bool reason_replaces_description(const table *t, bool fitted)
{
    return fitted && !t->chosen && !strcmp(t->columns[t->column_count - 1].name, "description");
}

static lane new_lane(const table *t, size_t index, cell *cells)
{
    lane l = {
        .column = &t->columns[index], .cells = cells + index * t->row_count, .shown = t->chosen};
    l.width = strlen(l.column->name);
    l.is_description = is_named(&l, "description");
    l.is_reason = is_named(&l, "reason");
    l.is_old_builds = is_named(&l, "old_builds");
    return l;
}

/* Three digits and a unit, as in "30.5 ms". [owned] */
static tenon_value time_text(double seconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    double amount = seconds * 1e9;
    size_t unit = 0;
    for (; amount >= 999.5 && unit + 1 < sizeof units / sizeof *units; unit++)
        amount /= 1000;
    int decimals = !unit || amount >= 99.95 ? 0 : amount >= 9.995 ? 1 : 2;
    return tenon_format("%.*f %s", decimals, amount, units[unit]);
}

static tenon_status fill(lane *l, cell *c, tenon_value row, bool fitted, bool folded)
{
    bool replaced = folded && l->is_description && *text_at(row, "reason");
    tenon_value field = tenon_get(row, replaced ? "reason" : l->column->name);
    if ((folded && l->is_reason) || field.kind == TENON_KIND_NIL ||
        (field.kind >= TENON_KIND_STRING && !tenon_size(field)))
        return TENON_OK;
    c->alarming = l->is_reason || replaced;
    c->text = replaced                   ? tenon_format("unavailable: %s", tenon_as_string(field))
              : l->column->holds_seconds ? time_text(tenon_as_float(field))
              : l->is_old_builds         ? old_builds_text(field, true)
                                         : field_text(field);
    if (c->text.kind == TENON_KIND_NIL)
        return TENON_ERROR_MEMORY;
    const char *text = tenon_as_string(c->text);
    /* A description's first line is its summary. */
    c->size = l->is_description ? strcspn(text, "\r\n") : tenon_size(c->text);
    c->width = write_safely(NULL, text, c->size, ON_ONE_LINE, SIZE_MAX);
    l->shown |= c->width != 0;
    l->numeric |= field.kind == TENON_KIND_INT || field.kind == TENON_KIND_FLOAT;
    if (c->width > l->width && (fitted || c->width <= WIDEST_PADDED))
        l->width = c->width;
    return TENON_OK;
}

/* A name that is cut cannot be typed, so names get more room. */
static size_t capped_width(const lane *l, size_t cap)
{
    size_t most = is_named(l, "name") ? 2 * cap : cap;
    return l->width < most ? l->width : most;
}

static size_t total_width(const lane *lanes, size_t count, size_t cap)
{
    size_t total = 0;
    for (const lane *l = lanes; l < lanes + count; l++)
        if (l->shown)
            total += (total ? GAP : 0) + capped_width(l, cap);
    return total;
}

static void fit(lane *lanes, size_t count, size_t room)
{
    for (size_t i = count; i-- && total_width(lanes, count, COMFORTABLE) > room;)
        lanes[i].shown &= !lanes[i].column->dispensable;
    size_t cap = room;
    while (cap > NARROWEST && total_width(lanes, count, cap) > room)
        cap--;
    for (lane *l = lanes; l < lanes + count; l++)
        l->width = capped_width(l, cap);
}

/* `*owed` is the padding that is written only if more text follows on the line. */
static void print_cell(const lane *l, const char *text, size_t size, size_t width, bool fitted,
                       size_t *owed)
{
    static const char spaces[] = "                                ";
    size_t padding = l->width > width ? l->width - width : 0;
    *owed += l->numeric ? padding : 0;
    while (width && *owed) {
        size_t some = *owed < strlen(spaces) ? *owed : strlen(spaces);
        fwrite_unlocked(spaces, 1, some, out);
        *owed -= some;
    }
    if (fitted && width > l->width) {
        size_t room = l->width - strlen(ellipsis);
        padding = room - write_safely(out, text, size, ON_ONE_LINE, room);
        fputs(ellipsis, out);
    } else if (width) {
        write_safely(out, text, size, ON_ONE_LINE, SIZE_MAX);
    }
    *owed += GAP + (l->numeric ? 0 : padding);
}

static void print_heading(const lane *lanes, size_t count, bool fitted)
{
    size_t owed = 0;
    set_style(out, STYLE_BOLD);
    for (const lane *l = lanes; l < lanes + count; l++) {
        char title[NAME_SIZE];
        size_t size = 0;
        for (; l->column->name[size]; size++)
            title[size] = (char)toupper((unsigned char)l->column->name[size]);
        if (l->shown)
            print_cell(l, title, size, size, fitted, &owed);
    }
    set_style(out, STYLE_PLAIN);
    fputc('\n', out);
}

static void print_row(const lane *lanes, size_t count, size_t row, bool fitted)
{
    size_t owed = 0;
    for (const lane *l = lanes; l < lanes + count; l++) {
        const cell *c = &l->cells[row];
        if (c->alarming)
            set_style(out, STYLE_RED);
        if (l->shown)
            print_cell(l, tenon_as_string(c->text), c->size, c->width, fitted, &owed);
        if (c->alarming)
            set_style(out, STYLE_PLAIN);
    }
    fputc('\n', out);
}

tenon_status print_aligned(const table *t)
{
    size_t count = t->column_count, room = output_width();
    if (!t->row_count || !count)
        return TENON_OK;
    cell *cells = calloc(count * t->row_count, sizeof *cells);
    if (!cells)
        return tenon_fail_as(TENON_ERROR_MEMORY, "out of memory");
    lane lanes[MAX_COLUMNS];
    tenon_status status = TENON_OK;
    for (size_t i = 0; i < count; i++)
        lanes[i] = new_lane(t, i, cells);
    bool folded = reason_replaces_description(t, room);
    for (size_t row = 0; !status && row < t->row_count; row++)
        for (lane *l = lanes; !status && l < lanes + count; l++)
            status = fill(l, &l->cells[row], t->rows[row], room, folded);
    if (!status) {
        if (room)
            fit(lanes, count, room < NARROWEST ? NARROWEST : room > 10000 ? 10000 : room);
        print_heading(lanes, count, room);
        for (size_t row = 0; row < t->row_count; row++)
            print_row(lanes, count, row, room);
    }
    for (size_t i = 0; i < count * t->row_count; i++)
        tenon_release(cells[i].text);
    free(cells);
    return status;
}
