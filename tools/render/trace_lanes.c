#include "render/trace_lanes.h"

#include "support/sorted.h"

/* What decides where a process goes. */
struct family_member {
    struct family_member *parent;
    uint64_t children_end_us;
    bool children_overlap, works_beside_children, is_nested;
    double busy_us; /* with that of the processes inside it */
};

struct lane_choice {
    struct track *tracks;
    struct family_member *members; /* in the same order */
    GArray *order;                 /* their indexes: parents before children, and those by time */
};

/* A briefer one may only have waited for its child to be loaded. */
static bool sleeps(const struct lifespan *lifespan)
{
    const double shortest_sleep_us = 250000, least_cpus = 0.01;
    return lifespan->working_us >= shortest_sleep_us &&
           lifespan->cpu_us < least_cpus * lifespan->working_us;
}

static void gather_members(const struct lane_choice *choice, const struct timeline *timeline)
{
    const struct dataset *dataset = timeline->report->table->dataset;
    for (const struct lifespan *lifespan = timeline->lifespans;
         lifespan < timeline->lifespans + timeline->count; lifespan++) {
        const struct process *process = lifespan->program->process;
        guint index = dataset_index_of(dataset, process);
        struct family_member *member = &choice->members[index];
        member->works_beside_children |= lifespan->works_beside_children;
        member->busy_us += sleeps(lifespan) ? 0 : lifespan->working_us;
        if (lifespan->program != process->programs[0])
            continue;
        g_array_append_val(choice->order, index);
        if (!process->parent)
            continue;
        struct family_member *parent = member->parent =
            &choice->members[dataset_index_of(dataset, process->parent)];
        parent->children_overlap |= choice->tracks[index].begin_us < parent->children_end_us;
        parent->children_end_us = MAX(parent->children_end_us, choice->tracks[index].end_us);
    }
}

static int compare_times(gconstpointer left, gconstpointer right)
{
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static bool fits_inside(const struct track *child, const struct track *parent)
{
    size_t before = count_up_to(&child->begin_us, parent->borders, parent->border_count,
                                sizeof(uint64_t), compare_times);
    return child->host == parent->host && before > 0 && before < parent->border_count &&
           child->end_us <= parent->borders[before];
}

static const struct track *parent_track(const struct lane_choice *choice, guint index)
{
    return &choice->tracks[choice->members[index].parent - choice->members];
}

/* One that runs several children at once, as make -j does, holds none of them. */
static void nest_children(const struct lane_choice *choice)
{
    for (guint i = choice->order->len; i-- > 0;) {
        guint index = g_array_index(choice->order, guint, i);
        struct family_member *member = &choice->members[index], *parent = member->parent;
        struct track *track = &choice->tracks[index];
        member->is_nested = parent && !parent->children_overlap && !parent->works_beside_children &&
                            fits_inside(track, parent_track(choice, index));
        track->is_waiting = member->busy_us < (double)(track->end_us - track->begin_us) / 2;
        if (member->is_nested)
            parent->busy_us += member->busy_us;
    }
}

static int compare_beginnings(gconstpointer a, gconstpointer b)
{
    const struct track *left = *(struct track *const *)a, *right = *(struct track *const *)b;
    return left->host != right->host               ? COMPARE(left->host, right->host)
           : left->is_waiting != right->is_waiting ? COMPARE(left->is_waiting, right->is_waiting)
                                                   : COMPARE(left->begin_us, right->begin_us);
}

static int compare_ends(gconstpointer a, gconstpointer b)
{
    const struct track *left = a, *right = b;
    return left->end_us != right->end_us ? COMPARE(left->end_us, right->end_us)
                                         : COMPARE(left->lane, right->lane);
}

static int compare_lanes(gconstpointer left, gconstpointer right)
{
    return COMPARE(((const struct track *)left)->lane, ((const struct track *)right)->lane);
}

static struct track *first_of(GTree *tracks)
{
    GTreeNode *node = g_tree_node_first(tracks);
    return node ? g_tree_node_key(node) : NULL;
}

static void empty(GTree *tracks)
{
    for (struct track *track; (track = first_of(tracks));)
        g_tree_remove(tracks, track);
}

/* Each takes the first free lane of its host and its kind. */
static void fill_lanes(GPtrArray *tracks)
{
    g_ptr_array_sort(tracks, compare_beginnings);
    g_autoptr(GTree) running = g_tree_new(compare_ends);
    g_autoptr(GTree) ended = g_tree_new(compare_lanes);
    int lanes = 0;
    for (guint i = 0; i < tracks->len; i++) {
        struct track *track = tracks->pdata[i], *other = i > 0 ? tracks->pdata[i - 1] : track;
        if (track->host != other->host || track->is_waiting != other->is_waiting) {
            lanes = track->host == other->host ? lanes : 0;
            empty(running);
            empty(ended);
        }
        while ((other = first_of(running)) && other->end_us < track->begin_us) {
            g_tree_remove(running, other);
            g_tree_insert(ended, other, NULL);
        }
        other = first_of(ended);
        track->opens_lane = !other;
        track->lane = other ? other->lane : ++lanes;
        g_tree_insert(running, track, NULL);
        if (other)
            g_tree_remove(ended, other);
    }
}

void trace_lanes_choose(struct track *tracks, const struct timeline *timeline)
{
    guint count = timeline->report->table->dataset->processes->len;
    g_autofree struct family_member *members = g_new0(struct family_member, count);
    g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(guint));
    struct lane_choice choice = {tracks, members, order};
    gather_members(&choice, timeline);
    nest_children(&choice);
    g_autoptr(GPtrArray) outermost = g_ptr_array_new();
    for (guint i = 0; i < count; i++)
        if (!members[i].is_nested)
            g_ptr_array_add(outermost, &tracks[i]);
    fill_lanes(outermost);
    for (guint i = 0; i < order->len; i++) {
        guint index = g_array_index(order, guint, i);
        if (members[index].is_nested)
            tracks[index].lane = parent_track(&choice, index)->lane;
    }
}
