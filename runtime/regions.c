#include "runtime/regions.h"

#include "package/shape_text.h"

#include <stdlib.h>

static size_t port_count(const Regions *regions)
{
    return regions->meta->input_count + regions->meta->output_count;
}

bool regions_init(Regions *regions, const ModelMeta *meta, Failure *failure)
{
    *regions = (Regions){ .meta = meta };
    size_t count = port_count(regions);
    regions->by_port = calloc(count + 1, sizeof(Region));
    regions->order = calloc(count + 1, sizeof(size_t));
    regions->reach = calloc(count + 1, sizeof(uintptr_t));
    if (!regions->by_port || !regions->order || !regions->reach)
        return failed_allocation(failure);
    for (size_t port = 0; port < count; port++)
        regions->order[port] = port;
    return true;
}

void regions_clear(Regions *regions)
{
    free(regions->by_port);
    free(regions->order);
    free(regions->reach);
}

/* Shell's sort, because qsort may allocate. */
static void sort_by_address(Regions *regions)
{
    const Region *by_port = regions->by_port;
    size_t *order = regions->order;
    size_t count = port_count(regions);
    for (size_t gap = count; gap > 1;) {
        gap = (gap + 2) / 3;
        for (size_t i = gap; i < count; i++) {
            size_t port = order[i], j = i;
            for (; j >= gap && by_port[order[j - gap]].begin > by_port[port].begin; j -= gap)
                order[j] = order[j - gap];
            order[j] = port;
        }
    }
}

static ShapeText title(const ModelMeta *meta, size_t port)
{
    if (port < meta->input_count)
        return port_title("input", port, &meta->inputs[port]);
    return port_title("output", port - meta->input_count, &meta->outputs[port - meta->input_count]);
}

/* Goes up through memory, remembering how far the regions so far reach. */
bool regions_check(Regions *regions, Failure *failure)
{
    typedef struct Reach {
        uintptr_t end;
        size_t port;
    } Reach;

    if (regions->disjoint)
        return true;
    const ModelMeta *meta = regions->meta;
    Reach any = { 0 }, written = { 0 };
    sort_by_address(regions);
    for (size_t i = 0; i < port_count(regions); i++) {
        size_t port = regions->order[i];
        Region own = regions->by_port[port];
        regions->reach[i] = any.end;
        if (own.end == own.begin)
            continue;
        bool is_output = port >= meta->input_count;
        Reach other = is_output ? any : written;
        if (own.begin < other.end)
            return failed(failure, OM2_BAD_ARGUMENT,
                          "%s overlaps %s\n  hint: give each output memory of its own%s",
                          title(meta, port).text, title(meta, other.port).text,
                          meta->cache_count ? ", or a cache its input's data and strides" : "");
        if (own.end > any.end)
            any = (Reach){ own.end, port };
        if (is_output)
            written = (Reach){ own.end, port };
    }
    regions->reach[port_count(regions)] = any.end;
    regions->disjoint = true;
    return true;
}

bool regions_touch(const Regions *regions, const void *data, size_t bytes)
{
    uintptr_t begin = (uintptr_t)data, end = begin + bytes;
    size_t before = 0; /* how many start before the block ends */
    for (size_t limit = port_count(regions); before < limit;) {
        size_t middle = (before + limit) / 2;
        if (regions->by_port[regions->order[middle]].begin < end)
            before = middle + 1;
        else
            limit = middle;
    }
    return regions->reach[before] > begin;
}
