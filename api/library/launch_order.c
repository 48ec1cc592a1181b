#include "api/library/launch_order.h"

static QueuedLaunch **last_users_of_clusters(const QueuedLaunch *queued) {
    return queued->owner->last_in_cluster + queued->stage->first_cluster;
}

static tilesim_buffer *buffer_at(const GPtrArray *buffers, guint index) {
    return buffers->pdata[index];
}

static void add_once(void *launch, void *value, void *set) {
    (void)value;
    if (launch)
        g_hash_table_add(set, launch);
}

GList *launch_order_predecessors(const QueuedLaunch *queued) {
    g_autoptr(GHashTable) set = g_hash_table_new(NULL, NULL);
    for (int i = 0; i < stage_clusters(queued->stage); i++)
        add_once(last_users_of_clusters(queued)[i], NULL, set);
    for (guint i = 0; i < queued->read->len; i++)
        add_once(buffer_at(queued->read, i)->writer, NULL, set);
    for (guint i = 0; i < queued->written->len; i++) {
        add_once(buffer_at(queued->written, i)->writer, NULL, set);
        g_hash_table_foreach(buffer_at(queued->written, i)->readers, add_once, set);
    }
    return g_hash_table_get_keys(set);
}

void launch_order_add(QueuedLaunch *queued, const GList *predecessors) {
    for (const GList *item = predecessors; item; item = item->next) {
        g_ptr_array_add(((QueuedLaunch *)item->data)->followers, queued);
        queued->awaited++;
    }
    for (int i = 0; i < stage_clusters(queued->stage); i++)
        last_users_of_clusters(queued)[i] = queued;
    for (guint i = 0; i < queued->read->len; i++)
        g_hash_table_add(buffer_at(queued->read, i)->readers, queued);
    for (guint i = 0; i < queued->written->len; i++) {
        buffer_at(queued->written, i)->writer = queued;
        g_hash_table_remove_all(buffer_at(queued->written, i)->readers);
    }
}

void launch_order_remove(const QueuedLaunch *queued, GPtrArray *ready) {
    for (int i = 0; i < stage_clusters(queued->stage); i++)
        if (last_users_of_clusters(queued)[i] == queued)
            last_users_of_clusters(queued)[i] = NULL;
    for (guint i = 0; i < queued->read->len; i++)
        g_hash_table_remove(buffer_at(queued->read, i)->readers, queued);
    for (guint i = 0; i < queued->written->len; i++)
        if (buffer_at(queued->written, i)->writer == queued)
            buffer_at(queued->written, i)->writer = NULL;
    for (guint i = 0; i < queued->followers->len; i++) {
        QueuedLaunch *follower = queued->followers->pdata[i];
        if (--follower->awaited == 0)
            g_ptr_array_add(ready, follower);
    }
}

bool launch_order_is_needed(const tilesim_buffer *buffer) {
    return buffer->writer || g_hash_table_size(buffer->readers) > 0;
}
