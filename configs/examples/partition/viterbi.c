// Viterbi decoding of the rate 1/2 code of constraint length 7. It must recover the message,
// though one bit in every 23 symbols is flipped.
#include <stdint.h>
#include <string.h>

enum { STATES = 64, TAIL = 6, BITS = 256 };

uint8_t message[BITS], received[BITS];
uint8_t symbol_of[2 * STATES]; // for each content of the shift register
uint8_t distance[4][4];
uint8_t decisions[BITS][STATES];
int metrics[STATES], next_metrics[STATES];

static unsigned parity(unsigned bits) {
    bits ^= bits >> 4;
    bits ^= bits >> 2;
    return (bits ^ bits >> 1) & 1;
}

static void advance(int time) {
    const uint8_t *cost = distance[received[time]];
    for (int state = 0; state < STATES; state++) {
        int low = metrics[state >> 1] + cost[symbol_of[state]];
        int high = metrics[(state >> 1) + STATES / 2] + cost[symbol_of[state + STATES]];
        decisions[time][state] = high < low;
        next_metrics[state] = high < low ? high : low;
    }
    memcpy(metrics, next_metrics, sizeof metrics);
}

int main(void) {
    for (unsigned bits = 0; bits < 2 * STATES; bits++)
        symbol_of[bits] = (uint8_t)(parity(bits & 0171) << 1 | parity(bits & 0133));
    for (int a = 0; a < 4; a++)
        for (int b = 0; b < 4; b++)
            distance[a][b] = (uint8_t)(((a ^ b) & 1) + ((a ^ b) >> 1));
    uint32_t random = 1, shifted = 0;
    for (int time = 0; time < BITS; time++) {
        random = random * 1664525 + 1013904223;
        message[time] = time < BITS - TAIL ? (uint8_t)(random >> 31) : 0;
        shifted = (shifted << 1 | message[time]) & (2 * STATES - 1);
        received[time] = (uint8_t)(symbol_of[shifted] ^ (time % 23 == 5));
    }
    for (int state = 1; state < STATES; state++)
        metrics[state] = 2 * BITS;
    for (int time = 0; time < BITS; time++)
        advance(time);
    int wrong = 0;
    for (int time = BITS - 1, state = 0; time >= 0; time--) {
        wrong += (state & 1) != message[time];
        state = state >> 1 | decisions[time][state] * (STATES / 2);
    }
    return wrong != 0;
}
