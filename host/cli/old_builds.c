#include "old_builds.h"

#include "output.h"

#include <string.h>

static const char *holder_at(tenon_value old_builds, size_t index)
{
    return text_at(tenon_item(old_builds, index), "held_by");
}

/* 0 unless the build at `index` is the first with its holder. */
static size_t count_from(tenon_value old_builds, size_t index)
{
    size_t count = 0;
    for (size_t i = 0; i < tenon_size(old_builds); i++) {
        if (strcmp(holder_at(old_builds, i), holder_at(old_builds, index)) != 0)
            continue;
        if (i < index)
            return 0;
        count++;
    }
    return count;
}

tenon_value old_builds_text(tenon_value old_builds, bool is_brief)
{
    tenon_value text = tenon_string("");
    for (size_t i = 0; text.kind && i < tenon_size(old_builds); i++) {
        size_t count = count_from(old_builds, i);
        if (!count)
            continue;
        const char *holder = holder_at(old_builds, i);
        tenon_value before = text;
        text = tenon_format("%s%s%zu (%.*s)", tenon_as_string(before), i ? ", " : "", count,
                            (int)strcspn(holder, is_brief ? ":" : ""), holder);
        tenon_release(before);
    }
    return text;
}
