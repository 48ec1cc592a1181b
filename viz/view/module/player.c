#include "viz/view/module/player.h"

#include <math.h>

// It starts slowly enough to follow the first cycles, and gathers speed until it would play the
// whole run in full_speed_seconds. Together, that is about 20 s.
static const double first_speed = 6, growth_per_second = 3, full_speed_seconds = 17.5;

Player player_new(Feed *feed) {
    return (Player){.feed = feed, .pace = 1};
}

static Cycle last_recorded(const Player *player) {
    return MAX(history_end(player->feed->history) - 1, 0);
}

Cycle player_cycle(const Player *player) {
    return (Cycle)fmin(player->cursor, (double)last_recorded(player));
}

double player_speed(const Player *player) {
    const History *history = player->feed->history;
    // On a timeline that is zoomed in, it takes as long to cross what is visible.
    CycleSpan visible = history->focus;
    if (visible.to == CYCLE_NEVER)
        visible.to = history->expected_end;
    double length = span_length(visible);
    double gathered = first_speed + growth_per_second * (double)player_cycle(player);
    return player->pace * (length > 0 ? fmin(gathered, length / full_speed_seconds) : gathered);
}

bool player_is_behind(const Player *player) {
    const History *history = player->feed->history;
    return history->state == HISTORY_GROWING && player->cursor >= (double)history_end(history);
}

bool player_is_at_end(const Player *player) {
    return player->feed->history->state != HISTORY_GROWING &&
           player_cycle(player) == last_recorded(player);
}

void player_tick(Player *player, double seconds, gint64 deadline) {
    Feed *feed = player->feed;
    // A run that cannot keep up is shown as fast as it goes, and builds up no debt.
    if (!player->is_paused)
        player->cursor = fmin(player->cursor, (double)history_end(feed->history)) +
                         seconds * player_speed(player);
    Cycle cycle = (Cycle)(player->cursor = fmin(player->cursor, 0x1p62));
    // A pause shows one cycle alone, where play shows all since the last picture.
    if (player->is_paused)
        feed->advance(feed, cycle, deadline);
    feed->advance(feed, cycle + 1, deadline);
    if (player_is_at_end(player)) {
        player->cursor = (double)last_recorded(player);
        player->is_paused = true;
    }
}

void player_seek(Player *player, Cycle cycle) {
    player->cursor = (double)MAX(cycle, 0);
    player->is_paused = player->was_paused = true;
}

void player_toggle(Player *player) {
    bool was_playing = !player->is_paused;
    player_seek(player, player_is_at_end(player) ? 0 : player_cycle(player));
    player->is_paused = was_playing;
}

void player_change_pace(Player *player, double factor) {
    player->pace = CLAMP(player->pace * factor, 0x1p-30, 0x1p10);
}

void player_step(Player *player, int way, bool is_fine) {
    const History *history = player->feed->history;
    Cycle cycle = player_cycle(player);
    Cycle target = cycle + way * (is_fine ? 1 : (Cycle)fmax(player_speed(player) / 10, 1));
    // Where records have been merged, a step goes at least to the next one.
    Cycle start = history_record(history, history_find(history, cycle))->cycle;
    guint next = MIN(history_find(history, cycle) + 1, history->records->len - 1);
    player_seek(player, way > 0 ? MAX(target, history_record(history, next)->cycle)
                                : MIN(target, start - 1));
}
