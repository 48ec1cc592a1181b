// Decides which cycle is shown as real time passes, and has the run simulated that far.
#pragma once

#include "viz/recorder/history.h"

typedef struct {
    Feed *feed;
    double cursor; // where it is to be; the simulation may not have got there yet
    double pace;   // its speed over the default one
    bool is_paused;
    bool was_paused; // by the user, at any time
} Player;

Player player_new(Feed *feed);

// Moves on by that many seconds of real time. The deadline is as for Feed's advance.
void player_tick(Player *player, double seconds, gint64 deadline);
// The cycle to draw: the cursor, or the last one that all tasks have got past.
Cycle player_cycle(const Player *player);
// In cycles a second.
double player_speed(const Player *player);
bool player_is_behind(const Player *player);
bool player_is_at_end(const Player *player);

void player_toggle(Player *player);
void player_change_pace(Player *player, double factor);
// Pauses there. CYCLE_NEVER is the end.
void player_seek(Player *player, Cycle cycle);
// `way` is 1 or -1. A step is a tenth of a second of play or, if it is fine, the least there is.
void player_step(Player *player, int way, bool is_fine);
