#include "models/pe/channel.h"
#include "models/pe/alu.h"

ts_channel *channel_new(ts_channel_def def) {
    ts_channel *channel = arena_take(def.from->arena, sizeof *channel);
    channel->def = def;
    channel->def.name = g_intern_string(def.name ? def.name : "channel");
    return channel;
}

void channel_clear(ts_channel *channel) {
    fifo_clear(&channel->fifo);
    ring_clear(&channel->ring);
    g_clear_pointer(&channel->landing, buffer_free);
}

void channel_lay(ts_channel *channel) {
    const ts_channel_def *def = &channel->def;
    StaticNetwork *network = def->from->chip->static_network;
    channel->is_ring = !network;
    if (network)
        route_lay(&channel->route, network, def->from->arena, def->from->cluster, def->to->cluster);
}

bool channel_open(ts_channel *channel, GError **error) {
    const ts_channel_def *def = &channel->def;
    if (channel->is_ring)
        return ring_open(&channel->ring, &channel->fifo, def, error);
    if (route_room(&channel->route) > FIFO_MAX_DEPTH)
        return error_set(error, STATUS_BAD_INPUT,
                         "channel %s from %s has buffers for more than %d words on its way: lower "
                         "machine.noc.buffer_flits",
                         def->name, def->from->core.name, FIFO_MAX_DEPTH);
    route_open(&channel->route, &channel->fifo, def->name, &def->from->core, &def->to->core);
    if (!def->token_words)
        return true;
    channel->landing = buffer_new(def->name, NUMBER_FLOAT32, def->token_words, &def->to->core);
    return pe_allocate_buffer(def->to, channel->landing, error);
}

void channel_close(ts_channel *channel) {
    if (channel->is_ring)
        ring_close(&channel->ring);
    else
        route_close(&channel->route);
    if (channel->landing)
        pe_release_buffer(channel->def.to->chip, channel->landing);
}

void channel_expect_end(ts_task *task, const ts_channel *channel, bool sends) {
    const char *verb = sends ? "sends" : "receives";
    if (!channel)
        task_fault(&task->core, "it %s on a channel that is NULL", verb);
    const ts_channel_def *def = &channel->def;
    if (task != (sends ? def->from : def->to))
        task_fault(&task->core, "it %s on '%s', which goes from %s to %s", verb, def->name,
                   def->from->core.name, def->to->core.name);
}

void ts_send(ts_task *task, ts_channel *channel, ts_word word) {
    if (G_UNLIKELY(!channel || channel->def.from != task))
        channel_expect_end(task, channel, true);
    alu_await(task, word);
    channel_send(channel, word.opaque);
}

ts_word ts_receive(ts_task *task, ts_channel *channel) {
    if (G_UNLIKELY(!channel || channel->def.to != task))
        channel_expect_end(task, channel, false);
    return (ts_word){.opaque = channel_receive(channel)};
}

void ts_flush(ts_task *task, ts_channel *channel) {
    channel_expect_end(task, channel, true);
    if (channel->is_ring)
        ring_flush(&channel->ring);
}
