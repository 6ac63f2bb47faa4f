/* A shared object that runs in this process. */
#include "backend/backend.h"
#include "backend/declarations.h"
#include "backend/footprint.h"
#include "base/error.h"
#include "os/float_mode.h"
#include "runtime/descriptors.h"

static bool open_image(build *b)
{
    shared_object *object = &b->file->object;
    b->load_ns = object->opened ? object->opened->opening_ns : 0;
    b->image = object->opened ? object->opened : image_open(object, b->file->name);
    object->opened = NULL;
    return b->image != NULL;
}

static tenon_status load_without_state(build *b, const build_context *context)
{
    if (!open_image(b) ||
        !footprint_leave(b, &b->image->spare, b->image->copy.path, context->settings))
        return tenon_error_kind();
    const tenon_plugin_info *info = b->image->plugin;
    __atomic_store_n(&b->module.descriptor, info, __ATOMIC_RELEASE);
    if (declarations_load(b, info, context) != TENON_OK ||
        (b->backend->introduce && b->backend->introduce(b) != TENON_OK))
        return tenon_error_kind();
    hook_function hook = descriptors_hook(info, TENON_DECLARES_LOAD_, "load");
    size_t turned_away = module_calls_turned_away();
    float_mode mode = float_mode_get();
    tenon_status status = hook ? module_run_hook(&b->module, hook, NULL) : TENON_OK;
    float_mode_set(mode);
    b->hook_settings = hook ? __atomic_load_n(&b->module.settings_read, __ATOMIC_RELAXED) : 0;
    b->load_hook_passed = status == TENON_OK;
    /* With the state that it wanted, the hook might have passed. */
    bool cannot_be_judged = context->only_looks && module_calls_turned_away() != turned_away;
    if (status != TENON_OK && !cannot_be_judged)
        return error_prefix("its load hook failed: ");
    return TENON_OK;
}

/* A request may be tried several times before its discarded builds are finished, and a build that
 * has passed its trial is loaded again to serve. */
static const bindings *earlier_try(const build *b)
{
    for (const build *tried = b->plugin->builds; tried != b; tried = tried->next)
        if (plugin_files_are_one_build(tried->file, b->file) && tried->phase <= BUILD_RETIRED &&
            !tried->generation && bindings_have_state(&tried->bindings))
            return &tried->bindings;
    return NULL;
}

static bool has_clean_up_hooks(const tenon_plugin_info *info)
{
    EACH_DECLARED (tenon_hook_info, hook, info, TENON_DECLARES_DESTROY_)
        return true;
    return descriptors_hook(info, TENON_DECLARES_UNLOAD_, "unload") != NULL;
}

static tenon_status load(build *b, const build_context *context)
{
    tenon_status status = load_without_state(b, context);
    if (status != TENON_OK)
        return status;
    b->is_withheld = context->only_looks && b->module.lacks_state;
    if (b->is_withheld) {
        statics_forsake(&b->statics, b->image->plugin);
        return TENON_OK;
    }
    if (has_clean_up_hooks(b->image->plugin))
        statics_need(&b->statics, b->image->plugin);
    bindings_join_state(&b->bindings, earlier_try(b));
    return TENON_OK;
}

static tenon_status start(build *b, const build_context *context)
{
    return build_load(b, context, load);
}

static bool awaits_create(const build *b)
{
    return bindings_await_create(&b->bindings);
}

static tenon_status create(build *b)
{
    return bindings_create_state(&b->bindings);
}

static void finish(build *b)
{
    hook_function hook = b->load_hook_passed && !b->is_withheld
                             ? descriptors_hook(b->image->plugin, TENON_DECLARES_UNLOAD_, "unload")
                             : NULL;
    if (hook)
        module_run_destructor_unlocked(&b->module, hook, NULL);
}

static bool unmap(build *b)
{
    if (!b->image)
        return true;
    if (b->is_withheld) {
        b->resident = format_text("it never had its state, so its unload hook has not run");
        return false;
    }
    statics_let_go(&b->statics);
    bool is_risky = b->image->risk && !b->file->manifest->unloadable;
    if (is_risky)
        b->resident = format_text("it %s, so it may have left a thread or handler behind; if it "
                                  "does not, declare the plugin .unloadable",
                                  b->image->risk);
    if (!is_risky)
        __atomic_store_n(&b->module.descriptor, NULL, __ATOMIC_RELAXED);
    bool is_gone = image_close(b->image, !is_risky);
    b->image = NULL;
    if (is_gone)
        footprint_erase(b);
    if (!is_gone && !is_risky)
        b->resident = format_text("the dynamic linker would not unload it");
    return is_gone;
}

static const copy *copy_of(const build *b)
{
    return &b->image->copy;
}

const backend native_backend = {.is_probed = true,
                                .isolated = &remote_backend,
                                .examine = examine_shared_object,
                                .start = start,
                                .awaits_create = awaits_create,
                                .create = create,
                                .finish = finish,
                                .unmap = unmap,
                                .copy_of = copy_of};

static tenon_status start_in_probe(build *b, const build_context *context)
{
    b->bindings.may_lack_owners = true;
    return build_load(b, context, load_without_state);
}

static bool stay_mapped(build *b)
{
    (void)b;
    return false;
}

const backend probe_backend = {.start = start_in_probe, .unmap = stay_mapped};
