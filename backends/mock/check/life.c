/* Creates and destroys a runtime's checker. The first makes the parts that all share, and the last frees
 * them. */
#include "backends/mock/check/check.h"

#include "backends/mock/check/core/context.h"
#include "backends/mock/check/options.h"
#include "backends/mock/check/order/op.h"
#include "backends/mock/check/report/delivery.h"
#include "backends/mock/check/report/files.h"
#include "backends/mock/check/report/suppress.h"
#include "backends/mock/check/rules/host/allocation.h"
#include "backends/mock/check/rules/host/attach.h"
#include "backends/mock/check/rules/host/attachment.h"
#include "backends/mock/check/rules/host/guard.h"
#include "backends/mock/check/rules/host/host_access.h"
#include "backends/mock/check/rules/host/host_transfer.h"
#include "backends/mock/check/rules/host/pending.h"
#include "backends/mock/check/rules/host/withhold.h"
#include "backends/mock/check/rules/kernel/kernel.h"
#include "backends/mock/check/shadow/cell.h"
#include "backends/mock/check/shadow/history.h"
#include "backends/mock/check/shadow/region.h"
#include "backends/mock/check/shadow/run_pool.h"
#include "src/base/time.h"
#include "src/error.h"

#include <stdlib.h>
#include <string.h>

static void release_region_of(struct op *op) {
    anygpu__check_region_release(op->region);
}

static anygpu_status create_findings(struct checker *checker, const struct check_setup *setup) {
    struct finding_options options;
    struct file_names names;
    TRY(anygpu__check_options_read(checker, setup->spec, &options, &names));
    TRY(anygpu__check_files_open(&names, options.vocabulary, &options.files));
    options.found = setup->found;
    options.found_data = setup->data;
    checker->findings = anygpu__check_findings_create(&options, checker->lock);
    if (!checker->findings) {
        anygpu__check_files_close(options.files);
        return anygpu__no_memory();
    }
    anygpu_status status = anygpu__check_suppress_open(setup->spec, &checker->findings->suppressions);
    checker->reports_all = checker->findings->suppressions != NULL;
    if (status != ANYGPU_OK) anygpu__check_findings_close(checker->findings, false);
    return status;
}

static anygpu_status create_parts(struct checker *checker) {
    if (!anygpu__check_order_init(checker) || !anygpu__check_regions_init(checker) ||
        !anygpu__check_shadow_init(checker) || !anygpu__check_run_pool_init(checker) ||
        !anygpu__check_history_init(checker) || !anygpu__check_attach_init(checker) ||
        !anygpu__check_withhold_init(checker) || !anygpu__check_guard_init(checker) ||
        !anygpu__check_pending_init(checker) || !anygpu__check_kernel_rules_init(checker))
        return anygpu__no_memory();
    return ANYGPU_OK;
}

static void free_parts(struct checker *checker) {
    free(checker->order);
    free(checker->regions);
    free(checker->shadow);
    free(checker->run_pool);
    free(checker->history);
    free(checker->attach);
    free(checker->withhold);
    free(checker->guard);
    free(checker->pending);
    free(checker->replicas);
    free(checker->machine->host_filter);
    checker->machine->host_filter = NULL;
}

/* Checkers join and leave one at a time, because the first and the last start and stop a thread. */
static struct mutex joining_lock = MUTEX(RANK_CHECKER_LIST);

static anygpu_status join_machine(struct checker *checker) {
    struct check_machine *machine = checker->machine;
    LOCK(&joining_lock);
    const struct checker *other = LIST_FIRST(&machine->open, checker, link);
    if (other) {
        memcpy(&checker->order, &other->order, sizeof *checker - offsetof(struct checker, order));
    } else if (create_parts(checker) == ANYGPU_OK) {
        machine->has_unchecked_work = false;
        anygpu__check_host_access_start(machine);
    } else {
        free_parts(checker);
        return ANYGPU_ERROR_OUT_OF_MEMORY;
    }
    LOCK(&machine->lock);
    checker->guards_nothing = checker->gave_up = other && other->gave_up;
    list_append(&machine->open, &checker->link);
    return ANYGPU_OK;
}

static void leave_machine(struct checker *checker) {
    struct check_machine *machine = checker->machine;
    LOCK(&joining_lock);
    anygpu__check_checker_lock(checker);
    list_remove(&machine->open, &checker->link);
    checker->is_closed = true;
    anygpu__check_combine_peers(machine);
    anygpu__check_host_transfer_close(checker);
    bool is_last = !machine->open.first;
    if (is_last) anygpu__check_attach_close(checker);
    anygpu__check_regions_close(checker);
    if (is_last) {
        anygpu__check_pending_close(checker);
        anygpu__check_shadow_close(checker);
        anygpu__check_run_pool_close(checker);
        anygpu__check_order_close(checker);
        free_parts(checker);
    }
    anygpu__check_checker_unlock(checker);
    if (is_last) anygpu__check_host_access_stop(machine);
}

static void await_deliverers(const struct checker *checker) {
    LOCK(checker->lock);
    while (checker->deliverers)
        anygpu__base_condition_wait(&checker->machine->delivered, checker->lock, NEVER);
}

/* Frees it unless other runtimes remember its work, and with it the closed ones that they have forgotten. */
static void release_closed(struct checker *checker) {
    struct list *unused = &checker->machine->unused;
    LOCK(checker->lock);
    anygpu__check_checker_release(checker);
    for (struct list_link *link = unused->first, *next; link; link = next) {
        next = link->next;
        free(LIST_ITEM(link, checker, link));
    }
    *unused = (struct list){0};
}

const char *anygpu__check_key(size_t index) {
    return anygpu__check_options_key(index);
}

anygpu_status anygpu__check_validate(const struct spec *spec) {
    struct checker unused = {0};
    return anygpu__check_options_read(&unused, spec, &(struct finding_options){0}, &(struct file_names){0});
}

anygpu_status anygpu__check_create(const struct check_setup *setup, struct checker **out) {
    static const struct checker_listeners listeners = {.gave_up = anygpu__check_guard_apply_all,
                                                       .op_freed = release_region_of};
    *out = NULL;
    struct checker *checker = calloc(1, sizeof *checker);
    if (!checker) return anygpu__no_memory();
    checker->machine = &anygpu__check_machine;
    checker->lock = &checker->machine->lock;
    checker->reference_count = 1;
    checker->is_unchecked_memory = setup->is_unchecked_memory;
    checker->listeners = &listeners;
    checker->device_count = setup->device_count;
    memcpy(checker->capabilities, setup->capabilities, (size_t)setup->device_count * sizeof(uint64_t));
    anygpu_status status = create_findings(checker, setup);
    if (status == ANYGPU_OK && join_machine(checker) != ANYGPU_OK) {
        anygpu__check_findings_close(checker->findings, false);
        status = anygpu__no_memory();
    }
    if (status != ANYGPU_OK) {
        free(checker);
        return status;
    }
    *out = checker;
    return ANYGPU_OK;
}

anygpu_status anygpu__check_destroy(struct checker *checker) {
    if (!checker) return ANYGPU_OK;
    leave_machine(checker);
    await_deliverers(checker);
    anygpu_status status = anygpu__check_findings_close(checker->findings, checker->gave_up);
    release_closed(checker);
    return status;
}

int anygpu__check_exit_status(struct checker *checker) {
    return checker ? anygpu__check_findings_exit_status(checker->findings, checker->gave_up) : 0;
}
