/* What stands in for /sys/devices/system/cpu and /proc/cpuinfo. */
#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/program/view/folder.h"
#include "harness/shared/view.h"

#include <string.h>

struct seat {
    unsigned processor, package;
    unsigned core, cores; /* Within the package. */
    struct processor_set in_core, in_package;
};

static struct seat seat_of(unsigned processor, const struct processor_set *all,
                           const struct seats *seats)
{
    struct seat seat = { .processor = processor, .package = seats->package[processor] };

    EACH_PROCESSOR (other, all) {
        if (seats->package[other] != seat.package)
            continue;
        processors_add(&seat.in_package, other);
        if (seats->core[other] == seats->core[processor])
            processors_add(&seat.in_core, other);
        seat.cores += seats->core[other] == other;
        seat.core += seats->core[other] == other && other < seats->core[processor];
    }
    return seat;
}

/* Older programs know the first of each pair of names, and newer ones the second. */
static void write_topology(const struct folder *of_processor, const struct seat *seat,
                           unsigned bits)
{
    AUTO_FOLDER struct folder folder = folder_make(of_processor, "topology");

    folder_write(&folder, "physical_package_id", "%u\n", seat->package);
    folder_write(&folder, "core_id", "%u\n", seat->core);
    folder_write_mask(&folder, "thread_siblings", seat->in_core, bits);
    folder_write_mask(&folder, "core_cpus", seat->in_core, bits);
    folder_write_list(&folder, "thread_siblings_list", seat->in_core);
    folder_write_list(&folder, "core_cpus_list", seat->in_core);
    folder_write_mask(&folder, "core_siblings", seat->in_package, bits);
    folder_write_mask(&folder, "package_cpus", seat->in_package, bits);
    folder_write_list(&folder, "core_siblings_list", seat->in_package);
    folder_write_list(&folder, "package_cpus_list", seat->in_package);
}

/* The real first processor's paragraph, so that its model and its instructions stay true. */
static void add_paragraph(struct text *cpuinfo, const char *real, const struct seat *seat)
{
    const struct {
        const char *key;
        unsigned value;
    } ours[] = {
        { "processor\t", seat->processor },
        { "physical id\t", seat->package },
        { "siblings\t", processors_count(&seat->in_package) },
        { "core id\t\t", seat->core },
        { "cpu cores\t", seat->cores },
        { "apicid\t\t", seat->processor },
        { "initial apicid\t", seat->processor },
    };
    AUTO_FREE char *copy = xstrdup(real);
    struct lines lines = { .rest = copy };

    for (const char *line; (line = lines_next(&lines)) != NULL && *line != '\0';) {
        size_t i = 0;

        while (i < COUNT_OF(ours) && !starts_with(line, ours[i].key))
            i++;
        if (i < COUNT_OF(ours))
            text_printf(cpuinfo, "%s: %u\n", ours[i].key, ours[i].value);
        else
            text_printf(cpuinfo, "%s\n", line);
    }
    text_add(cpuinfo, "\n");
}

void view_write_processors(const struct folder *view, const struct shape *shape,
                           const struct seats *seats)
{
    const struct processor_set all = nodes_processors(shape);
    const unsigned span = processors_span(&all);
    AUTO_FOLDER struct folder processors = folder_make(view, VIEW_PROCESSORS);
    AUTO_TEXT struct text cpuinfo = { 0 };
    struct processor_set offline = { 0 };
    char real[8192];

    for (unsigned processor = 0; processor < span; processor++)
        if (!processor_is_in(&all, processor))
            processors_add(&offline, processor);
    folder_write_list(&processors, "online", all);
    folder_write_list(&processors, "offline", offline);
    folder_write_list(&processors, "present", all);
    folder_write(&processors, "possible", "%s%u\n", span > 1 ? "0-" : "", span - 1);
    folder_write(&processors, "kernel_max", "%d\n", PROCESSORS_MAX - 1);

    file_read_start("/proc/cpuinfo", real, sizeof real);
    EACH_PROCESSOR (processor, &all) {
        const struct seat seat = seat_of(processor, &all, seats);
        AUTO_FOLDER struct folder folder = folder_make(&processors, "cpu%u", processor);

        write_topology(&folder, &seat, span);
        folder_link(&folder, "../.." VIEW_NODES "/node%u", node_having(shape, processor));
        add_paragraph(&cpuinfo, real, &seat);
    }
    folder_write_mask(view, VIEW_NEAR_DEVICES, all, span);
    folder_write(view, VIEW_CPUINFO, "%s", text_string(&cpuinfo));
}
