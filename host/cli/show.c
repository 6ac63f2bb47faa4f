/* `tenon show`: all that is known of one name. */
#include "commands.h"
#include "diagnostics.h"
#include "hints.h"
#include "old_builds.h"
#include "output.h"
#include "plugin_graph.h"
#include "results.h"
#include "session.h"
#include "table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LABEL_WIDTH = 12 };

static void print_label(const char *label)
{
    int used = fprintf(out, "%s:", label);
    fprintf(out, "%*s", used < LABEL_WIDTH ? LABEL_WIDTH - used : 1, "");
}

/* Fields with nothing in them are left out. */
static tenon_status print_fields(tenon_value row, const char *names)
{
    for (char name[NAME_SIZE]; next_name(&names, name);) {
        tenon_value field = tenon_get(row, name);
        tenon_value text =
            strcmp(name, "old_builds") == 0 ? old_builds_text(field, false) : field_text(field);
        if (text.kind == TENON_KIND_NIL)
            return TENON_ERROR_MEMORY;
        if (tenon_size(text)) {
            print_label(name);
            print_safely(tenon_as_string(text));
            fputc('\n', out);
        }
        tenon_release(text);
    }
    return TENON_OK;
}

static void print_title(const char *name, const char *rest)
{
    set_style(out, STYLE_BOLD);
    print_safely(name);
    set_style(out, STYLE_PLAIN);
    print_safely(rest);
    fputc('\n', out);
}

static void print_description(tenon_value row)
{
    print_lines("    ", text_at(row, "description"));
    fputc('\n', out);
}

/* A signature unlike the one that serves is shown, since calls may go on to it. */
static void print_providers(tenon_value providers, const char *signature)
{
    if (tenon_size(providers))
        fputs("providers:\n", out);
    for (size_t i = 0; i < tenon_size(providers); i++) {
        tenon_value provider = tenon_item(providers, i);
        tenon_value rank = tenon_get(provider, "rank");
        if (rank.kind == TENON_KIND_INT && strcmp(text_at(provider, "state"), "alias") != 0)
            fprintf(out, "  %" PRId64 ". ", tenon_as_int(rank));
        else
            fputs("  -  ", out);
        print_safely(text_at(provider, "plugin"));
        fprintf(out, ", %s: ", text_at(provider, "state"));
        print_safely(text_at(provider, "why"));
        fputc('\n', out);
        if (strcmp(text_at(provider, "signature"), signature) != 0)
            print_lines("     ", text_at(provider, "signature"));
    }
}

/* An override seldom repeats what the function is for. */
static tenon_value first_described(tenon_value function, tenon_value providers)
{
    for (size_t i = 0; !*text_at(function, "description") && i < tenon_size(providers); i++)
        if (tenon_get(tenon_item(providers, i), "rank").kind == TENON_KIND_INT)
            function = tenon_item(providers, i);
    return function;
}

static tenon_status print_function(tenon_value function, tenon_value providers)
{
    tenon_value signatures = tenon_get(function, "signatures");
    for (size_t i = 0; i < tenon_size(signatures); i++)
        print_title(text_at(function, "name"), text_at(tenon_item(signatures, i), "text"));
    if (!tenon_size(signatures))
        print_title(text_at(function, "name"), text_at(function, "signature"));
    print_description(first_described(function, providers));
    tenon_status status = print_fields(function, "plugin body aliases categories available reason");
    if (*text_at(function, "file")) {
        print_label("source");
        print_safely(text_at(function, "file"));
        fprintf(out, ":%" PRId64 "\n", tenon_as_int(tenon_get(function, "line")));
    }
    print_providers(providers, text_at(function, "signature"));
    return status;
}

static tenon_status print_function_as_json(tenon_value function, tenon_value providers)
{
    tenon_value description = tenon_map();
    tenon_status status = TENON_OK;
    for (size_t i = 0; !status && i < tenon_size(function); i++)
        status = tenon_map_set(description, tenon_key(function, i),
                               tenon_retain(tenon_item(function, i)));
    if (!status)
        status = tenon_map_set(description, "providers", tenon_retain(providers));
    if (!status)
        status = print_json_line(description);
    tenon_release(description);
    return status;
}

/* A name that nothing serves, as when plugins conflict over it, still has its row in the listing.
 */
static tenon_status describe(const char *name, tenon_value *function)
{
    tenon_status status = SESSION_CALL("tenon.describe", function, tenon_string(name));
    if (!status || status == TENON_ERROR_NOT_FOUND)
        return status;
    tenon_value rows;
    if (SESSION_CALL("tenon.functions", &rows, tenon_string(name)))
        return tenon_error_kind();
    for (size_t i = 0; function->kind == TENON_KIND_NIL && i < tenon_size(rows); i++)
        if (strcmp(text_at(tenon_item(rows, i), "name"), name) == 0)
            *function = tenon_retain(tenon_item(rows, i));
    tenon_release(rows);
    return function->kind ? TENON_OK : SESSION_CALL("tenon.describe", function, tenon_string(name));
}

static tenon_status show_function(const command_line *line)
{
    tenon_value function, providers = tenon_nil();
    tenon_status status = describe(line->operands[0], &function);
    if (!status)
        status = SESSION_CALL("tenon.providers", &providers, tenon_string(line->operands[0]));
    if (!status)
        status = (format_is(line, "json") ? print_function_as_json : print_function)(function,
                                                                                     providers);
    tenon_release(function);
    tenon_release(providers);
    return status;
}

static void print_overrides(tenon_value overrides)
{
    for (size_t i = 0; i < tenon_size(overrides); i++) {
        if (i)
            fputs(", ", out);
        else
            print_label("overrides");
        print_safely(text_at(tenon_item(overrides, i), "function"));
        fputs(" of ", out);
        print_safely(text_at(tenon_item(overrides, i), "plugin"));
    }
    if (tenon_size(overrides))
        fputc('\n', out);
}

