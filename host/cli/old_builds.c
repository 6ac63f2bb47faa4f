#include "old_builds.h"

#include "output.h"

#include <string.h>

static const char *holder_at(tenon_value old_builds, size_t index)
{
    return text_at(tenon_item(old_builds, index), "held_by");
}

/* 0 unless the build at `index` is the first whose holder reads the same up to one of `ends`. */
static size_t count_from(tenon_value old_builds, size_t index, const char *ends)
{
    const char *own = holder_at(old_builds, index);
    size_t count = 0, size = strcspn(own, ends);
    for (size_t i = 0; i < tenon_size(old_builds); i++) {
        const char *other = holder_at(old_builds, i);
        if (strcspn(other, ends) != size || strncmp(other, own, size) != 0)
            continue;
        if (i < index)
            return 0;
        count++;
    }
    return count;
}

tenon_value old_builds_text(tenon_value old_builds, bool is_brief)
{
    const char *ends = is_brief ? ":" : "";
    tenon_value text = tenon_string("");
    for (size_t i = 0; text.kind && i < tenon_size(old_builds); i++) {
        size_t count = count_from(old_builds, i, ends);
        if (!count)
            continue;
        const char *holder = holder_at(old_builds, i);
        tenon_value before = text;
        text = tenon_format("%s%s%zu (%.*s)", tenon_as_string(before), i ? ", " : "", count,
                            (int)strcspn(holder, ends), holder);
        tenon_release(before);
    }
    return text;
}
