/* A plugin's old builds, for people. One that links a library keeps a build for each reload. */
#ifndef CLI_OLD_BUILDS_H
#define CLI_OLD_BUILDS_H

#include <tenon.h>

/* How many builds each holder has: "2 (a call in flight), 40 (mapped for good: ...)". If
 * `is_brief`, a holder's explanation is left out. Nil with an error. [owned] */
tenon_value old_builds_text(tenon_value old_builds, bool is_brief);

#endif