static tenon_status print_served(const char *plugin)
{
    tenon_value functions;
    tenon_status status = SESSION_CALL("tenon.functions", &functions, tenon_nil(), tenon_nil(),
                                       tenon_nil(), tenon_string(plugin));
    if (tenon_size(functions))
        fputs("serves:\n", out);
    for (size_t i = 0; i < tenon_size(functions); i++) {
        fputs("  ", out);
        print_title(text_at(tenon_item(functions, i), "name"),
                    text_at(tenon_item(functions, i), "signature"));
    }
    tenon_release(functions);
    return status;
}

static tenon_status print_implemented(const char *plugin)
{
    tenon_value interfaces;
    tenon_status status = session_call("tenon.interfaces", NULL, 0, &interfaces);
    for (size_t i = 0; i < tenon_size(interfaces); i++) {
        tenon_value row = tenon_item(interfaces, i), order = tenon_get(row, "order");
        for (size_t place = 0; place < tenon_size(order); place++) {
            if (strcmp(text_at(tenon_item(order, place), "plugin"), plugin) != 0)
                continue;
            print_label("implements");
            print_safely(text_at(row, "name"));
            fprintf(out, ", in place %zu of %zu\n", place + 1, tenon_size(order));
        }
    }
    tenon_release(interfaces);
    return status;
}

static tenon_status print_plugin(tenon_value row)
{
    tenon_status status =
        print_fields(row, "version from state reason file generation build "
                          "live_since worker process memory_mib restarts last_death "
                          "functions needs old_builds notes");
    print_overrides(tenon_get(row, "overrides"));
    if (status || !plugin_is_in_order(row))
        return status;
    status = print_implemented(text_at(row, "name"));
    return status ? status : print_served(text_at(row, "name"));
}

static tenon_status print_type(tenon_value row)
{
    return print_fields(row, "plugin fields size objects methods");
}

static void print_member(tenon_value member)
{
    fputs("  ", out);
    print_title(text_at(member, "name"), text_at(member, "signature"));
    if (tenon_as_bool(tenon_get(member, "optional")))
        fputs("    Optional.\n", out);
    if (tenon_as_bool(tenon_get(member, "first")))
        fputs("    Called by name, it gives the first result that is not nil.\n", out);
    if (*text_at(member, "description"))
        print_lines("    ", text_at(member, "description"));
}

static void print_place(size_t position, tenon_value place)
{
    fprintf(out, "  %zu. ", position);
    print_safely(text_at(place, "name"));
    if (strcmp(text_at(place, "name"), text_at(place, "plugin")) != 0) {
        fputs(", of ", out);
        print_safely(text_at(place, "plugin"));
    }
    fputs(": ", out);
    print_safely(text_at(place, "why"));
    tenon_value lacks = tenon_get(place, "lacks");
    for (size_t i = 0; i < tenon_size(lacks); i++) {
        fputs(i ? ", " : "; without ", out);
        print_safely(tenon_as_string(tenon_item(lacks, i)));
    }
    fputc('\n', out);
}

static tenon_status print_interface(tenon_value row)
{
    tenon_status status = print_fields(row, "owner version");
    tenon_value members = tenon_get(row, "members"), order = tenon_get(row, "order");
    if (tenon_size(members))
        fputs("members:\n", out);
    for (size_t i = 0; i < tenon_size(members); i++)
        print_member(tenon_item(members, i));
    fputs(tenon_size(order) ? "implementations:\n" : "no implementations\n", out);
    for (size_t i = 0; i < tenon_size(order); i++)
        print_place(i + 1, tenon_item(order, i));
    return status;
}

/* Shows the rows of a listing that have exactly that name, and counts them. */
static tenon_status show_rows(const command_line *line, const char *listing, const char *kind,
                              tenon_status (*print_details)(tenon_value row), size_t *shown)
{
    const char *name = line->operands[0];
    tenon_value rows;
    tenon_status status = SESSION_CALL(listing, &rows, tenon_string(name));
    for (size_t i = 0; !status && i < tenon_size(rows); i++) {
        tenon_value row = tenon_item(rows, i);
        if (strcmp(text_at(row, "name"), name) != 0)
            continue;
        if (format_is(line, "json")) {
            status = (*shown)++ ? TENON_OK : print_json_line(row);
            continue;
        }
        if ((*shown)++)
            fputc('\n', out);
        print_title(name, kind);
        print_description(row);
        status = print_details(row);
    }
    tenon_release(rows);
    return status;
}

/* The listing is asked first, since describing what is no function counts as a failure in the
 * host's stats. */
static tenon_status show_listed_function(const command_line *line, size_t *shown)
{
    tenon_value rows;
    tenon_status status = SESSION_CALL("tenon.functions", &rows, tenon_string(line->operands[0]));
    bool is_listed = tenon_size(rows) != 0;
    tenon_release(rows);
    if (!is_listed)
        return status;
    status = show_function(line);
    *shown += !status;
    return status == TENON_ERROR_NOT_FOUND ? TENON_OK : status;
}

int run_show(const command_line *line)
{
    size_t shown = 0;
    if (show_listed_function(line, &shown) ||
        show_rows(line, "tenon.plugins", " (plugin)", print_plugin, &shown) ||
        show_rows(line, "tenon.types", " (type)", print_type, &shown) ||
        show_rows(line, "tenon.interfaces", " (interface)", print_interface, &shown))
        return report_failure();
    /* This gives the error, with its suggestions. */
    return shown ? EXIT_SUCCESS : exit_status_with_hints(line, show_function(line));
}
