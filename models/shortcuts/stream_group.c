#include "models/shortcuts/stream_group.h"

#include "models/shortcuts/stream_bulk.h"

// Divisible by the usual ratios between two tasks' words for each element.
enum { FIRST_PACE = 5040, MOST_PACE = 64 };

static bool is_streaming(const ts_task *task) {
    return task->core.continuation && task->cursor->left >= GROUP_LEAST_ELEMENTS;
}

// A task that is not in a long stream yet, and without which this one's group is not whole.
static const ts_task *awaited_by(const ts_task *task) {
    const ts_task *awaited = is_streaming(task) ? task->loop->latecomer : task;
    return awaited && !is_streaming(awaited) ? awaited : NULL;
}

static void admit(Group *group, ts_task *task, int64_t pace) {
    Member member = {task, pace};
    g_array_append_val(group->members, member);
    task->loop->group_pace = pace;
    task->loop->unsorted_senders = 0;
}

// Follows one channel from a member. False if what is at its other end cannot join.
static bool follow(Group *group, ts_task *task, ts_channel *channel) {
    bool sends = channel->def.from == task;
    ts_task *peer = sends ? channel->def.to : channel->def.from;
    int64_t words = task->loop->group_pace * (sends ? channel->sends : channel->receives);
    int peer_uses = sends ? channel->receives : channel->sends;
    group->latecomer = awaited_by(peer);
    if (group->latecomer || !peer_uses || words > INT32_MAX)
        return false;
    if (!peer->loop->group_pace)
        admit(group, peer, MAX((int32_t)words / peer_uses, 1));
    channel->is_in_group = true;
    group->deepest = MAX(group->deepest, channel->ends.depth);
    group->most_words = MAX(group->most_words, words);
    g_ptr_array_add(group->channels, channel);
    channel->def.to->loop->unsorted_senders += channel->sends;
    return peer->loop->group_pace * peer_uses == words;
}

static bool spread(Group *group) {
    for (guint i = 0; i < group->members->len; i++) {
        ts_task *task = member_at(group, i)->task;
        for (const Action *action = task->loop->actions; action->code != ACTION_END; action++)
            if (action_is_transfer(action) && !action_channel(action)->is_in_group &&
                !follow(group, task, action_channel(action)))
                return false;
    }
    return true;
}

static int64_t common_divisor(int64_t a, int64_t b) {
    return b ? common_divisor(b, a % b) : a;
}

// Kahn's topological sort, which also reduces the paces to the least that balance.
static bool sort(Group *group) {
    g_autoptr(GArray) found = group->members;
    group->members = g_array_sized_new(false, false, sizeof(Member), found->len);
    int64_t divisor = FIRST_PACE;
    for (guint i = 0; i < found->len; i++) {
        const Member *member = &g_array_index(found, Member, i);
        divisor = member->pace == divisor ? divisor : common_divisor(member->pace, divisor);
        if (!member->task->loop->unsorted_senders)
            g_array_append_vals(group->members, member, 1);
    }
    group->most_words /= divisor;
    bool is_usable = true;
    for (guint i = 0; i < group->members->len; i++) {
        const Loop *loop = member_at(group, i)->task->loop;
        is_usable &= (member_at(group, i)->pace /= divisor) <= MOST_PACE &&
                     loop_has_independent_accesses(loop) && stream_bulk_applies(loop);
        for (const Action *action = loop->actions; action->code != ACTION_END; action++) {
            ts_task *next = action->kind == ACTION_SEND ? action_channel(action)->def.to : NULL;
            if (next && !--next->loop->unsorted_senders)
                g_array_append_vals(group->members, &(Member){next, next->loop->group_pace}, 1);
        }
    }
    return is_usable && group->members->len == found->len;
}

bool group_gather(Group *group, ts_task *task) {
    // Most tasks start their stream before some neighbour does.
    for (const Action *action = task->loop->actions; action->code != ACTION_END; action++)
        if (action_is_transfer(action) && !(is_streaming(action_channel(action)->def.from) &&
                                            is_streaming(action_channel(action)->def.to)))
            return false;
    *group = (Group){g_array_sized_new(false, false, sizeof(Member), 64),
                     g_ptr_array_sized_new(128), .deepest = 0};
    admit(group, task, FIRST_PACE);
    bool is_whole = spread(group) && sort(group);
    task->loop->group_pace = 0;
    for (guint i = 0; i < group->channels->len; i++) {
        ts_channel *channel = group->channels->pdata[i];
        channel->is_in_group = false;
        Loop *from = channel->def.from->loop, *to = channel->def.to->loop;
        from->group_pace = to->group_pace = 0;
        from->latecomer = to->latecomer = group->latecomer;
    }
    if (!is_whole)
        group_clear(group);
    return is_whole;
}

void group_clear(Group *group) {
    g_array_unref(group->members);
    g_ptr_array_unref(group->channels);
}
